"""Everything that knows MLflow. MLflow takes seconds to import, so it is imported where used."""

import os

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")  # MLflow reads this when imported.

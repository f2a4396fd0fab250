"""The link that opens MLflow's UI on a ranked table.

Left alone, the UI opens on a page with no runs, and its table shows no metrics. The tag that
presets the table has a format that is internal to MLflow, so a test in a browser guards it.
"""

import json
from collections.abc import Iterable
from typing import Any

PARENT = "mlflow.parentRunId"
#: Marks Hedgerow's runs, with a digest of the machine and folder that they came from.
SOURCE = "hedgerow.source"

_VIEW = "hedgerow"
_VIEW_TAG = f"mlflow.sharedViewState.{_VIEW}"


def preset_table(
    client: Any, experiment: str, parent: str, columns: Iterable[tuple[str, str]], rank: str
) -> None:
    """Make the experiment's link show this parent's children."""
    state = {
        "searchFilter": f"tags.`{PARENT}` = '{parent}'",
        "selectedColumns": [f"{kind}.`{key}`" for kind, key in columns],
        "orderByKey": f"metrics.`{rank}`",
        "orderByAsc": True,
        "runsExpanded": {parent: True},
    }
    client.set_experiment_tag(experiment, _VIEW_TAG, json.dumps(state))


def link(address: str, experiment: str) -> str:
    query = f"workflowType=machine_learning&viewStateShareKey={_VIEW}"
    return f"{address}/#/experiments/{experiment}/runs?{query}"


def latest_experiment(client: Any) -> str | None:
    """The experiment that Hedgerow logged to last."""
    experiments = client.search_experiments(filter_string=f"tags.`{_VIEW_TAG}` != ''")
    if not experiments:
        return None
    ids, newest = [e.experiment_id for e in experiments], ["attributes.start_time DESC"]
    runs = client.search_runs(ids, f"tags.`{SOURCE}` != ''", max_results=1, order_by=newest)
    return str(runs[0].info.experiment_id) if runs else None

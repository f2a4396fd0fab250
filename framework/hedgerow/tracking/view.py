"""The link that opens MLflow's UI on a ranked table.

Left alone, the UI opens on a page with no runs, and its table shows no metrics. The tag that
presets the table has a format that is internal to MLflow, so a test in a browser guards it.
"""

import json
from collections.abc import Sequence
from typing import Any

#: Marks Hedgerow's runs, with a digest of the machine and folder that they came from.
SOURCE = "hedgerow.source"
#: The same on a parent and its children.
EXECUTION = "hedgerow.execution"

_VIEW = "hedgerow"
_VIEW_TAG = f"mlflow.sharedViewState.{_VIEW}"
_NAME, _CREATED = "attributes.`Run Name`", "runDateAndNestInfo"


def preset_table(
    client: Any, experiment: str, execution: str, columns: Sequence[tuple[str, str]], longest: int
) -> None:
    """Make the experiment's link show this execution, sorted by the first column.

    Columns are (kind, key). `longest` is the length of the longest run name.
    """
    widths = {f"{kind}.`{key}`": max(70, 25 + 6 * len(key)) for kind, key in columns}
    state = {
        "searchFilter": f"tags.`{EXECUTION}` = '{execution}'",
        "selectedColumns": list(widths),
        "columnOrder": [_NAME, _CREATED, *widths, "duration"],
        "columnWidths": {_NAME: min(max(120, 45 + 6 * longest), 300), _CREATED: 75, **widths},
        "orderByKey": next(iter(widths)),
        "orderByAsc": True,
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

"""The links that open MLflow's UI on a ranked table.

Left alone, the UI opens on a page with no runs, and its table shows no metrics. The tags that
preset the table have a format that is internal to MLflow, so a test in a browser guards it.
"""

import json
from collections.abc import Sequence
from typing import Any

#: Marks Hedgerow's runs, with a digest of the machine and folder that they came from.
SOURCE = "hedgerow.source"
#: The same on a parent and its children.
EXECUTION = "hedgerow.execution"

_LATEST, _IN_MENU = "hedgerow", "hedgerow-latest"
_VIEW_TAG = "mlflow.sharedViewState."
_NAME, _CREATED = "attributes.`Run Name`", "runDateAndNestInfo"
_MAX_COLUMNS = 30


def preset_table(
    client: Any,
    experiment: str,
    execution: str,
    columns: Sequence[tuple[str, str]],
    longest: int,
    now: int,
) -> None:
    """Make a view of this execution, sorted by the first column, and make it the latest.

    Columns are (kind, key). `longest` is the length of the longest run name.
    """
    widths = {f"{kind}.`{key}`": max(70, 25 + 6 * len(key)) for kind, key in columns[:_MAX_COLUMNS]}
    state = {
        "searchFilter": f"tags.`{EXECUTION}` = '{execution}'",
        "selectedColumns": list(widths),
        "columnOrder": [_NAME, _CREATED, *widths, "duration"],
        "columnWidths": {_NAME: min(max(120, 45 + 6 * longest), 300), _CREATED: 75, **widths},
        "orderByKey": next(iter(widths)),
        "orderByAsc": True,
        "runsHiddenMode": "SHOW_ALL",  # Or the charts would show the first ten.
    }
    named = {"name": "Latest execution, ranked", "createdAt": now, "state": json.dumps(state)}
    for key, view in [(execution, state), (_IN_MENU, named), (_LATEST, state)]:
        client.set_experiment_tag(experiment, _VIEW_TAG + key, json.dumps(view))


def link(address: str, experiment: str, execution: str = _LATEST) -> str:
    """Without an address, it is a link from one page of the UI to another."""
    query = f"workflowType=machine_learning&viewStateShareKey={execution}"
    return f"{address and address + '/'}#/experiments/{experiment}/runs?{query}"


def latest_first(client: Any) -> list[Any]:
    """The experiments that hold Hedgerow's runs, from the one that it logged to last."""
    starts, newest = [], ["attributes.start_time DESC"]
    for experiment in client.search_experiments(filter_string=f"tags.`{_VIEW_TAG}{_LATEST}` != ''"):
        ids = [experiment.experiment_id]
        runs = client.search_runs(ids, f"tags.`{SOURCE}` != ''", max_results=1, order_by=newest)
        starts += [(run.info.start_time, experiment) for run in runs]
    return [experiment for _, experiment in sorted(starts, key=lambda pair: -pair[0])]

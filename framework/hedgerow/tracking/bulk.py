"""Writing many finished runs to an embedded store in one transaction.

MLflow's client takes five transactions and about 50 ms for a run, which for a sweep of quick fits
is a large part of the whole. This writes the same rows, and only to tables that it knows in full.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hedgerow.tracking import database
from hedgerow.tracking.records import Record

_COLUMNS = {
    "runs": [
        "run_uuid",
        "experiment_id",
        "name",
        "status",
        "artifact_uri",
        "start_time",
        "end_time",
        "deleted_time",
        "lifecycle_stage",
        "user_id",
        "source_type",
        "source_name",
        "source_version",
        "entry_point_name",
    ],
    "tags": ["run_uuid", "key", "value"],
    "params": ["run_uuid", "key", "value"],
    "metrics": ["run_uuid", "key", "value", "step", "timestamp", "is_nan"],
    "latest_metrics": ["run_uuid", "key", "value", "step", "timestamp", "is_nan"],
}


class NewRun(NamedTuple):
    run_id: str
    artifact_uri: str
    record: Record


def knows_schema(path: Path) -> bool:
    with database.connect(path) as connection:
        return all(
            {column[1] for column in connection.execute(f"PRAGMA table_info({table})")} == {*names}
            for table, names in _COLUMNS.items()
        )


def insert_runs(path: Path, experiment: str, runs: Sequence[NewRun], now: int) -> None:
    with database.connect(path) as connection:
        for run in runs:
            for table, rows in _rows(run, int(experiment), now).items():
                names, marks = _COLUMNS[table], ["?"] * len(_COLUMNS[table])
                insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(marks)})"
                connection.executemany(insert, ((run.run_id, *row) for row in rows))


def _rows(run: NewRun, experiment: int, now: int) -> Mapping[str, Iterable[tuple[Any, ...]]]:
    record = run.record
    metrics = [(*metric, now, False) for metric in record.metrics]
    facts = (experiment, record.name, record.status, run.artifact_uri, now, now, None)
    return {
        "runs": [(*facts, "active", "unknown", "UNKNOWN", "", "", "")],
        "tags": (record.tags | {"mlflow.runName": record.name}).items(),
        "params": record.params.items(),
        "metrics": metrics,
        "latest_metrics": {metric[0]: metric for metric in metrics}.values(),
    }

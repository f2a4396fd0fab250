"""`verdict.json`: each setting's two answers, and the figures behind them."""

import json
import math
from typing import Any

from hedgerow.experiment.results import CVResult
from hedgerow.experiment.statistics import Estimate
from hedgerow.plugin.declared import plain
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.contrasts import Contrast
from hedgerow.reports.findings import TwinTest, outcome_of
from hedgerow.reports.names import RowNames
from hedgerow.reports.new_table import trust, trust_warnings
from hedgerow.reports.verdict import ranking_verdict


def verdict_json(comparison: Comparison) -> str:
    settings = [_setting(ranking, comparison) for ranking in comparison.rankings]
    return json.dumps(plain(settings), indent=2, ensure_ascii=False, default=str) + "\n"


def _setting(ranking: Ranking, comparison: Comparison) -> dict[str, Any]:
    found, row, names = ranking.recommendation, ranking.recommended, comparison.names
    said = ranking_verdict(ranking, names)
    return {
        "setting": ranking.study.swept,
        "recommended": row and names.row(row),
        "uncertainty": ranking.twin_test.outcome,
        "model": row and row.search.name,
        "swept": row and row.search.swept,
        "model_file": row and row.model_file,
        "measure": found.measure or None,
        **_estimate("value", row, found.measure),
        "not_measurably_worse": [names.row(tie) for tie in found.ties],
        "others": [{"row": names.row(c.other), **_gain(c)} for c in found.contrasts],
        "best": found.best and names.row(found.best),
        "constant": _gain(found.floors[0]) if found.floors else None,
        "trades": {
            measure: trade and {"row": names.row(trade.other), **_gain(trade)}
            for measure, trade in found.trades.items()
        },
        "twin": _twin(ranking.twin_test, names),
        "warnings": said.warnings if row else [said.model.claim, *said.warnings],
        "data_warnings": comparison.data_warnings,
        "data_notes": ranking.study.notes,
        "new_table": _new_table(comparison) if ranking is comparison.leading else None,
        "text": str(said),
    }


def _new_table(comparison: Comparison) -> dict[str, Any] | None:
    if not (applied := comparison.new_table):
        return None
    found = applied.found
    return {
        "path": str(applied.config.path),
        "verdict": found and found.comparison.verdict,
        "rows": found and found.comparison.rows,
        "beyond": found and found.comparison.beyond,
        "labelled": found and found.labelled,
        "warnings": trust_warnings(applied),
        "text": str(trust(applied, comparison.names)),
    }


def _twin(test: TwinTest, names: RowNames) -> dict[str, Any] | None:
    if not test.contrasts:
        return None
    row, twin = test.contrasts[0].row, test.contrasts[0].other
    measures = {
        contrast.measure: {
            "uncertainty": outcome_of(contrast),
            **_estimate("value", row, contrast.measure),
            **_estimate("twin_value", twin, contrast.measure),
            **_gain(contrast),
        }
        for contrast in test.contrasts
    }
    return {
        "of": names.row(row),
        "row": names.row(twin) if twin.search.role == "model" else None,
        "measure": test.contrasts[0].measure,
        "level": test.level,
        "measures": measures,
    }


def _estimate(key: str, row: CVResult | None, measure: str) -> dict[str, float | None]:
    found = row.estimate(measure) if row else Estimate(math.nan, math.nan, 0)
    return {key: _number(found.mean), f"{key}_se": _number(found.se)}


def _gain(contrast: Contrast) -> dict[str, Any]:
    interval = [contrast.low, contrast.high] if contrast.is_known else None
    return {"gain": _number(contrast.gain), "interval": interval}


def _number(value: float) -> float | None:
    return value if math.isfinite(value) else None

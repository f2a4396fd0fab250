"""The verdict in plain sentences: the two answers first, and then what qualifies them."""

from collections import Counter
from dataclasses import replace

from hedgerow.experiment.results import CVResult
from hedgerow.reports.answers import Answer, Verdict
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.contrasts import Contrast
from hedgerow.reports.findings import Outcome, Recommendation, TwinTest, outcome_of
from hedgerow.reports.names import RowNames, listing, printable
from hedgerow.reports.new_table import trust, trust_warnings
from hedgerow.reports.units import NumberFormat, Unit, decimals

_VERBS: dict[Outcome, str] = {
    "helped": "helped",
    "harmed": "did harm",
    "unclear": "made no clear difference",
}
#: With more settings than this, the overall verdict counts the recommended rows.
_FEW_SETTINGS = 4


def verdict(comparison: Comparison) -> str:
    """The verdict on the whole experiment, with a paragraph on each line."""
    return str(overall_verdict(comparison))


def overall_verdict(comparison: Comparison) -> Verdict:
    """The verdict on all settings together, and on the new table if there is one."""
    found = _across_settings(comparison.rankings, comparison.names)
    if applied := comparison.new_table:
        warnings = [*trust_warnings(applied), *found.warnings]
        return replace(found, warnings=warnings, new_table=trust(applied, comparison.names))
    return found


def _across_settings(rankings: list[Ranking], names: RowNames) -> Verdict:
    if len(rankings) == 1:
        return ranking_verdict(rankings[0], names)
    settings: dict[str, list[str]] = {}
    for ranking in rankings:
        own = ranking_verdict(ranking, names)
        obstacles = [own.model.claim] if ranking.recommendation.obstacle else []
        obstacles += [own.uncertainty.claim] if ranking.twin_test.obstacle else []
        for warning in [*obstacles, *own.warnings]:
            settings.setdefault(warning, []).append(ranking.title)
    warnings = [
        f"At {'every setting' if len(at) == len(rankings) else listing(at, len(at))}: {warning}"
        for warning, at in settings.items()
    ]
    return Verdict(_models(rankings, names), _outcomes(rankings), warnings)


def ranking_verdict(ranking: Ranking, names: RowNames) -> Verdict:
    """The verdict on one setting."""
    model = _model(ranking.recommendation, names)
    return Verdict(model, _uncertainty(ranking.twin_test, names), ranking.warnings)


def _model(found: Recommendation, names: RowNames) -> Answer:
    refusal = f"No model can be recommended: {found.obstacle}."
    if found.best is None:
        return Answer(refusal)
    unit = Unit.of(found.best.study, found.measure)
    figure = unit.estimate_text(found.best.estimate(found.measure))
    if found.row is None:
        best = f"The best by {unit.quantity} is {names.row(found.best)}, with {figure}."
        return Answer(refusal, f"{best} {_against_constant(*found.floors)}")
    sentences = [f"Ranked by {unit.quantity}, it comes first, with {figure}."]
    if found.ties:
        sentences.append(f"Not measurably worse: {listing(map(names.row, found.ties))}.")
    elif others := [names.row(contrast.other) for contrast in found.contrasts]:
        sentences.append(f"Measurably worse: {listing(others)}.")
    if trades := [_trade(contrast, names) for contrast in found.trades.values() if contrast]:
        sentences.append(f"The trade: {'; '.join(trades)}.")
    if rest := [printable(label) for label, contrast in found.trades.items() if not contrast]:
        sentences.append(f"No model is measurably better on {listing(rest, link='or')}.")
    return Answer(f"Use {_with_file(found.row, names)}.", " ".join(sentences), is_good=True)


def _against_constant(first: Contrast, *others: Contrast) -> str:
    said = f"The constant model ignores the features, and has {_values(first)[1]}"
    if first.gain > 0:
        said += f": {_gain(first)}, which more examples or splits may confirm"
    if beaten := [_summary(other) for other in others if other.side == "better"]:
        said += (
            f". The best model does beat it on {listing(beaten)}. To rank by another measure, put"
            " that first under `measures`"
        )
    return f"{said}."


def _trade(contrast: Contrast, names: RowNames) -> str:
    mine, theirs = _values(contrast)
    rival, measure = names.row(contrast.other), printable(contrast.measure)
    return f"{rival} is better on {measure} ({theirs} against {mine})"


def _with_file(row: CVResult, names: RowNames) -> str:
    return f"{names.row(row)} ({row.model_file or 'it has no model file'})"


def _uncertainty(test: TwinTest, names: RowNames) -> Answer:
    if not test.contrasts:
        return Answer(f"Whether the uncertainty helped is unclear: {test.obstacle}.")
    first, *others = test.contrasts
    measure, twin = printable(first.measure), first.other
    named = f" {names.row(twin)}" if twin.search.role == "model" else ""
    mine, theirs = _values(first)
    picked = f", widened for picking the best of {test.contenders}" * (test.contenders > 1)
    claim = f"Using the uncertainty {_VERBS[test.outcome]} on {measure}"
    sentences = [
        f"{names.row(first.row)} has {measure} {mine}, and its twin{named}, the same model on the"
        f" values alone, has {theirs}: {_gain(first, picked)}."
    ]
    for outcome in ("helped", "harmed"):
        if found := [other for other in others if outcome_of(other) == outcome]:
            also, verb = "also " * (outcome == test.outcome), _VERBS[outcome]
            sentences.append(f"It {also}{verb} on {listing(map(_summary, found), len(found))}.")
            if outcome != test.outcome:
                link = "and" if ", but " in claim else "but"
                claim += f", {link} {verb} on {listing(printable(c.measure) for c in found)}"
    return Answer(f"{claim}.", " ".join(sentences), test.outcome == "helped")


def _gain(contrast: Contrast, remark: str = "") -> str:
    unit = Unit.of(contrast.row.study, contrast.measure)
    ends = [unit.scale * value for value in (contrast.gain, contrast.low, contrast.high)]
    of_values = 1 if unit.is_fraction else decimals(contrast.row.estimate(contrast.measure).mean)
    gain, low, high = map(NumberFormat(max(decimals(ends[2] - ends[1], 2), of_values)), ends)
    return f"a gain of {gain}{' points' * unit.is_fraction} (95% interval {low} to {high}{remark})"


def _values(contrast: Contrast) -> tuple[str, str]:
    unit = Unit.of(contrast.row.study, contrast.measure)
    mine, theirs = (row.estimate(contrast.measure).mean for row in (contrast.row, contrast.other))
    return unit.text(mine), unit.text(theirs, mine)


def _summary(contrast: Contrast) -> str:
    return f"{printable(contrast.measure)} ({' against '.join(_values(contrast))})"


def _models(rankings: list[Ranking], names: RowNames) -> Answer:
    chosen = {ranking.title: row for ranking in rankings if (row := ranking.recommended)}
    if not chosen:
        return Answer("No model can be recommended.")
    measures = {printable(r.recommendation.measure): None for r in rankings if r.recommended}
    ranked = (
        f"Models are ranked by {' or '.join(measures)}. Each setting's own verdict gives the trade"
        " on any other measure."
    )
    if len(rankings) <= _FEW_SETTINGS:
        uses = (f"{_with_file(row, names)} at {title}" for title, row in chosen.items())
        return Answer(f"Use {listing(uses)}.", ranked, is_good=True)
    counts = Counter(map(names.row, chosen.values())).most_common()
    uses = (f"{name} in {_share(count, len(rankings))}" for name, count in counts)
    return Answer(f"Use {listing(uses)}.", f"{ranked} It also names its file.", is_good=True)


def _outcomes(rankings: list[Ranking]) -> Answer:
    counts = Counter(r.twin_test.outcome for r in rankings if not r.twin_test.obstacle)
    if not counts:
        return Answer("Whether the uncertainty helped is unclear.")
    total = len(rankings)
    claims = (f"{verb} in {_share(counts[e], total)}" for e, verb in _VERBS.items() if e in counts)
    chance = "Each setting is judged alone, so up to 1 in 20 can pass by chance."
    detail = chance * (0 < counts["helped"] < total)
    return Answer(f"Using the uncertainty {listing(claims)}.", detail, counts["helped"] == total)


def _share(count: int, total: int) -> str:
    return f"all {total} settings" if count == total else f"{count} of {total} settings"

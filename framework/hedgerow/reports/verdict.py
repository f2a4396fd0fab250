"""The verdict in plain sentences: the two answers first, and then what qualifies them."""

import math
from collections import Counter
from dataclasses import dataclass

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.contrasts import Contrast
from hedgerow.reports.findings import Effect, Recommendation, TwinTest, effect_of
from hedgerow.reports.names import RowNames, listing
from hedgerow.reports.units import Unit, decimals

_VERBS: dict[Effect, str] = {
    "helped": "helped",
    "harmed": "did harm",
    "unclear": "made no clear difference",
}
#: With more settings than this, the overall verdict counts the recommended rows.
_FEW_SETTINGS = 4


@dataclass(frozen=True)
class Answer:
    """The answer itself, and the figures behind it."""

    claim: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.claim} {self.detail}".strip()


@dataclass(frozen=True)
class Verdict:
    model: Answer
    uncertainty: Answer
    warnings: list[str]

    def __str__(self) -> str:
        warnings = (f"Warning: {warning}" for warning in self.warnings)
        return "\n".join([str(self.model), str(self.uncertainty), *warnings])


def verdict(comparison: Comparison) -> str:
    """The verdict on the whole experiment, with a paragraph on each line."""
    return str(overall_verdict(comparison))


def overall_verdict(comparison: Comparison) -> Verdict:
    rankings, names = comparison.rankings, comparison.names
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
    return Verdict(_models(rankings, names), _effects(rankings), warnings)


def ranking_verdict(ranking: Ranking, names: RowNames) -> Verdict:
    """The verdict on one setting."""
    model = _model(ranking.recommendation, names)
    return Verdict(model, _uncertainty(ranking.twin_test, names), ranking.warnings)


def _model(found: Recommendation, names: RowNames) -> Answer:
    if found.row is None:
        return Answer(f"No model can be recommended: {found.obstacle}.")
    unit, estimate = Unit.of(found.row.study, found.measure), found.row.estimate(found.measure)
    spread = "" if math.isnan(estimate.se) else f" ± {unit.text(estimate.se, estimate.mean)}"
    detail = f"Its {unit.quantity} is {unit.text(estimate.mean)}{spread}."
    if found.ties:
        detail += f" Not measurably worse: {listing(map(names.row, found.ties))}."
    elif found.contrasts:
        others = listing(names.row(contrast.other) for contrast in found.contrasts)
        detail += f" Measurably worse: {others}."
    return Answer(f"Use {_with_file(found.row, names)}.", detail)


def _with_file(row: CVResult, names: RowNames) -> str:
    return f"{names.row(row)} ({row.model_file or 'it has no model file'})"


def _uncertainty(test: TwinTest, names: RowNames) -> Answer:
    if not test.contrasts:
        return Answer(f"Whether the uncertainty helped is unclear: {test.obstacle}.")
    first, *others = test.contrasts
    unit, row, twin = Unit.of(first.row.study, first.measure), first.row, first.other
    named = f", {names.row(twin)}," if twin.search.role == "model" else ""
    ends = [unit.scale * value for value in (first.gain, first.low, first.high)]
    of_values = 1 if unit.is_fraction else decimals(row.estimate(first.measure).mean)
    places = max(decimals(ends[2] - ends[1], 2), of_values)
    gain, low, high = (f"{end:z.{places}f}" for end in ends)
    mine, theirs = _values(first)
    picked = f", widened for picking the best of {test.contenders}" * (test.contenders > 1)
    sentences = [
        f"{names.row(row)} has {unit.quantity} {mine}, and its twin{named} on the values alone has"
        f" {theirs}: a gain of {gain}{' points' * unit.is_fraction} (95% interval {low} to"
        f" {high}{picked})."
    ]
    for effect in ("helped", "harmed"):
        if found := [_summary(other) for other in others if effect_of(other) == effect]:
            also = "also " if effect == test.effect else ""
            sentences.append(f"It {also}{_VERBS[effect]} on {listing(found, len(found))}.")
    claim = f"Using the uncertainty {_VERBS[test.effect]} on {unit.quantity}."
    return Answer(claim, " ".join(sentences))


def _values(contrast: Contrast) -> tuple[str, str]:
    unit = Unit.of(contrast.row.study, contrast.measure)
    mine, theirs = (row.estimate(contrast.measure).mean for row in (contrast.row, contrast.other))
    return unit.text(mine), unit.text(theirs, mine)


def _summary(contrast: Contrast) -> str:
    quantity = Unit.of(contrast.row.study, contrast.measure).quantity
    return f"{quantity} ({' against '.join(_values(contrast))})"


def _models(rankings: list[Ranking], names: RowNames) -> Answer:
    chosen = {ranking.title: row for ranking in rankings if (row := ranking.recommended)}
    if not chosen:
        return Answer("No model can be recommended.")
    if len(rankings) <= _FEW_SETTINGS:
        uses = (f"{_with_file(row, names)} at {title}" for title, row in chosen.items())
        return Answer(f"Use {listing(uses)}.")
    counts = Counter(map(names.row, chosen.values())).most_common()
    uses = (f"{name} in {_share(count, len(rankings))}" for name, count in counts)
    return Answer(f"Use {listing(uses)}.", "Each setting's own verdict names its file.")


def _effects(rankings: list[Ranking]) -> Answer:
    counts = Counter(r.twin_test.effect for r in rankings if not r.twin_test.obstacle)
    if not counts:
        return Answer("Whether the uncertainty helped is unclear.")
    total = len(rankings)
    claims = (f"{verb} in {_share(counts[e], total)}" for e, verb in _VERBS.items() if e in counts)
    chance = "Each setting is judged alone, so up to 1 in 20 can pass by chance."
    return Answer(
        f"Using the uncertainty {listing(claims)}.", chance * (0 < counts["helped"] < total)
    )


def _share(count: int, total: int) -> str:
    return f"all {total} settings" if count == total else f"{count} of {total} settings"

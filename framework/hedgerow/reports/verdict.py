"""Whether using the uncertainty helped, in plain sentences.

On each measure, the best row that uses the uncertainty meets the baseline's best row. The best of
n rows flatters, so the interval of their difference is taken at the level 1 - 0.05 / n
(Bonferroni). Flagged rivals and measures on the training side are no evidence.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace

from hedgerow.experiment.results import CVResult
from hedgerow.interfaces.kernel import Kernel
from hedgerow.plugin.base import plugins_in
from hedgerow.reports.comparison import Comparison, Ranking, is_plain, ranked, uses_uncertainty
from hedgerow.reports.names import Names, listing, printable

_HELPED, _HURT, _UNCLEAR = _EFFECTS = ("helped", "did harm", "made no clear difference")


@dataclass(frozen=True)
class _Finding:
    measure: str
    effect: str
    row: CVResult
    baseline: CVResult


def verdict(comparison: Comparison) -> str:
    """The verdict on the whole experiment."""
    rankings = comparison.rankings
    if len(rankings) == 1:
        return ranking_verdict(rankings[0], comparison.names)
    judged = {ranking: findings for ranking in rankings if (findings := _findings(ranking))}
    if not judged:
        return ranking_verdict(rankings[0], comparison.names)
    counts = Counter((f.effect, f.measure) for findings in judged.values() for f in findings)
    measures, total = comparison.results.measures, len(rankings)

    def tally(effect: str, measure: str) -> str:
        count = counts[effect, measure]
        share = f"all {total}" if count == total else f"{count} of {total}"
        return f"{printable(measure)} (in {share} settings)"

    parts = {e: [tally(e, m) for m in measures if counts[e, m]] for e in _EFFECTS}
    sentences = _sentences(_subject(next(iter(judged))), parts)
    if len(judged) < total:
        sentences.append(f"There is no verdict for {total - len(judged)} of the settings.")
    if parts[_HELPED] and all(counts[_HELPED, measure] < total for measure in measures):
        sentences.append("Each setting is judged alone, so up to 1 in 40 can pass by chance.")
    return " ".join(sentences)


def ranking_verdict(ranking: Ranking, names: Names) -> str:
    """The verdict on one setting."""
    findings = _findings(ranking)
    if not findings:
        unavailable = "no measure is available on the test data for the baseline and another model"
        return f"No verdict: {_obstacle(ranking) or unavailable}."
    parts = {e: [_detail(f, ranking, names) for f in findings if f.effect == e] for e in _EFFECTS}
    sentences = _sentences(_subject(ranking), parts)
    if missing := [m for m in ranking.evidence if m not in {f.measure for f in findings}]:
        sentences.append(f"The models cannot be compared on {listing(map(printable, missing))}.")
    if any(f.effect == _HELPED and f.baseline.status == "collapsed" for f in findings):
        sentences.append("The baseline collapsed for a class, so it may be easy to beat.")
    if (tried := len(_contenders(ranking))) > 1:
        sentences.append(f"This allows for picking the best of {tried} rows on each measure.")
    return " ".join(sentences)


def _sentences(subject: str, parts: dict[str, list[str]]) -> list[str]:
    claims = [f"{effect} on {listing(found, limit=99)}" for effect, found in parts.items() if found]
    if not parts[_HELPED]:
        claims.insert(0, "did not measurably help")
    return [f"{'It' if index else subject} {claim}." for index, claim in enumerate(claims)]


def _subject(ranking: Ranking) -> str:
    baseline = ranking.baselines[0]
    replacing = f"Replacing {printable(baseline.search.name)}"
    if not is_plain(baseline):
        return f"{replacing}, which is not a plain SVM,"
    exact = not baseline.study.dataset.data.knowledge
    return replacing if exact else "Using the uncertainty"


def _obstacle(ranking: Ranking) -> str | None:
    """Why there can be no verdict, if there cannot."""
    if not ranking.baselines:
        return "there is no plain SVM to compare with. Add `svm: {uncertainty: none}` to the models"
    if not _rivals(ranking):
        return "no other model uses the uncertainty"
    if not _stands(baseline := ranking.baselines[0], ranking):
        return f"the baseline, {printable(baseline.search.name)}, is marked {baseline.status}"
    if not _contenders(ranking):
        marks = " or ".join(sorted({row.status for row in _rivals(ranking)}))
        return f"every model that could have helped is marked {marks}"
    if not ranking.evidence:
        return "every measure is taken on the training data. Add one on the test data"
    if len(ranking.constant.splits) < 2:
        return "a single split cannot tell a difference from chance. Raise `split.repeats`"
    return None


def _stands(baseline: CVResult, ranking: Ranking) -> bool:
    """Whether the baseline is fit to compare with.

    A class that lies between the others collapses even under a plain SVM. While that SVM beats the
    constant classifier, it is still what a user would have without the uncertainty.
    """
    if baseline.status == "collapsed" and len(getattr(baseline.study.target, "classes", ())) > 2:
        gaps = (
            baseline.sign(m) * baseline.difference(ranking.constant, m).mean
            for m in ranking.evidence
        )
        return any(gap < 0 for gap in gaps)
    return baseline.status == "solved"


def _rivals(ranking: Ranking) -> list[CVResult]:
    others = [row for row in ranking.rows if row not in ranking.baselines]
    return [row for row in others if uses_uncertainty(row) or not is_plain(ranking.baselines[0])]


def _contenders(ranking: Ranking) -> list[CVResult]:
    return [row for row in _rivals(ranking) if row.status == "solved"]


def _findings(ranking: Ranking) -> list[_Finding]:
    if _obstacle(ranking):
        return []
    contenders, findings = _contenders(ranking), []
    level = 1 - 0.05 / len(contenders)
    for measure in ranking.evidence:
        baseline = ranked(ranking.baselines, measure)[0]
        every = {
            row: _interval(row, baseline, measure, level) for row in ranked(contenders, measure)
        }
        intervals = {row: ends for row, ends in every.items() if not math.isnan(ends[0])}
        if better := [row for row, (_, high) in intervals.items() if high < 0]:
            findings.append(_Finding(measure, _HELPED, better[0], baseline))
        elif intervals:
            effect = _HURT if all(low > 0 for low, _ in intervals.values()) else _UNCLEAR
            findings.append(_Finding(measure, effect, next(iter(intervals)), baseline))
    return findings


def _interval(row: CVResult, baseline: CVResult, measure: str, level: float) -> tuple[float, float]:
    """Errors move in steps of one test example, so a few splits can agree exactly by luck.

    Their standard deviation is therefore taken to be at least one step.
    """
    study, difference = row.study, row.difference(baseline, measure)
    step = (study.config.labelled_measures[measure].unit == "fraction") / len(study.folds[0].test)
    least = step * math.sqrt(1 / difference.count + study.overlap)
    excess = replace(difference, mean=row.sign(measure) * difference.mean)
    return replace(excess, se=max(difference.se, least)).interval(level)


def _detail(finding: _Finding, ranking: Ranking, names: Names) -> str:
    row, baseline, measure = finding.row, finding.baseline, finding.measure
    mine, theirs, floor = (s.estimate(measure).mean for s in (row, baseline, ranking.constant))
    form = ".1%" if row.study.config.labelled_measures[measure].unit == "fraction" else ".3g"
    detail = f"{mine:{form}} for {names.row(row)} against {theirs:{form}} for {names.row(baseline)}"
    if finding.effect == _HELPED and row.sign(measure) * (mine - floor) >= 0:
        detail += ", though no better than the constant classifier"
    if finding.effect == _HELPED and _kernels(row) != _kernels(baseline):
        detail += ", though they also differ in their kernel"
    return f"{printable(measure)} ({detail})"


def _kernels(row: CVResult) -> set[str]:
    plugins = plugins_in([candidate.model for candidate in row.search.candidates])
    return {plugin.name for plugin in plugins if isinstance(plugin, Kernel) and not plugin.linear}

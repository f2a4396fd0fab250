"""A config's `apply` in words and tables: how far to trust the predictions, and the estimates."""

from collections.abc import Iterator
from typing import Any

from hedgerow.experiment.applying import Applied
from hedgerow.experiment.results import CVResult
from hedgerow.predicting.apply import FOLDER, Application
from hedgerow.reports.answers import Answer
from hedgerow.reports.names import RowNames, printable
from hedgerow.reports.tables import Cell, Listing
from hedgerow.reports.units import NumberFormat, Unit

_MAX_FEATURES, _MAX_ESTIMATES = 12, 200


def trust(applied: Applied, names: RowNames) -> Answer:
    """The claim says in one sentence how far to trust the new table's predictions."""
    table, row, found = printable(applied.config.path.name), applied.row, applied.found
    if row is None:
        return Answer(f"{table} was not predicted, since no model is recommended.")
    if found is None:
        return Answer(f"{table} could not be predicted.", printable(str(applied.error)))
    compared, usual = found.comparison, _held_out_error(row)
    model, detail = names.in_full(row), printable(compared.finding)
    if found.labelled:
        return _measured(found, row, f"On {table}, {model}", detail)
    predictions = f"the predictions of {model} for {table}"
    if compared.notes:
        return Answer(f"Do not rely on {predictions} until you have checked its units.", detail)
    if compared.verdict == "different":
        claim = f"Do not rely on {predictions} until some of its rows are labelled."
        detail += " Expect larger errors than in training"
        detail += f", where it had {_error(row, usual)}." if usual is not None else "."
        detail += f" Fill in `{FOLDER}/to_label.csv`, name it in `apply.labels`, and run again."
        return Answer(claim, detail)
    if compared.verdict == "shares" or compared.has_few_rows:
        return Answer(f"Use {predictions} with care.", printable(compared.summary))
    expected = f": expect {_error(row, usual)}" if usual is not None else ""
    return Answer(f"Trust {predictions} as far as in training{expected}.", detail, is_good=True)


def trust_warnings(applied: Applied) -> list[str]:
    return [printable(f"In {applied.config.path.name}: {text}") for text in applied.warnings]


def estimate_listings(found: Application, row: CVResult) -> Iterator[Listing]:
    yield _estimates("Estimates for the whole table", found.estimates, found, row)
    if found.by_group is not None:
        title = f"Estimates by {printable(found.by_group.columns[0])}"
        if len(found.by_group) > _MAX_ESTIMATES:
            title += f": the first {_MAX_ESTIMATES}. `{FOLDER}/estimates_by_group.csv` has them all"
        yield _estimates(title, found.by_group[:_MAX_ESTIMATES], found, row)


def feature_listing(found: Application) -> Listing:
    """Each feature's typical value in both tables, and what moved."""
    features = found.comparison.features
    title = "The features, with the most moved first"
    title += f": {_MAX_FEATURES} of {len(features)}" * (len(features) > _MAX_FEATURES)
    headers = [
        Cell("feature"),
        *(Cell(side, aside="typical value") for side in ("training", "new")),
    ]
    headers += [Cell("shift", aside="in spreads"), Cell("error bars", aside="new over training")]
    listing = Listing(title, [*headers, Cell("moved", aside="beyond chance")])
    for one in features[:_MAX_FEATURES].itertuples():
        show = NumberFormat.of(max(abs(one.training), abs(one.table)))
        moved = ["values"] * one.values_moved + ["error bars"] * one.errors_moved
        cells = [printable(str(one.Index)), show(one.training), show(one.table)]
        cells += [NumberFormat(1)(one.shift), NumberFormat.of(one.error_ratio)(one.error_ratio)]
        listing.lines.append(list(map(Cell, [*cells, " and ".join(moved) or "no"])))
    return listing


def table_notes(found: Application) -> list[str]:
    count, name = found.comparison.rows, printable(found.predictions.name)
    table = printable(found.config.path.name)
    written = f"The predictions for the {count:,} rows of {table} are in `{FOLDER}/{name}`."
    return [written, *map(printable, found.notes)]


def _measured(found: Application, row: CVResult, subject: str, finding: str) -> Answer:
    """With labels, the last estimate is the model's error."""
    error, unit = found.estimates.iloc[-1], Unit.of_loss(row.study.target)
    claim, usual = f"{subject} has {_error(row, error.estimate)}", _held_out_error(row)
    if error.lower <= error.upper:
        low, high = (unit.text(end, error.estimate) for end in (error.lower, error.upper))
        claim += f" ({found.config.coverage:.0%} interval {low} to {high})"
    claim += "" if usual is None else f", against {unit.text(usual, error.estimate)} in training"
    detail = f"That rests on {found.labelled:,} labelled rows. {finding}"
    if found.adapted:
        detail += (
            " The predictions come from the model as those labels adapted it. The same labels"
            " cannot measure how much better it is."
        )
    return Answer(f"{claim}.", detail, is_good=usual is not None and error.lower <= usual)


def _held_out_error(row: CVResult) -> float | None:
    """None if the test rows were made to differ from the training rows, or limits hide it."""
    split, held = row.study.config.split, row.held_out
    is_usual = split.is_random and not split.degrade
    return held.loss().mean if held and is_usual and not held.limits.any() else None


def _error(row: CVResult, size: float) -> str:
    unit = Unit.of_loss(row.study.target)
    text = unit.text(size)
    return f"{text} of the labels wrong" if unit.is_fraction else f"a {unit.quantity} of {text}"


def _estimates(title: str, frame: Any, found: Application, row: CVResult) -> Listing:
    interval = f"{found.config.coverage:.0%} interval"
    headers = [*map(Cell, ["quantity", "estimate", interval]), Cell("rests on", "words")]
    listing = Listing(title, headers)
    count, is_number = len(found.estimates), row.study.target.kind == "numbers"
    for index, (*group, quantity, value, lower, upper, basis) in enumerate(frame.to_numpy()):
        is_error = bool(found.labelled) and index % count == count - 1
        is_share = not is_number or (index % count > 0 and not is_error)
        if is_share:
            value, lower, upper = 100 * value, 100 * lower, 100 * upper
        is_rough = is_share and not 0 < upper - lower < 1
        show = NumberFormat(1) if is_rough else NumberFormat.of(value, lower, upper)
        name = ": ".join([*(str(one) or "(blank)" for one in group), str(quantity)])
        cells = [show(value) + "%" * is_share, show.interval(lower, upper, "%" * is_share)]
        is_repeat = index > 0 and basis == frame["basis"].iloc[index - 1]
        rests_on = Cell("the same" if is_repeat else printable(basis), "words")
        listing.lines.append([Cell(printable(name)), *map(Cell, cells), rests_on])
    return listing

"""Tables in other spellings, from `init` through the reader to a second table."""

import numpy as np
import pandas as pd
import pytest

from hedgerow import InputError, TableReader
from hedgerow.config.reading import parse_value
from hedgerow.starter.writing import table_config
from hedgerow.tables.cells.grammar import Markers
from hedgerow.tables.cells.units import factor
from hedgerow.tables.roles.spellings import is_inverted

SIZE = 30
LEAD, ZINC = np.random.default_rng(0).uniform(1, 9, (2, SIZE)).round(2)


def column(first, rest=LEAD):
    return [*first, *np.broadcast_to(rest, SIZE).tolist()[len(first) :]]


@pytest.fixture
def started(tmp_path):
    """The data that `init`'s config reads from these columns, and any lines below them."""

    def started(columns, target=None, below=""):
        table = pd.DataFrame(columns | {"zinc": columns.get("zinc", ZINC)})
        table = table if target else table.assign(y=np.arange(SIZE) % 2)
        (path := tmp_path / "t.csv").write_text(table.to_csv(index=False) + below)
        text, _ = table_config({"path": path} | ({"target": target} if target else {"label": "y"}))
        options = parse_value(text)["data"]
        del options["name"]
        return TableReader(**options).read()

    return started


@pytest.mark.parametrize(
    ("name", "marker", "other"),
    [
        ("lead detected?", "N", "Y"),
        ("lead <LOD", "Y", "N"),
        ("lead_below_detection", "TRUE", "FALSE"),
        ("lead_nondetects", 1, 0),
        ("leadcen", 1, 0),
        ("lead_ulim", True, False),
        ("lead_flag", "U F1", ""),
        ("leadflag", "<", ""),
        ("f_lead", "<", ""),
        ("Unnamed: 1", "U", ""),
    ],
)
def test_a_column_of_markers_is_found(started, name, marker, other):
    dataset = started({"lead": column([0.5] * 4), name: column([marker] * 4, other)}, "lead")
    assert dataset.target_limits.tolist() == column([-1] * 4, 0)


def test_signs_with_no_name_are_of_the_value_after_them(started):
    data = started({"a": ZINC[::-1], "...2": column(["<"], ""), "lead": LEAD}).data
    assert data.limits[0].tolist() == [0, -1, 0]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"": column(["U"], "")}, "Column 2 marks limits"),
        ({"lead_qualifier": column(["J", "R"], "")}, "'R' is not a known marker"),
        ({"tin": column(["n.n."] * 20, LEAD[::-1])}, "'n.n.' is not a number"),
        ({"lead": column([""]), "text": column(["<0.5"])}, "Name 'text' as the target"),
        ({"lead_unit": "mg/L", "lead_mdl": 500, "lead_mdl_unit": "ug/L"}, "in one unit"),
    ],
)
def test_what_would_be_misread_is_asked_about(started, columns, message):
    with pytest.raises(InputError, match=message):
        started({"lead": LEAD} | columns, "lead")


def test_limits_in_words():
    below = ["Not Detected at Reporting Limit", "Detected, not quantified", "b.d.", "No growth"]
    above = ["Present Above Quantification Limit", "too numerous to count", "not amplified"]
    assert [Markers().in_cell(text, False) for text in below + above] == [-1] * 4 + [1] * 3


def test_scales_on_which_a_non_detect_is_high():
    assert all(map(is_inverted, ["CtValue", "gapdhCt", "cycle_threshold", "petroMag_r", "w1mpro"]))
    assert not any(map(is_inverted, ["Magnesium", "totalMagnesium", "image", "depth_m", "Act"]))


def test_an_assumed_limit_is_in_the_common_unit(started):
    data = started({"lead": column(["ND", "<500"]), "lead_unit": column(["ug/L"] * 2, "mg/L")}).data
    assert data.mean[:2, 0].tolist() == [0.5, 0.5]


def test_units_that_differ_by_case_or_basis():
    pairs = [("MJy", "mJy"), ("mM", "umol/L"), ("mg/kg dry", "ug/kg dry"), ("g/kg dry", "g/kg wet")]
    assert [factor(*pair) for pair in pairs] == [1e9, 1e3, 1e3, None]


@pytest.mark.parametrize(
    ("value", "error", "size"),
    [("rent", "rent MoE (+/-)", 1.645), ("rent", "rentmoe", 1.645), ("f_mJy", "f_err_uJy", 1000)],
)
def test_an_error_is_scaled_by_its_name(started, value, error, size):
    assert started({value: LEAD, error: size}).data.std == pytest.approx(np.ones((SIZE, 1)))


def test_dollars_have_thousands(started):
    data = started({"rent": [f"${1000 * value:,.0f}" for value in LEAD], "zinc": 1}).data
    assert data.mean[:, 0] == pytest.approx(1000 * LEAD)


@pytest.mark.parametrize("code", [-1, -9, -9.99])
def test_a_negative_code_among_amounts_is_missing(started, code):
    assert started({"lead": column([code] * 3)}, "lead").target.tolist() == LEAD[3:].tolist()


@pytest.mark.parametrize("below", ["State total,5,5", "Gesamt,5,5", "Total,5,5\nSource: lab,,"])
def test_totals_by_other_names_are_no_examples(started, below):
    wells = [f"w{i}x" for i in range(SIZE)]
    assert started({"well": wells, "lead": LEAD}, "lead", below).target.tolist() == LEAD.tolist()


def test_a_first_row_that_sums_the_others_is_no_example(started):
    sums = {"lead": column([LEAD[1:].sum()]), "zinc": column([ZINC[1:].sum()], ZINC)}
    assert started(sums, "lead").target.tolist() == LEAD[1:].tolist()


def test_a_second_table_brings_its_own_units_and_markers(started):
    layout = started({"lead": LEAD, "lead_unit": "mg/L"}).layout
    new = {"Lead": [500, 2], "Lead Units": ["ug/L", "mg/L"], "zinc": 1, "zinc_flag": ["", "U"]}
    data, _ = layout.examples(pd.DataFrame(new))
    assert (data.mean.tolist(), data.limits.tolist()) == ([[0.5, 1], [2, 1]], [[0, 0], [0, -1]])

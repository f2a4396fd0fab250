"""What a cell, a marker or a unit can say. It is the same for a feature and for the target."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import DataWarning, InputError, UncertainData

pytestmark = pytest.mark.filterwarnings("error::hedgerow.DataWarning")


def column(*cells, name="a", **options):
    data = UncertainData.from_frame(pd.DataFrame({name: cells}), **options)
    limits = np.zeros(len(cells)) if data.limits is None else data.limits.ravel()
    return data.mean.ravel().tolist(), limits.tolist()


@pytest.mark.parametrize(
    ("cells", "value", "side"),
    [
        (
            ["<2", "< 2", "≤2", "ND<2", "n.d. (<2)", "ND(2)", "2 U", "2UJ", "<2 U", "<LOD (2)"],
            2,
            -1,
        ),
        (["less than 2", "BDL < 2e0", "2 or less", "=<2", "&lt;2", "\uff1c2"], 2, -1),
        (["ND @ 2", "ND; DL=2", "<2*", "<2 J", "Detected, <2", "< 2 copies/mL"], 2, -1),
        (["$9+", "9 years and over", ">9 mL/min"], 9, 1),
        (["Target Not Detected", "Non-reactive", "LLOQ", "too low", "<NG"], 1, -1),
        ([">9", ">= 9", "9+", "9 or more", "over 9", "ND >9"], 9, 1),
        (["ND", "N/D", "BDL", "b.d.l.", "<LOQ", "< MDL", "Not detected", "non-detect", "<"], 1, -1),
        (["below detection limit", "trace", "BLQ", "-inf"], 1, -1),
        (["Undetermined", "No Cq", "TNTC", ">ULOQ", "inf", "Infinity"], 40, 1),
        (["3 J", "~3", "=3", "300%"], 3, 0),
    ],
)
def test_the_spellings_of_a_limit(cells, value, side):
    for cell in cells:
        assert column(cell, detection_limits=[1, 40]) == ([value], [side]), cell


@pytest.mark.parametrize(
    "cell",
    [
        "2 kg",
        "5 ul",
        "3 h",
        "ND-0.5",
        "1-2",
        "<1,234",
        "- 5",
        "low",
        "2<",
        "(2)",
        "1\u00a0234",
        "2 g/L",
    ],
)
def test_other_text_is_no_limit(cell):
    with pytest.raises(InputError, match=r"row 1, column 'a'.* is not a number"):
        column("1", cell, detection_limits=1)


def test_top_codes_show_that_commas_separate_thousands():
    assert column("46,404", "250,000+", "2,500-") == ([46404, 250000, 2500], [0, 1, -1])
    assert column("45", ">10,000") == ([45, 10000], [0, 1])
    assert column("0,532", "1,250", ">2,000") == ([0.532, 1.25, 2], [0, 0, 1])
    for cell in ("300-", "0.5-"):
        with pytest.raises(InputError, match=f"'{cell}' may be a negative number"):
            column("100", cell)


def test_a_limits_unit_must_be_the_columns():
    for name, cells in [("a", ["<1 mg/L", "<500 ug/L"]), ("a (ug/L)", ["3", "<1 mg/L"])]:
        with pytest.raises(InputError, match=r"row 1.* with no unit"):
            column(*cells, name=name)


def test_a_non_detect_needs_its_number_and_lies_above_a_magnitude():
    with pytest.raises(
        InputError, match=r"row 1.*'BDL' is a limit with no number.*detection_limits"
    ):
        column("1", "BDL")
    with pytest.raises(InputError, match="'TNTC' is a limit with no number"):
        column("1", "BDL", "TNTC", detection_limits=0.5)
    assert column("21", "ND", name="g_mag", detection_limits=25) == ([21, 25], [0, 1])
    assert column("2", "n.n.", upper_limits="n.n.", detection_limits=1) == ([2, 1], [0, -1])


def test_blanks_are_non_detects_unless_the_column_marks_those_otherwise():
    assert column("2", "", "0", detection_limits=1) == ([2, 1, 1], [0, -1, -1])
    assert column("1", "0", detection_limits=0.5) == ([1, 0], [0, 0])
    assert column("-2", "0", detection_limits=0.5) == ([-2, 0], [0, 0])
    values, limits = column("ND", "", "-9", detection_limits=1, flags=-9, missing="keep")
    assert_array_equal([values, limits], [[1, np.nan, np.nan], [-1, 0, 0]])


def test_a_qualifier_and_a_detection_limit_go_by_the_row(read):
    text = "a,q,dl,y\n,U,0.1,u\n0.3,ND,0.2,u\n0.4,J,0.5,v\n0,,0.6,v\n,,,v\n7,R,1,v\n"
    features = [{"name": "a", "limit": "q", "detection_limit": "dl"}]
    data = read(text, features=features, flags="R", missing="keep").data
    assert_array_equal(data.mean.ravel(), [0.1, 0.3, 0.4, 0.6, np.nan, np.nan])
    assert data.limits.ravel().tolist() == [-1, -1, 0, -1, 0, 0]


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [("a_remark", "<,", "marks limits in 'a'"), ("a units", "mg/L,ug/L", "'mg/L' and 'ug/L'")],
)
def test_a_column_that_would_make_values_wrong_is_not_left_unread(read, name, cells, message):
    first, second = cells.split(",")
    text = f"a,{name},y\n1,{first},u\n2,{second},v\n"
    with pytest.raises(InputError, match=message):
        read(text, features="a")
    assert read(text, features="a", exclude=name).data.mean.tolist() == [[1], [2]]


def test_the_censuss_codes(read):
    rows = [
        ["y", "B1E", "B1M"],
        ["Kind", "Estimate!!Rent", "Margin of Error!!Rent"],
        *[["u", -666666666, -222222222], ["u", 800, -555555555], ["u", 900, "*****"]],
        *[["v", 3501, -333333333], ["v", "3,500+", "***"], ["v", "1,200", "+/-329"]],
    ]
    csv.writer(text := io.StringIO()).writerows(rows)
    options = {"columns": {"mean": "{}E", "std": "{}M"}, "missing": "keep"}
    data = read(text.getvalue(), **options, sigmas=1.645).data
    assert_array_equal(data.mean.ravel(), [np.nan, 800, 900, 3501, 3500, 1200])
    assert_allclose(data.std.ravel(), [0, 0, 0, 0, 0, 200])
    assert data.limits.ravel().tolist() == [0, 0, 0, 1, 1, 0]
    with pytest.warns(DataWarning, match=r"'a_moe' is 1.645 standard deviations"):
        read("a,a_moe,y\n1,1,u\n2,1,v\n", columns={"std": "{}_moe"})


def test_each_row_is_brought_to_the_commonest_unit(read):
    text = "a,a_e,a_u,y\n2,0.5,mg/L,u\n3000,100,µg/l,v\n<0.1,,MG/DL,v\n4,1,mg/L,u\n"
    columns = {"std": "{}_e", "unit": "{}_u"}
    dataset = read(text, columns=columns)
    assert_allclose(
        [dataset.data.mean.ravel(), dataset.data.std.ravel()], [[2, 3, 1, 4], [0.5, 0.1, 0, 1]]
    )
    new, _ = dataset.layout.examples(pd.DataFrame({"a": [1], "a_e": [1], "a_u": ["g/L"]}))
    assert new.mean.tolist() == [[1000]]
    with pytest.raises(InputError, match=r"line 3, column 'a_u': 'mmol/L' cannot be .* 'mg/L'"):
        read(text.replace("µg/l", "mmol/L"), columns=columns)


@pytest.mark.parametrize(
    ("header", "error", "expected"),
    [
        ("a (g),e [mg],y,z", 500, 0.5),
        ("a_mg_L,e_ug_L,y,z", 500, 0.5),
        ("a,e,y,z\n(deg),(arcmin),,(s)", 30, 0.5),
        ("a (kg),e (%),y,z", 10, 2),
        ("a,e,y,z", "10%", 2),
        ("ra,ra_error,y,parallax", 3600, 0.001),
    ],
)
def test_an_error_in_another_unit_is_converted(read, header, error, expected):
    mean, std = header.split(",")[:2]
    text = f"{header}\n20,{error},u,1\n-20,{error},v,1\n"
    assert_allclose(read(text, features=[{"name": mean, "std": std}]).data.std, expected)

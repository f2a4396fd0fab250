import numpy as np
import pandas as pd
import pytest

from hedgerow import DataWarning
from hedgerow.config.reading import parse_value
from hedgerow.starter.writing import table_config

ROWS = np.arange(120)


@pytest.fixture
def guessed(tmp_path, rng):
    """The `data` of the config for these columns, and all that is said. None is random numbers."""

    def guessed(columns, **settings):
        cells = {k: rng.uniform(1, 2, len(ROWS)) if v is None else v for k, v in columns.items()}
        pd.DataFrame({"y": ROWS // 60} | cells).to_csv(tmp_path / "t.csv", index=False)
        text, notes = table_config({"path": tmp_path / "t.csv"} | (settings or {"label": "y"}))
        return parse_value(text)["data"], "\n".join([*notes, text])

    return guessed


def test_a_target_is_paired_with_its_error(guessed):
    data, _ = guessed({"y": None, "y_err": None, "a": None}, target="y")
    assert (data["target_error"], "exclude" in data) == ("y_err", False)


@pytest.mark.parametrize(
    ("columns", "sigmas"),
    [
        ({"a": None, "a_2SE": None}, 2),
        (
            {"a": None, "a 2\N{GREEK SMALL LETTER SIGMA} %": None, "b": None, "b %err": None},
            {"a": 2},
        ),
        ({"a": None, "a_ci95_lower": 0, "a_ci95_upper": 3}, 1.96),
        ({"a_p50": None, "a_p16": 0, "a_p84": 3}, 1),
        ({"f2": None, "f2_se": None}, None),
    ],
)
def test_a_number_of_sigmas_is_read_from_the_name(guessed, columns, sigmas):
    assert guessed(columns)[0].get("sigmas") == sigmas


def test_taking_an_interval_for_hard_bounds_is_said_aloud(guessed):
    _, said = guessed({"a": None, "a_lower": 0, "a_upper": 3})
    assert "are hard bounds" in said
    assert "# sigmas: 1" in said


def test_correlations_and_markers_are_found(guessed):
    errors = {"a": None, "e_a": None, "b": None, "e_b": None}
    data, said = guessed(errors | {"b_a_corr": 0.5, "l_a": np.where(ROWS % 9, "", "<")})
    assert data["columns"] == {
        "mean": "{}",
        "std": "e_{}",
        "limit": "l_{}",
        "correlation": "{}_{}_corr",
    }
    assert "14 cells of upper or lower limits" in said


def test_numbered_markers_are_read_as_the_exoplanet_archive_has_them(guessed):
    data, said = guessed({"a": None, "alim": (ROWS % 9 == 0).astype(int)})
    assert (data["columns"], data["lower_limits"]) == ({"limit": "{}lim"}, ["-1"])
    assert "Assumed that in 'alim'" in said


def test_sentinels_are_offered_and_recurring_words_are_flagged(guessed, rng):
    values = rng.normal(20, 1, len(ROWS))
    with pytest.warns(DataWarning, match="exactly 99"):
        data, said = guessed({"a": np.where(ROWS < 4, 99, values)})
    assert "flags" not in data
    assert '# flags: {"a": [99]}' in said
    assert guessed({"a": np.where(ROWS < 2, "n.d.", values.astype(str))})[0]["flags"] == ["n.d."]


def test_subjects_are_found_whatever_their_column_is_called(guessed):
    data, _ = guessed({"tag": 500 + ROWS // 3, "n": ROWS % 3 + 1, "a": None})
    assert (data["replicates"], data["exclude"]) == ("tag", ["n"])


def test_a_column_named_group_is_used_unless_it_is_a_treatment(guessed):
    errors = {"a": None, "a_err": None}
    assert guessed(errors | {"group": 7000 + ROWS % 110})[0]["group"] == "group"
    assert "group" not in guessed(errors | {"group": ROWS % 2})[0]


@pytest.mark.parametrize(("rows_each", "key"), [(6, "replicates"), (2, "id")])
def test_a_long_table_is_pivoted(guessed, rows_each, key):
    keys = {"s": [f"s{i}" for i in ROWS // rows_each], "well": [f"w{i}" for i in ROWS]}
    data, _ = guessed(keys | {"gene": np.where(ROWS % 2, "A", "B"), "ct": None})
    assert (data["pivot"], data[key]) == ({"names": "gene", "values": "ct"}, "s")
    assert data["exclude"] == ["well"]


def test_a_long_table_keeps_its_errors(guessed):
    columns = {"s": ROWS // 2, "what": np.where(ROWS % 2, "A", "B"), "value": None, "SD": None}
    assert guessed(columns)[0]["columns"] == {"std": "SD"}


def test_named_replicates_are_no_long_table(guessed):
    columns = {
        "s": [f"s{i}" for i in ROWS // 3],
        "take": [f"r{i + 1}" for i in ROWS % 3],
        "a": None,
    }
    assert "pivot" not in guessed(columns)[0]

import numpy as np
import pandas as pd
import pytest

from hedgerow import DataWarning, InputError, TableReader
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
        ({"S0101_C01_030E": None, "S0101_C01_030M": None}, 1.645),
        ({"rent_est": None, "rent_moe95": None}, 1.96),
        ({"Estimate!!Rent": None, "Margin of Error!!Rent": None}, 1.645),
        ({"b19013_001e": None, "b19013_001m": None}, 1.645),
        ({"B19013_E001": None, "B19013_M001": None}, 1.645),
        ({"Estimate; Rent": None, "Margin of Error; Rent": None}, 1.645),
        ({"rent": None, "rent MOE (95%)": None}, 1.96),
        ({"zinc": None, "zinc_unc (k=2)": None}, 2),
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
    assert (data["columns"], data["lower_limits"]) == ({"limit": "{}lim"}, {"a": ["-1"]})
    assert "Assumed that in 'alim'" in said


def test_sure_sentinels_are_flagged_and_others_offered(guessed, rng):
    values = rng.normal(20, 1, len(ROWS))
    codes = np.select([ROWS < 3, ROWS < 6], [-9999, 12345.6], values)
    with pytest.warns(DataWarning, match="exactly 12345.6"):
        data, said = guessed({"a": codes, "a_err": np.where(ROWS == 9, -99, 0.1)})
    assert (data["flags"], data["missing"]) == ({"a": [-99, -9999]}, "drop")
    assert '# flags: {"a": [-99, -9999, 12345.6]}' in said
    assert guessed({"a": np.where(ROWS < 1, 1e20, values)})[0]["flags"] == {"a": [1e20]}


def test_an_unknown_word_is_asked_about_since_it_may_be_a_non_detect(guessed):
    with pytest.raises(InputError, match=r"'n.n.' is not a number.*`upper_limits`.*`flags`"):
        guessed({"a": cells("n.n.")})
    data, _ = guessed({"a": cells("n.n.")}, label="y", upper_limits="n.n.")
    assert data["detection_limits"] == {"a": 1.625}
    assert "Kept 30 missing cells" in guessed({"a": cells("Not sampled"), "a_lod": 1})[1]


@pytest.mark.parametrize("name", ["Total", "Gesamt", ""])
def test_a_last_row_of_totals_is_no_example(guessed, name):
    table = pd.DataFrame({"y": LEVELS, "well": [f"w{i}" for i in ROWS], "a": LEVELS[::-1] % 7})
    table.loc[len(ROWS) - 1] = [table.y[:-1].sum(), name, table.a[:-1].sum()]
    assert "Left out the last row" in guessed(dict(table), target="y")[1]


@pytest.mark.parametrize(
    ("answer", "copy"),
    [
        ("label", lambda y: 3 - y),
        ("label", lambda y: 10 * y + ROWS % 2),
        ("target", lambda y: np.round(np.log(y), 1)),
    ],
)
def test_a_column_that_repeats_the_answer_is_left_out(guessed, rng, answer, copy):
    y = ROWS % 3 if answer == "label" else rng.uniform(1, 9, len(ROWS))
    errors = {"a": None, "a_2se": None, "twin": copy(y), "twin_2se": 0.1, "b": None, "b_se": None}
    data, said = guessed({"y": y} | errors, **{answer: "y"})
    assert (data["exclude"], len(data["features"])) == (["twin"], 2)
    assert "Left out 'twin'" in said


def test_a_class_of_one_is_left_out_by_name_and_no_other_is_lost_to_gaps(guessed):
    y = np.select([ROWS == 0, ROWS < 5], ["lone", "few"], (ROWS % 2).astype(str))
    data, said = guessed({"y": y, "a": None, "b": np.where(y == "few", np.nan, ROWS**0.5)})
    assert (data["classes"], data["missing"]) == (["0", "1", "few"], "keep")
    assert "Left out the class 'lone'" in said


def test_a_missing_label_costs_no_other_rows(guessed):
    y = np.where(ROWS == 0, "", (ROWS % 2).astype(str))
    data, _ = guessed({"y": y, "a": None, "b": np.where(ROWS % 2, np.nan, ROWS**0.5)})
    assert (data["classes"], data["missing"]) == (["0", "1"], "keep")


SOME = ROWS % 4 == 0
LEVELS = 1.5 + (ROWS * 37 % 120) / 8  # The least that is not among SOME is 1.625.


def cells(word):
    return np.where(SOME, word, LEVELS.astype(str))


@pytest.mark.parametrize(
    ("columns", "limit", "side"),
    [
        ({"zinc": cells("n.d.")}, 1.625, -1),
        ({"zinc": np.where(ROWS == 0, "<0.5", cells("<LOQ"))}, 0.5, -1),
        ({"il6 Cq": cells("ND")}, 16.375, 1),
        ({"il6": cells("No Ct")}, 16.375, 1),
        ({"zinc": cells(""), "Zinc LOD": 0.2}, 0.2, -1),
        ({"zinc (mg/L)": cells("0"), "Reporting limit": 0.2}, 0.2, -1),
        ({"zinc": cells("0.3"), "zinc_flag": np.where(SOME, "UJ", "")}, 0.3, -1),
        ({"zinc": cells(""), "Qualifier": np.where(SOME, "U", "J"), "RL": 0.4}, 0.4, -1),
        ({"zinc": cells("0.3"), "zinc_detected": np.where(SOME, "N", "Y")}, 0.3, -1),
        ({"zinc": cells("0.3"), "zincCen": SOME}, 0.3, -1),
        ({"zinc": cells("0.3"), "D_zinc": ~SOME}, 0.3, -1),
        ({"zinc": cells("0.3"), "zinc_kind": np.where(SOME, "<", "=")}, 0.3, -1),
        ({"zinc": cells("0.3"), "Data Qualifier": np.where(SOME, "U*", "J,B")}, 0.3, -1),
        ({"LBXBPB": cells("0.3"), "LBDBPBLC": SOME.astype(int)}, 0.3, -1),
        ({"zinc": cells("0.3"), "zinc_cens": -SOME.astype(int)}, 0.3, -1),
        ({"pay": cells("17"), "pay_censored": SOME}, 17, 1),
        ({"zinc": cells("0.1"), "zinc MDL (mg/L)": 0.2}, 0.2, -1),
        ({"zinc": cells(""), "zinc_limit": 0.2}, 0.2, -1),
        ({"zinc": cells("<LOQ"), "zinc_lod": 0.1, "zinc_loq": 0.3}, 0.3, -1),
        ({"days": cells("30"), "days_censored": SOME.astype(int)}, 30, 1),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else "",
)
@pytest.mark.parametrize("as_target", [False, True])
def test_non_detects_become_limits(guessed, columns, limit, side, as_target):
    name = next(iter(columns))
    settings = {"target": name, "exclude": ["y"]} if as_target else {"label": "y"}
    data, _ = guessed({"a": None, "a_err": 0.1} | columns, **settings)
    dataset = TableReader(**{key: data[key] for key in data if key != "name"}).read()
    values = dataset.target if as_target else dataset.data.mean[:, 1]
    limits = dataset.target_limits if as_target else dataset.data.limits[:, 1]
    assert dataset.data.feature_names == ("a", name)[: 2 - as_target]
    assert limits.tolist() == (side * SOME).tolist()
    assert values.tolist() == np.where(SOME, limit, LEVELS).tolist()


def test_columns_that_are_only_named_like_companions_stay_what_they_are(guessed):
    columns = {"g": None, "r": None, "g_flag": ROWS % 2, "MDA": None, "r_limit": 2 + ROWS % 5}
    data, _ = guessed(columns | {"status": np.where(SOME, "negative", "positive")})
    assert ("columns" in data, data["exclude"]) == (False, ["status"])


def test_a_u_among_the_grades_of_2mass_limits_its_own_band(guessed):
    bands = {"j_m": None, "j_cmsig": 0.1, "k_m": None, "k_cmsig": np.where(SOME, np.nan, 0.1)}
    data, said = guessed(bands | {"ph_qual": np.where(SOME, "BUU", "AAB")})
    assert data["lower_limits"] == {"j_m": "U??", "k_m": "??U"}
    assert "30 cells of upper or lower limits" in said


def test_columns_of_units_convert_values_and_errors(guessed):
    columns = {"a": LEVELS, "a_unit": "mg/L", "a_err": 50, "a_err_unit": "ug/L"}
    columns |= {"b": np.where(SOME, 1000, 1) * LEVELS, "b_err": np.where(SOME, 100, 0.1)}
    data, _ = guessed(columns | {"Result Units": np.where(SOME, "ug L-1", "mg/L")})
    found = TableReader(**{key: data[key] for key in data if key != "name"}).read().data
    np.testing.assert_allclose(found.mean, np.column_stack([LEVELS, LEVELS]))
    np.testing.assert_allclose(found.std, [[0.05, 0.1]] * len(ROWS))


def test_a_long_table_keeps_its_qualifiers_and_units(guessed):
    what = np.where(ROWS % 2, "A", "B")
    columns = {"s": ROWS // 2, "what": what, "Result": cells(""), "MDL": 0.1 + ROWS % 3}
    data, said = guessed(columns | {"Qual": np.where(SOME, "U", ""), "Units": "mg/L"})
    assert data["columns"] == {"limit": "Qual", "detection_limit": "MDL", "unit": "Units"}
    assert "30 cells of upper or lower limits" in said


def test_a_targets_two_sides_and_its_correlation_are_found(guessed):
    columns = {"y": None, "y_minus": 0.1, "y_plus": 0.3, "a": None, "a_err": None, "rho": 0.5}
    data, _ = guessed(columns, target="y")
    assert data["target_error"] == {"minus": "y_minus", "plus": "y_plus"}
    assert data["correlations"] == {"rho": ["a", "y"]}


def test_the_labels_probabilities_are_no_features(guessed):
    chance = 0.2 + ROWS / 200
    data, _ = guessed({"a": None, "prob_0": 1 - chance, "prob_1": chance})
    assert (data["label_probabilities"], "exclude" in data) == ("prob_{}", False)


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


def test_triplicates_with_undetermined_wells_are_averaged(guessed):
    columns = {"s": ROWS // 6, "gene": np.where(ROWS % 2, "A", "B"), "Ct": cells("Undetermined")}
    data, said = guessed(columns)
    assert (data["replicates"], data["average_replicates"]) == ("s", True)
    assert "20 cells of upper or lower limits" in said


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

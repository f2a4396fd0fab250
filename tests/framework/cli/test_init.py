import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from hedgerow.cli import main
from hedgerow.config.reading import parse_value


@pytest.fixture
def init(tmp_path):
    """The config for a table of 24 rows, once `check` has passed it, and what `check` said."""

    def init(columns, *arguments, name="table.csv", answer="--label"):
        rng = np.random.default_rng(0)
        cells = {k: rng.uniform(1, 2, 24) if v is None else v for k, v in columns.items()}
        pd.DataFrame({"y": np.repeat(["no", "yes"], 12)} | cells).to_csv(
            tmp_path / name, index=False
        )
        return checked(tmp_path, str(tmp_path / name), answer, "y", *arguments)

    return init


def checked(folder, *arguments):
    result = CliRunner().invoke(main, ["init", *arguments])
    assert result.exit_code == 0, result.output
    (folder / "config.yaml").write_bytes(result.stdout_bytes)
    check = CliRunner().invoke(main, ["check", str(folder / "config.yaml")])
    assert check.exit_code == 0, check.output
    return parse_value(result.stdout), check.output


def test_the_example_config_is_ready_to_run(tmp_path):
    assert checked(tmp_path)[0]["data"] == "wdbc"


def test_error_bars_get_ellipsoids_and_other_numbers_are_only_offered(init):
    config, said = init({"id": range(24), "a": None, "a_err": None, "score": None})
    assert (config["data"]["features"], config["data"]["id"]) == (["a"], "id")
    assert list(config["models"]) == ["auto", "svm", "gaussian", "denoised", "effects"]
    assert "not used: score" in said


def test_intervals_get_bernstein(init):
    assert list(init({"a_min": 0, "a_max": None})[0]["models"]) == ["auto", "svm", "bernstein"]


def test_a_number_gets_its_own_measures_and_a_tube_of_its_scale(init):
    columns = {"y": np.linspace(0, 1000, 24), "a": None, "a_err": None}
    config, _ = init(columns, answer="--target")
    assert config["measures"] == ["rmse", "mae", "crps", "coverage", "interval_width"]
    assert (config["models"]["svm"]["C"], config["models"]["svm"]["epsilon"]) == (300, 30)


def test_a_number_with_limits_is_ranked_by_a_measure_that_every_model_gives(init):
    levels = np.where(np.arange(24) < 8, "<8", np.arange(24).astype(str))
    config, _ = init({"y": levels, "a": None, "a_err": None}, answer="--target")
    assert config["measures"] == ["crps", "rmse", "mae", "coverage", "interval_width"]
    assert all("learner" in model or model["calibrate"] for model in config["models"].values())
    assert config["models"]["effects"] == {"learner": "errors_in_variables"}


def test_several_uneven_classes_are_fitted_jointly_and_not_ranked_by_their_error(init):
    config, _ = init({"y": np.repeat(list("abc"), [16, 4, 4]), "a": None, "a_err": None})
    assert config["models"]["gaussian"]["multiclass"] == "joint"
    assert config["measures"][:2] == ["auc", "balanced_error"]


def test_replicates_and_their_groups_are_recognised(init):
    rows = np.arange(24)
    keys = {"subject": rows // 2, "rep": rows % 2, "family": [f"f{i}" for i in rows // 4]}
    config, said = init(keys | {"a": None})
    assert (config["data"]["replicates"], config["data"]["group"]) == ("subject", "family")
    assert "12 examples of 1 feature" in said


def test_mixed_namings_are_listed_feature_by_feature(init):
    config, _ = init({"a": None, "a_sd": None, "b": None, "err_b": None})
    assert [feature["std"] for feature in config["data"]["features"]] == ["a_sd", "err_b"]


@pytest.mark.parametrize(("gaps", "choice"), [(1, "drop"), (8, "keep")])
def test_a_choice_for_missing_cells_is_written_down(init, gaps, choice):
    values = np.where(np.arange(24) < gaps, np.nan, np.arange(24) ** 2)
    config, said = init({"a": values, "b": None})
    assert config["data"]["missing"] == choice
    assert f"{gaps} missing cell" in said


def test_names_and_paths_stay_text(init):
    names = ["null", "1e3", "a: #b", '{{ "é" }}', "*x"]
    columns = {f"{name}{suffix}": None for name in names for suffix in ("", "_sd")}
    config, _ = init(columns | {"[z]\nmodels: 1": None}, name="my: #1.csv")
    assert config["data"]["features"] == names


def test_set_gives_what_cannot_be_guessed(init):
    config, said = init({"y": None, "a": None}, "--set", "threshold=1.5", "--set", "delimiter=,")
    assert config["data"]["threshold"] == 1.5
    assert "y > 1.5" in said


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("a,y\n1,u\n", [], "--label"),
        ("a,kind\n1,u\n", ["--label", "knid"], "Did you mean 'kind'"),
        ("a,y\n1,u\n2,u\n5kg,v\n4,v\n", ["--label", "y"], "line 4, column 'a'"),
        ("a,y\n1,u\n2,u\n4,v\n", ["--label", "y"], "The class 'v' has one example"),
        ("a,y\n1,u\n", ["--label", "y", "--set", "encoding"], "KEY=VALUE"),
    ],
)
def test_a_mistake_gives_status_2_and_no_config(tmp_path, content, arguments, message):
    (tmp_path / "t.csv").write_text(content)
    result = CliRunner().invoke(main, ["init", str(tmp_path / "t.csv"), *arguments])
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_out_writes_the_path_relative_to_the_config(tmp_path):
    (tmp_path / "t.csv").write_text("a,y\n1,u\n2,u\n3,v\n4,v\n")
    arguments = ["init", str(tmp_path / "t.csv"), "--label", "y", "--out"]
    assert CliRunner().invoke(main, [*arguments, str(tmp_path / "runs/c.yaml")]).stdout == ""
    assert parse_value((tmp_path / "runs/c.yaml").read_text())["data"]["path"] == "../t.csv"
    assert "is also an input" in CliRunner().invoke(main, [*arguments, arguments[1]]).stderr


def test_an_edited_config_is_replaced_only_by_force(tmp_path):
    def init(*flags):
        return CliRunner().invoke(main, ["init", "--out", str(tmp_path / "c.yaml"), *flags])

    assert (init().exit_code, init().exit_code) == (0, 0)
    (tmp_path / "c.yaml").write_text("data: mine")
    assert "--force" in init().output
    assert (tmp_path / "c.yaml").read_text() == "data: mine"
    assert init("--force").exit_code == 0
    assert "data: wdbc" in (tmp_path / "c.yaml").read_text()

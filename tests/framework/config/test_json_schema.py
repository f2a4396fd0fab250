"""The schema must accept what the loader accepts, and mark what it would refuse."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator

from hedgerow import InputError
from hedgerow.cli import main
from hedgerow.config.loading import load_experiment
from hedgerow.config.reading import parse_value, read_document, to_yaml

CONFIGS = sorted((Path(__file__).parents[3] / "configs").glob("*.yaml"))


def validator(*options):
    schema = json.loads(CliRunner().invoke(main, ["schema", *options]).stdout)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


@pytest.fixture(scope="module")
def built_in():
    return validator()


def config(text, tmp_path):
    tree = {"data": "wdbc", "models": {"svm": {}}} | parse_value(f"{{{text}}}")
    (tmp_path / "c.yaml").write_text(to_yaml(tree))
    return tree, tmp_path / "c.yaml"


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_a_shipped_config_is_valid_as_written_and_as_resolved(built_in, path):
    built_in.validate(read_document(path).tree)
    built_in.validate(parse_value(load_experiment(path).resolved))


@pytest.mark.parametrize(
    "text",
    [
        "name: 2024, split: holdout, prepare: standardize, measures: nominal_error",
        "models: {svm: null}, prepare: null",
        "models: {m: {C: 1e-3, class_weight: {1: 2}, uncertainty: {name: ellipsoid, radius: r}}}",
        "prepare: [{name: select}], sweep: {prepare.select.keep: [1, 2]}",
        "models: {m: {tune: [{C: 1}, {kernel: rbf, kernel.gamma: 2}]}}",
        "models: {m: {sweep: {cases: [{loss: probit}], C: {log: [1, 9], points: 2}}}}",
        "measures: [{name: robust_error, uncertainty: box, data: train}]",
        "data: {name: table, path: t.csv, label: 3, columns: {mean: '{}', std: '{}_se'}}",
    ],
)
def test_each_spelling_that_loads_is_valid(built_in, text, tmp_path):
    tree, path = config(text, tmp_path)
    load_experiment(path)
    built_in.validate(tree)


@pytest.mark.parametrize(
    "text",
    [
        "sead: 1",
        "data: wbdc",
        "split: {fold: 3}",
        "split: kfolds",
        "prepare: [standardise]",
        "models: {m: {uncertainy: box}}",
        "models: {m: {C: -1}}",
        "models: {m: {uncertainty: {name: bernstein, epsilom: 0.1}}}",
        "models: {m: {uncertainty: {name: box, epsilon: 0.1}}}",
        "models: {m: {uncertainty: {name: gaussian, confidence: 1.5}}}",
        "models: {m: {uncertainty: {epsilon: 0.1}}}",
        "models: {m: {solver: rbf}}",
        "models: {m: {tune: {c: [1, 2]}}}",
        "models: {m: {sweep: [{kernal: rbf}]}}",
        "measures: [{name: robust_error, uncertainty: {name: ellipsoid, radios: 3}}]",
        "data: {name: table, path: t.csv, label: y, columns: {sdt: '{}_se'}}",
    ],
)
def test_each_mistake_that_the_loader_refuses_is_invalid(built_in, text, tmp_path):
    tree, path = config(text, tmp_path)
    with pytest.raises(InputError):
        load_experiment(path)
    assert not built_in.is_valid(tree)


def test_data_is_required_unless_it_may_be_swept(built_in):
    assert not built_in.is_valid({"models": {"svm": {}}})
    assert built_in.is_valid({"models": {"svm": {}}, "sweep": {"data": ["wdbc", "sonar"]}})


def test_a_third_partys_plugin_is_in_the_schema_with_its_parameters(built_in, tmp_path, registry):
    # Its class has the name of a built-in one, and a parameter whose type pydantic defines apart.
    (tmp_path / "mine.py").write_text(
        "import enum\n"
        "from hedgerow import *\n"
        "Side = enum.Enum('Side', {'left': 'left'})\n"
        "@register\n"
        "class Box(UncertaintyModel):\n"
        "    name = 'mine'\n"
        "    share: float = param('A share.', default=0.5, le=1)\n"
        "    side: Side = param('A side.', default='left')\n"
        "    def sets(self, data): ...\n"
    )
    extended = validator("--plugin", str(tmp_path / "mine.py"))

    def valid(schema, **uncertainty):
        return schema.is_valid({"data": "wdbc", "models": {"m": {"uncertainty": uncertainty}}})

    assert valid(extended, name="mine", share=1, side="left")
    assert valid(extended, name="box")
    assert not valid(built_in, name="mine")
    assert not valid(extended, name="mine", share=2)
    assert not valid(extended, name="mine", side="up")
    assert not valid(extended, name="box", share=1)

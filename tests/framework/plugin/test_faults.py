"""What a user reads when an installed plugin misbehaves in a run, or is absent."""

import re

import pytest

from hedgerow import InputError, Model, RobustSVC
from hedgerow.config.loading import load_experiment
from hedgerow.experiment.plan import Trial, make_plan
from hedgerow.experiment.trials import TrialRunner

SOURCE = """
class Balls(Sets):
    def worst_shifts(self, directions):
        return {shifts}
    def constraints(self, w, signs, room):
        return {constraints}

@register
class Odd(UncertaintyModel):
    name = "odd"
    def validate(self):
        {validate}
    def sets(self, data):
        return {sets}

@register
class Score(ErrorMeasure):
    name = "score"
    def evaluate(self, boundary, data, truth, predicted):
        return {value}
"""
SOUND = {
    "shifts": "0 * directions",
    "constraints": "[room >= 0]",
    "validate": "pass",
    "sets": "Balls(data.mean)",
    "value": "0.5",
}


@pytest.fixture
def config_with(install, write, registry):
    def config_with(**mistakes):
        install("acme", SOURCE.format(**SOUND | mistakes))
        registry.add_installed()
        models = "models: {m: {uncertainty: odd}}"
        return write("c.yaml", f"data: synthetic\n{models}\nmeasures: [score]")

    return config_with


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"sets": "Points(data.mean.T)"}, r"'odd' from acme 1.2 returned centres of shape \(10, "),
        ({"sets": "Points(data.mean * np.nan)"}, "'odd' from acme 1.2 returned NaN"),
        ({"sets": "Boxes(data.mean, data.std[:9])"}, "'odd' from acme 1.2 .* a row per set"),
        ({"shifts": "directions * np.nan"}, "'odd' from acme 1.2 returned NaN"),
        ({"value": "predicted != truth"}, r"'score' from acme 1.2 returned value of shape \(200,"),
        ({"value": "None"}, "'score' from acme 1.2 returned NoneType"),
        ({"value": "np.nan"}, "'score' from acme 1.2 returned NaN"),
        ({"sets": "data.typo"}, r"'odd' from acme 1.2 raised AttributeError.*acme.py, line 15\)"),
        ({"validate": "int('x')"}, r"'odd' from acme 1.2 raised ValueError.*acme.py, line 13\)"),
        ({"shifts": "np.stack([])"}, r"`Balls` from acme 1.2 raised ValueError.*acme.py, line 5\)"),
    ],
    ids=str,
)
def test_a_fault_is_found_before_any_fit_and_names_its_plugin(config_with, command, mistake, words):
    result = command("check", config_with(**mistake))
    assert result.exit_code == 1
    assert re.search(words, result.stderr), result.stderr


def test_an_exception_during_a_fit_fails_that_fit_with_the_line(config_with):
    plan = make_plan(load_experiment(config_with(constraints="1 / 0")))
    outcome = TrialRunner(plan)(Trial(0, 1, 0))
    assert outcome.status == "failed"
    assert re.search(r"from acme 1.2 raised ZeroDivisionError.*acme.py, line 7\)", outcome.note)


def test_in_python_a_plugins_exception_keeps_its_type_and_traceback(config_with):
    config_with(sets="{}['key']")
    with pytest.raises(KeyError):
        RobustSVC("odd").fit([[0.0], [1.0]], [0, 1])


def test_a_saved_model_names_the_plugin_that_is_absent(config_with, registry, monkeypatch):
    without = dict(registry._entries)
    config_with(sets="Points(data.mean)")
    RobustSVC("odd").fit([[0.0], [4.0]], [0, 1]).save("model.json")
    assert Model.load("model.json").predict([[5.0]]) == [1]
    monkeypatch.setattr(registry, "_entries", without)
    with pytest.raises(InputError, match=r"plugin 'odd' from acme 1\.2, not loaded here"):
        Model.load("model.json")

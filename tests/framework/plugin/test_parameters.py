"""One declaration of a parameter serves validation, the command line and the reference."""

import re
from pathlib import Path
from typing import Literal

import numpy as np
import pytest

from hedgerow import InputError, PluginError, RobustSVC, UncertaintyModel, param, register
from hedgerow.plugin.validation import Context, build


class Knobs(UncertaintyModel):
    """Has [bold]one[/bold] of everything.

    And a second paragraph.
    """

    name = "knobs"
    needs = ("bounds",)

    size: float = param("How big.", gt=0, le=2)
    count: int = 3
    side: Literal["left", "right"] = param("Which side.", default="left")
    steps: list[float] = param("The steps.", default=[])
    file: Path | None = None
    inner: UncertaintyModel | None = None

    def sets(self, data):
        raise NotImplementedError


def test_plain_data_becomes_typed_parameters_and_back(tmp_path):
    given = {"size": 1, "steps": 0.5, "file": "a.txt", "inner": {"name": "bernstein"}}
    knobs = build(Knobs, given, Context(tmp_path))
    assert (knobs.steps, knobs.file, knobs.inner.epsilon) == ([0.5], tmp_path / "a.txt", 0.1)
    assert build(Knobs, {k: v for k, v in knobs.spec().items() if k != "name"}) == knobs


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "`size` is required. How big."),
        ({"size": 0}, "size: Got 0, but it should be greater than 0"),
        ({"size": float("nan")}, "size: Got nan"),
        ({"size": True}, "size: Expected a number"),
        ({"sise": 1}, "Did you mean 'size'?"),
        ({"size": 1, "count": 1.5}, "count: Got 1.5"),
        ({"size": 1, "side": "up"}, "'left' or 'right'"),
        ({"size": 1, "inner": {"name": "bernstein", "epsilon": 2}}, "inner.epsilon: Got 2"),
    ],
)
def test_a_bad_value_is_refused_with_its_key(given, words):
    with pytest.raises(InputError, match=re.escape(words)):
        build(Knobs, given)


def test_a_type_that_no_config_can_hold_is_blamed_on_the_plugin():
    class Arrays(Knobs):
        weights: np.ndarray

    with pytest.raises(PluginError, match=r"Arrays from the module .* a config cannot hold"):
        build(Arrays, {})


def test_scikit_learn_sees_the_parameters_of_a_registered_plugin(registry):
    register(Knobs)
    params = RobustSVC("knobs").set_params(uncertainty__size=2).get_params()
    assert [params[f"uncertainty__{key}"] for key in ("size", "count", "steps")] == [2, 3, []]


def test_the_command_lists_each_plugin_under_its_kind_with_its_origin(write, command):
    source = "@register\nclass Flat(Kernel):\n    name = 'flat'\n    def gram(self, a, b): ..."
    listing = command("plugins", "--plugin", write("mine.py", source)).stdout
    kernels = listing[listing.index("Kernels") : listing.index("Losses")]
    assert re.search(r"^  flat +the file mine.py$", kernels, re.MULTILINE)
    assert re.search(r"^  rbf +hedgerow \d", kernels, re.MULTILINE)


def test_the_command_shows_one_plugins_documentation_as_plain_text(command):
    register(Knobs)
    shown = " ".join(command("plugins", "knobs").stdout.split())
    assert "Has [bold]one[/bold] of everything. And a second paragraph." in shown
    assert "Needs lower and upper bounds" in shown
    assert "size number > 0 and <= 2 required How big." in shown
    assert "side `left`, `right` left Which side." in shown


def test_the_command_shows_every_kind_that_has_the_name(command):
    shown = command("plugins", "replicates").stdout
    assert "replicates: uncertainty model" in shown
    assert "replicates: prediction rule" in shown


def test_the_command_suggests_the_near_name(command):
    result = command("plugins", "bernstien")
    assert result.exit_code == 2
    assert "Did you mean 'bernstein'?" in result.stderr

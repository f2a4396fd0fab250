"""The three ways to load a plugin, and what each says when it goes wrong."""

import importlib
import re

import pytest

from hedgerow import InputError, PluginError, PluginWarning, UncertaintyModel, register

CLASS = """
class Dot(UncertaintyModel):
    name = "dot"
    def sets(self, data):
        return Points(data.mean)
"""
DECORATED = f"@register{CLASS}"
HOOKED = f"{CLASS}@hookimpl\ndef hedgerow_register():\n    return [Dot]\n"


def origin(registry, name="dot"):
    return str(registry.origin(registry.find("uncertainty", name)))


@pytest.mark.parametrize("source", [DECORATED, HOOKED], ids=["decorator", "hook"])
class TestEitherWayOfRegistering:
    def test_in_a_loose_file(self, source, write, registry):
        registry.add_files([write("mine.py", source)])
        assert origin(registry) == "the file mine.py"

    def test_in_a_distribution(self, source, install, registry):
        install("acme", source)
        registry.add_installed()
        assert origin(registry) == "acme 1.2"

    def test_in_a_distribution_that_was_imported_first(self, source, install, registry):
        install("acme", source)
        importlib.import_module("acme")
        registry.add_installed()
        assert origin(registry) == "acme 1.2"


def test_an_edited_file_replaces_what_it_gave_before(write, registry):
    registry.add_files([write("mine.py", DECORATED)])
    registry.add_files([write("mine.py", DECORATED.replace("Dot", "Renamed"))])
    assert registry.find("uncertainty", "dot").__name__ == "Renamed"
    registry.add_files([write("mine.py", DECORATED)])
    assert registry.find("uncertainty", "dot").__name__ == "Dot"


def test_a_cell_that_is_run_again_replaces_its_class(registry):
    notebook = {"__name__": "__main__"}
    for _ in range(2):
        exec(f"from hedgerow import *\n{DECORATED}", notebook)
    assert registry.find("uncertainty", "dot") is notebook["Dot"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import absent_library", r"No module named 'absent_library' \(.*broken.py, line 3\)"),
        ("def f(:", r"SyntaxError.*broken.py, line 3"),
        (HOOKED.replace("w_register", "w_regsiter"), "'hedgerow_regsiter' is not a hook"),
        (HOOKED.replace("@hookimpl\n", ""), "it provides no plugins"),
        (HOOKED.replace("[Dot]", "[Dot()]"), "is not a subclass of one of the kinds"),
    ],
    ids=["import", "syntax", "misspelt hook", "unmarked hook", "instance"],
)
class TestAModuleThatFailsToLoad:
    def test_is_named_and_does_not_stop_other_distributions(self, source, words, install, registry):
        install("broken", source)
        install("sound", DECORATED)  # Its entry point has the same name.
        with pytest.warns(PluginWarning, match=f"'mine' from broken 1.2 failed to load: .*{words}"):
            registry.add_installed()
        assert origin(registry) == "sound 1.2"

    def test_stops_a_config_that_names_its_file(self, source, words, write, command):
        write("broken.py", source)
        config = write("c.yaml", "plugins: [broken.py]\ndata: wdbc\nmodels: {svm: {}}")
        result = command("check", config)
        assert result.exit_code == 2
        assert re.search(f"broken.py failed to load: .*{words}", result.stderr)


def test_two_plugins_with_one_name_are_both_named_and_only_that_name_is_refused(install, registry):
    install("acme", HOOKED.replace('"dot"', '"box"'))
    both = r"named 'box': (?=.*Box from hedgerow \d)(?=.*Dot from acme 1.2)"
    with pytest.warns(PluginWarning, match=both):
        registry.add_installed()
    with pytest.raises(InputError, match=both):
        registry.find("uncertainty", "box")
    assert origin(registry, "bernstein").startswith("hedgerow ")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"name": None}, "has no name"),
        ({"sets": UncertaintyModel.sets}, "does not implement sets"),
        ({"needs": "bounds"}, "Give a tuple of any of"),
        ({"sets": lambda data: None}, "Write `def sets(self, data)`"),
        ({"__annotations__": {"name": str}}, "annotates `name`"),
        ({"__annotations__": {"centre_": float}}, "annotates `centre_`"),
    ],
)
def test_a_badly_written_class_is_refused_with_the_cure(changes, words, registry):
    body = {"name": "dot", "sets": lambda self, data: None, "__module__": "mine"} | changes
    with pytest.raises(PluginError, match=f"Dot from the module mine .*{re.escape(words)}"):
        register(type("Dot", (UncertaintyModel,), body))

"""A results folder holds one whole run, whatever goes wrong."""

import resource
import shutil
from pathlib import Path

import pytest

from hedgerow import HedgerowError, InputError
from hedgerow.config.loading import load_experiment
from hedgerow.experiment.folder import OutputFolder

FIRST = {"summary.csv": "first", "models/a.json": "first", "report.html": "first"}
SECOND = {"summary.csv": "second", "models/b.json": "second", "report.html": "second" * 1000}
CONFIG = Path("a/e.yaml")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """It holds the files of a first run."""
    for name, model in [("a", "{C: 1}"), ("b", "{C: 2}")]:
        (tmp_path / "project" / name).mkdir(parents=True)
        (tmp_path / "project" / name / "e.yaml").write_text(f"data: wdbc\nmodels: {{m: {model}}}")
    monkeypatch.chdir(tmp_path / "project")
    folder = OutputFolder(Path("results/e"))
    with folder.claimed(print):
        folder.publish(FIRST, CONFIG)
    return folder


def contents(folder):
    files = [path.relative_to(folder.path) for path in folder.path.rglob("*") if path.is_file()]
    return {f.as_posix(): (folder.path / f).read_text() for f in files if f.parts[0] != ".hedgerow"}


def test_publishing_removes_an_earlier_runs_files_and_nobody_elses(folder):
    (folder.path / "models/mine.json").write_text("mine")
    folder.publish(SECOND, CONFIG)
    assert contents(folder) == SECOND | {"models/mine.json": "mine"}


def test_a_users_own_files_are_not_overwritten(folder):
    (folder.path / "models/b.json").write_text("mine")
    with pytest.raises(InputError, match=r"b\.json exists, and was edited or not written"):
        folder.publish(SECOND, CONFIG)

    Path("config.yaml").write_text("mine")
    with pytest.raises(InputError, match=r"config\.yaml exists"), OutputFolder(Path()).claimed(id):
        pass


def test_an_edited_result_or_an_input_is_kept_unless_forced(folder):
    reading = OutputFolder(folder.path, inputs=[Path("results/e/models/../summary.csv")])
    with pytest.raises(InputError, match=r"summary\.csv is also an input"), reading.claimed(id):
        pass

    (folder.path / "models/a.json").write_text("edited")
    with pytest.raises(InputError, match=r"a\.json exists, and was edited"), folder.claimed(id):
        pass
    OutputFolder(folder.path, force=True).publish(SECOND, CONFIG)
    assert contents(folder) == SECOND


def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(folder):
    (folder.path / "summary.csv").chmod(0o600)
    published = (folder.path / "report.html").rename("published.html").resolve()
    (folder.path / "report.html").symlink_to(published)
    folder.publish(SECOND, CONFIG)

    assert (folder.path / "summary.csv").stat().st_mode & 0o777 == 0o600
    assert (folder.path / "report.html").is_symlink()
    assert published.read_text() == SECOND["report.html"]


def test_a_full_disk_gets_a_plain_message_and_leaves_the_earlier_run(folder):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(HedgerowError, match=r"Cannot write .*report\.html: File too large"):
            folder.publish(SECOND, CONFIG)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(folder) == FIRST


@pytest.mark.parametrize("fault", [PermissionError(13, "Open in Excel"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", range(10))  # Five files move out, and five move in.
def test_two_runs_never_meet_and_a_failed_move_is_undone(folder, monkeypatch, step, fault):
    replace, seen = Path.replace, []

    def failing(source, target):
        seen.append({text[:5] for text in contents(folder).values()})
        if len(seen) == step + 1:
            raise fault
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing)
        with pytest.raises((HedgerowError, KeyboardInterrupt)):
            folder.publish(SECOND, CONFIG)
    assert max(map(len, seen)) == 1
    assert contents(folder) == FIRST
    folder.publish(SECOND, CONFIG)
    assert contents(folder) == SECOND


def test_the_folder_knows_its_config_from_a_namesake_even_after_a_move(folder, monkeypatch):
    monkeypatch.chdir(shutil.copytree(".", "../copy"))
    folder.require_owner(load_experiment(CONFIG, ["seed=7"]))
    with pytest.raises(InputError, match=r"another config, .*copy/a/e\.yaml.*`--out results/e`"):
        folder.require_owner(load_experiment(Path("b/e.yaml")))


def test_the_config_may_be_renamed_or_run_from_the_results(folder):
    folder.publish({"config.yaml": load_experiment(CONFIG).resolved}, CONFIG)
    folder.require_owner(load_experiment(Path(shutil.copy(CONFIG, "e.yaml"))))
    folder.require_owner(load_experiment(folder.path / "config.yaml", ["seed=7"]))
    folder.publish(SECOND, folder.path / "config.yaml")
    folder.require_owner(load_experiment(CONFIG))
    assert contents(folder) == SECOND

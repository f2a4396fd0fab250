import pytest

from hedgerow import InputError
from hedgerow.config.loading import load_experiment

HEAD = "data: wdbc\nmodels:\n"


@pytest.fixture
def load(tmp_path):
    def experiment(text, *assignments, name="study.yaml"):
        (tmp_path / name).write_text(text)
        return load_experiment(tmp_path / name, assignments)

    return experiment


def models(experiment):
    cases = [case for variant in experiment.points for case in variant.searches]
    return [candidate.model.learner for case in cases for candidate in case.candidates]


def test_only_data_and_models_are_required(load):
    experiment = load(HEAD + "  svm:")
    assert experiment.name == "study"
    assert experiment.points[0].config.measure_labels == ["nominal_error"]


@pytest.mark.parametrize(
    ("grid", "points"),
    [
        ("{C: [1, 2], uncertainty.epsilon: [0.3, 0.5]}", [(1, 0.3), (1, 0.5), (2, 0.3), (2, 0.5)]),
        ("{C: {log: [1e-2, 1], points: 3}}", [(0.01, 0.1), (0.1, 0.1), (1, 0.1)]),
        ("{C: {linear: [1, 2], points: 3}}", [(1, 0.1), (1.5, 0.1), (2, 0.1)]),
        ("[{C: 3}, {uncertainty.epsilon: 1}]", [(3, 0.1), (None, 1)]),
        ("{cases: [{}, {uncertainty.epsilon: 1}], C: [2]}", [(2, 0.1), (2, 1)]),
    ],
)
@pytest.mark.parametrize("key", ["sweep", "tune"])
def test_a_grid_gives_its_points_in_order(load, key, grid, points):
    experiment = load(f"{HEAD}  m: {{uncertainty: bernstein, {key}: {grid}}}")

    assert [(model.C, model.uncertainty.epsilon) for model in models(experiment)] == points
    assert len(experiment.points[0].searches) == (len(points) if key == "sweep" else 1)


def test_a_top_level_sweep_reaches_into_a_list_by_name(load):
    text = "  m:\nmeasures: [robust_error]\nsweep: {measures.robust_error.uncertainty: [box, none]}"
    variants = load(HEAD + text).points
    assert [variant.config.measures[0].uncertainty.name for variant in variants] == ["box", "none"]


def test_set_changes_a_key_or_adds_one(load):
    text = HEAD + "  m: {uncertainty: gaussian, sweep: {uncertainty.confidence: [0.5, 0.6]}}"
    experiment = load(text, "models.m.C=1e-2", "models.m.sweep.uncertainty.confidence=[0.7]")
    assert [(m.C, m.uncertainty.confidence) for m in models(experiment)] == [(0.01, 0.7)]


def test_the_resolved_config_has_the_defaults_and_loads_to_the_same_models(load):
    text = (
        "  m: {uncertainty: bernstein, sweep: [{C: 1e-3}, {norm_bound: 2}], tune: {rule: [mean]}}"
    )
    first = load(HEAD + text, "seed=3")
    again = load(first.resolved, name="other.yaml")

    assert "epsilon: 0.1" in first.resolved
    assert models(again) == models(first)
    assert again.resolved == first.resolved
    assert (again.name, again.points[0].config.seed) == ("study", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Expected keys such as `data`"),
        ("data: wdbc", "`models` is required"),
        ("models: {m: }", "`data` is required"),
        ("data: wdbc\nmodels: [svm]", "line 2: models: Expected models under their names"),
        ("data: wbdc\nmodels: {m: }", "line 1: data: .*Did you mean 'wdbc'"),
        (HEAD + "  m:\nmesures: []", "line 4: mesures: Unknown key. Did you mean 'measures'"),
        (HEAD + "  m:\n    c: 1", "line 4: models.m.c: Unknown key for 'svm'. Did you mean 'C'"),
        (HEAD + "  m:\n    C: -1", "line 4: models.m.C: Got -1, .*greater than 0"),
        (HEAD + "  m:\n    C: 0,1", "line 4: models.m.C: Got '0,1'"),
        (HEAD + "  m: box", r"line 3: .*\{uncertainty: box\}"),
        (HEAD + "  m: {C: 1, norm_bound: 1}", "line 3: .*Keep one"),
        (HEAD + "  m:\n    sweep:\n      C: [1, 0]", "line 5: models.m.sweep.C: Got 0"),
        (HEAD + "  m:\n    tune:\n      CC: [1, 2]", "line 5: .*Did you mean 'C'"),
        (HEAD + "  m: {sweep: {C: 1}}", "Expected a list of values"),
        (HEAD + "  m: {sweep: {C: [1, 1]}}", "listed twice"),
        (HEAD + "  m: {sweep: {C: [1]}, tune: {C: [2]}}", "overwrite the swept 'C'"),
        (HEAD + "  m: {tune: {C: [2]}}\nsweep: {models.m.C: [1]}", "the swept 'models.m.C'"),
        (
            HEAD + "  m: {sweep: {kernel.gamma: [1]}, tune: {kernel: [rbf]}}",
            "tune.kernel: This would overwrite the swept 'kernel.gamma'",
        ),
        (HEAD + "  m: {tune: {C: {log: [0, 1]}}}", "above 0"),
        (HEAD + "  m: {tuning: {measure: opt}}", "No measure is labelled 'opt'"),
        (HEAD + "  m:\nbaseline: svm", "line 4: baseline: There is no such model"),
        (HEAD + "  m:\nsplit: {name: holdout, folds: 3}", "belongs to `name: kfold`"),
        (HEAD + "  m:\nmeasures:\n- opt_error\n- opt_error", "line 6: .*Two measures"),
        (HEAD + "  m:\nmeasures: [{name: opt_error, label: gap}]", "already have a column 'gap'"),
        (HEAD + "  m:\nsweep: {name: [a, b]}", "cannot be varied"),
        (
            HEAD + "  m: {tune: {C: &many {log: [1, 2], points: 999}, tol: *many}}",
            "998,001 points; the limit is 10,000",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_the_cure(load, text, message):
    with pytest.raises(InputError, match=rf"study\.yaml.*{message}"):
        load(text)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("seed", "Expected KEY=VALUE"),
        ("sead=1", "Did you mean 'seed'"),
        ("models.svn.C=1", "Did you mean 'svm'"),
        ("models.svm.C=0", "greater than 0"),
        ("models.svm.C=[", "not valid YAML"),
    ],
)
def test_a_mistake_in_set_is_blamed_on_it(load, assignment, message):
    with pytest.raises(InputError, match=f"^--set .*{message}"):
        load(HEAD + "  svm:", assignment)


def test_a_set_value_that_tuning_would_overwrite_is_refused(load):
    with pytest.raises(InputError, match=r"would overwrite `--set models\.svm\.C=10`"):
        load(HEAD + "  svm: {tune: {C: [1, 2]}}", "models.svm.C=10")

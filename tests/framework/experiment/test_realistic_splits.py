"""The splits `given` and `noisiest`, and `degrade`."""

import numpy as np
import pandas as pd
import pytest

from hedgerow import InputError, Model, RobustSVC, UncertainData

TABLE = "data: {name: table, path: all.csv, label: kind, columns: {std: '{}_se'}%s}\n"
SVM = "models: {svm: {uncertainty: none}}\n"


@pytest.fixture
def frame(tmp_path, rng):
    """The error bars grow down the table."""
    kind = np.arange(60) % 2
    frame = pd.DataFrame({"x": rng.normal(kind), "x_se": np.linspace(0.1, 1, 60), "kind": kind})
    frame = frame.assign(set=["A"] * 45 + ["B"] * 15, pair=[f"p{i % 30}" for i in range(60)])
    frame.to_csv(tmp_path / "all.csv", index=False)
    frame[:45].to_csv(tmp_path / "train.csv", index=False)
    frame[45:].to_csv(tmp_path / "test.csv", index=False)
    return frame


@pytest.mark.parametrize(
    ("path", "split"),
    [
        ("train.csv", "{name: given, path: test.csv}"),
        ("all.csv", "{name: given, column: set, test: [B]}"),
        ("all.csv", "{name: noisiest, test_size: 0.25}"),
    ],
)
def test_the_model_is_trained_on_one_side_and_tested_on_the_other(perform, frame, path, split):
    [row] = perform(TABLE % "" + SVM + f"split: {split}", f"data.path={path}").rows
    alone = RobustSVC("none").fit(UncertainData(frame[["x"]][:45]), frame.kind[:45])

    assert [fold.test.tolist() for fold in row.study.folds] == [list(range(45, 60))]
    assert row.values("nominal_error") == pytest.approx(
        [1 - alone.score(frame[["x"]][45:], frame.kind[45:])]
    )


def test_examples_that_are_given_to_test_on_stay_out_of_the_saved_model(perform, frame):
    [row] = perform(TABLE % "" + SVM + "split: {name: given, column: set, test: [B]}").rows
    alone = RobustSVC("none").fit(UncertainData(frame[["x"]][:45]), frame.kind[:45])

    saved = Model.from_json(row.refit.model).learner.get_boundary()
    np.testing.assert_allclose(saved.w, alone.coef_, rtol=1e-5)


def test_noisiest_keeps_groups_whole_and_tunes_on_random_folds(perform, frame):
    config = TABLE % ", group: pair" + "models: {m: {tune: {C: [1, 10]}}}\nsplit: noisiest"
    [row] = perform(config).rows
    assert row.study.folds[0].test.tolist() == [*range(24, 30), *range(54, 60)]
    assert row.splits[0].tuned["C"] in (1, 10)


def test_degrade_changes_the_test_side_alone_and_alike_for_every_model(perform):
    config = "data: blobs\nmodels: {a: {tune: {C: [0.1, 1]}}, b: {tune: {C: [0.1, 1]}}}\n"
    config += "split: {folds: 2}\nmeasures: expected_error"
    [plain, _], [a, b] = perform(config).rows, perform(config, "split.degrade=10").rows

    assert a.values("expected_error") == b.values("expected_error")
    assert a.estimate("expected_error").mean > plain.estimate("expected_error").mean + 0.1
    assert [fit.objective for fit in a.splits] == [fit.objective for fit in plain.splits]


@pytest.mark.parametrize(
    ("data", "split", "message"),
    [
        ("data: blobs\n", "{name: given, path: test.csv}", "path: .*'blobs' cannot read test"),
        ("data: blobs\n", "noisiest", "No example .* has larger error bars"),
        ("data: sonar\n", "{degrade: 3}", "degrade: .* no error bars"),
        (TABLE % "", "given", "Give the test table's `path`"),
        (TABLE % "", "{name: given, path: tset.csv}", "path: .*tset.csv"),
        (TABLE % "", "{name: given, column: set}", "`column` and `test` together"),
        (TABLE % "", "{name: given, column: set, test: C}", "No row has 'C'"),
        (TABLE % "", "{name: noisiest, repeats: 3}", "repeats: .* same split each time"),
        (TABLE % "", "{path: test.csv}", "path: This belongs to `name: given`"),
    ],
)
def test_a_mistake_is_refused_with_its_line(perform, frame, data, split, message):
    with pytest.raises(InputError, match=f"line 4: split.*{message}"):
        perform(f"{data}{SVM}split: {split}")


def test_degrade_is_blamed_for_values_that_only_its_noise_makes(perform, frame):
    derived = "prepare: [{name: derive, features: {r: log10(x + 6)}}]\n"
    with pytest.raises(InputError, match=r"split.degrade: The noise .* no finite value"):
        perform(f"{TABLE % ', features: [x]'}{SVM}{derived}split: {{degrade: 30}}")

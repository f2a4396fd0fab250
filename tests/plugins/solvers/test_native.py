import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from benchmarks.reliability_problems import TASKS, drawn_size, judge
from benchmarks.speed_data import MODELS, dataset
from hedgerow import RobustSVC, UncertainData

pytestmark = pytest.mark.filterwarnings("ignore::hedgerow.CollapsedModelWarning")

SMALL = [seed for seed in range(200) if np.prod(drawn_size(np.random.default_rng(seed))) <= 1000]


def assert_agrees_with_clarabel(X, y, **params):
    native, general = (RobustSVC(solver=s, **params).fit(X, y) for s in ("native", "clarabel"))
    assert native.objective_ == pytest.approx(general.objective_, rel=2e-6, abs=2e-6)
    assert native.gap_ <= 1e-6
    assert native.coef_.any()


@pytest.mark.parametrize("seed", SMALL)
def test_a_hard_problem_is_solved_with_a_true_certificate(seed):
    findings = judge(seed)
    assert findings["native certifies"]
    assert findings["the lower bound is true"]


@pytest.mark.parametrize("task", ["joint", "tube", "two sides"])
def test_the_other_programs_hard_problems_are_too(task):
    small = (seed for seed in range(32) if TASKS[task](seed)[0].sets.centres.size <= 150)
    for seed in small:
        findings = judge(seed, task)
        assert findings["auto solves"], seed
        assert findings["the lower bound is true"], seed


@pytest.mark.parametrize("form", [{"C": 1.0}, {"norm_bound": 0.5}], ids=str)
@pytest.mark.parametrize("shape", [(90, 6), (12, 40)], ids=["tall", "wide"])
@pytest.mark.parametrize("kind", MODELS)
def test_the_optimum_is_clarabels(kind, shape, form):
    assert_agrees_with_clarabel(*dataset(kind, *shape), uncertainty=MODELS[kind], **form)


@pytest.mark.parametrize("uncertainty", ["none", "replicates", "ellipsoid"])
def test_wide_replicates_have_clarabels_optimum_in_their_span(rng, uncertainty):
    y = np.arange(10) % 2
    X = UncertainData.from_replicates(rng.normal(size=(10, 3, 80)) + y[:, None, None])
    assert_agrees_with_clarabel(X, y, uncertainty=uncertainty)


def test_screening_the_features_of_boxes_loses_none_that_matter():
    assert_agrees_with_clarabel(*dataset("box", 800, 30), uncertainty="box")


@pytest.mark.parametrize("uncertainty", ["none", "replicates", "ellipsoid", "box", "bernstein"])
def test_wide_data_needs_no_matrix_of_features_by_features(rng, uncertainty):
    d, y = 3000, np.arange(10) % 2
    X = UncertainData.from_replicates(rng.normal(size=(10, 3, d)) + 3 * y[:, None, None])
    model = RobustSVC(uncertainty, solver="native").fit(X[:4], y[:4])  # Does the imports.
    tracemalloc.start()
    model.fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert model.status_ == "solved"
    assert peak < 8 * d * d / 4


def test_the_result_does_not_depend_on_the_threads():
    X, y = dataset("bernstein", 25_000, 40)  # Enough blocks for two threads.

    def fitted(threads):
        with threadpool_limits(threads):
            return RobustSVC(MODELS["bernstein"], solver="native").fit(X, y).coef_

    np.testing.assert_allclose(fitted(2), fitted(1), rtol=1e-9)

import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from hedgerow import SVM, ClassTarget, HedgerowError, Kernel, Model, RobustSVC, UncertainData
from hedgerow.plugin.validation import build
from hedgerow_plugins.transforms import Denoise


@pytest.fixture(scope="module")
def rings():
    return make_circles(80, noise=0.12, factor=0.4, random_state=0)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("linear", {"kernel": "linear"}),
        ("rbf", {"kernel": "rbf"}),
        ({"name": "rbf", "gamma": 0.3}, {"kernel": "rbf", "gamma": 0.3}),
        ({"name": "polynomial", "degree": 2}, {"kernel": "poly", "degree": 2, "coef0": 1}),
    ],
)
def test_without_uncertainty_it_is_scikit_learns_svc(rings, rng, ours, theirs):
    X, y = rings
    X, new = X + y[:, None], rng.normal(size=(30, 2))
    scores = RobustSVC(kernel=ours, C=3, tol=1e-10).fit(X, y).decision_function(new)
    expected = SVC(C=3, tol=1e-8, **theirs).fit(X, y).decision_function(new)
    np.testing.assert_allclose(scores, expected, atol=2e-3)


def test_a_few_landmarks_give_nearly_the_exact_scores(rings):
    exact, few = (
        RobustSVC(kernel={"name": "rbf", "gamma": 0.5, "landmarks": count}).fit(*rings)
        for count in (80, 30)
    )
    assert few.objective_ >= exact.objective_ * (1 - 1e-6)
    np.testing.assert_allclose(
        few.decision_function(rings[0]), exact.decision_function(rings[0]), atol=0.02
    )


@pytest.mark.parametrize("own", [[], [Denoise()]], ids=["alone", "denoised"])
@pytest.mark.parametrize("landmarks", [80, 10])
@pytest.mark.parametrize("shape", ["ellipsoid", "box"])
def test_no_point_of_a_set_scores_outside_its_reported_range(rings, rng, shape, landmarks, own):
    mean, y = rings
    widths = rng.uniform(0.01, 0.1, mean.shape)

    def around(centres):
        std = np.resize(widths, centres.shape)
        return UncertainData(centres, std=std, lower=centres - std, upper=centres + std)

    estimator = RobustSVC(kernel={"name": "rbf", "landmarks": landmarks}, C=10)
    model = Model.of(make_pipeline(*own, estimator).fit(around(mean), y))
    reported = model.explain(around(mean), shape)
    steps = rng.normal(size=(100, *mean.shape))
    steps /= np.linalg.norm(steps, 2 if shape == "ellipsoid" else np.inf, 2, keepdims=True)
    scores = model.decision_function(around(np.vstack(mean + widths * steps))).reshape(100, -1)
    assert (reported.score_min <= scores.min(axis=0)).all()
    assert (scores.max(axis=0) <= reported.score_max).all()
    assert reported.holds.mean() > 0.3


def test_a_sphere_maps_to_the_radius_of_the_rbf_bound(rings):
    mean, y = rings
    kernel = {"name": "rbf", "gamma": 2}
    mapped = RobustSVC(kernel=kernel).fit(UncertainData(mean, std=np.full((80, 1), 0.05)), y)
    radius = np.sqrt(2 - 2 * np.exp(-2 * 0.05**2))
    stated = RobustSVC(kernel=kernel | {"feature_radius": radius}).fit(mean, y)

    assert mapped.objective_ == pytest.approx(stated.objective_, rel=2e-6)
    assert mapped.objective_ > 1.1 * RobustSVC(kernel=kernel).fit(mean, y).objective_


def test_replicates_map_exactly_under_any_kernel(rings, rng):
    mean, y = rings
    replicates = rng.normal(mean[:, None], 0.1, (80, 2, 2))
    model = RobustSVC("replicates", kernel={"name": "polynomial", "gamma": 1}, tol=1e-10)
    model.fit(UncertainData.from_replicates(replicates), y)
    svc = SVC(kernel="poly", gamma=1, coef0=1, tol=1e-8).fit(replicates.reshape(-1, 2), y.repeat(2))
    np.testing.assert_allclose(
        model.decision_function(mean), svc.decision_function(mean), atol=2e-3
    )


def test_the_polynomial_kernel_refuses_sets(rings):
    mean, y = rings
    with pytest.raises(HedgerowError, match=r"not sets\. Use the 'rbf' kernel"):
        RobustSVC(kernel="polynomial").fit(UncertainData(mean, std=0.1), y)


def test_an_example_without_weight_does_not_change_the_default_gamma(rng):
    mean, y = rng.normal(size=(41, 2)) + 3 * (np.arange(41) % 2)[:, None], np.arange(41) % 2
    mean[-1] = 1000
    data, model = UncertainData(mean, std=0.3), RobustSVC(kernel="rbf")
    without = model.fit(data[:-1], y[:-1]).objective_
    assert model.fit(data, y, np.arange(41) < 40).objective_ == pytest.approx(without, rel=1e-5)


def test_what_a_kernel_learns_in_one_fit_stays_out_of_the_next(rng):
    class Careless(Kernel):
        name = "careless"
        scale: float | None = None

        def adapted(self, points):
            self.scale = self.scale or float(points.var())
            return self

        def gram(self, a, b):
            return a @ b.T / self.scale

    points, svm = rng.normal(size=(20, 2)), build(SVM, {"kernel": Careless()})
    for size in (1, 10):
        fitted = svm.fitted(UncertainData(size * points), ClassTarget.of(np.arange(20) % 2), 0)
        assert fitted.get_boundary().expansion.kernel.scale == pytest.approx((size * points).var())

import tracemalloc

import numpy as np
import pytest
from scipy.stats import norm

from hedgerow import (
    Boundary,
    DataWarning,
    InputError,
    Learner,
    Model,
    NotAvailableError,
    PipelineLearner,
    Predictions,
    UncertainClassifier,
    UncertainData,
)
from hedgerow_plugins.learners import Certified
from hedgerow_plugins.uncertainty import Ellipsoid, Gaussian

W = np.array([1.0, -2.0, 0.5])


class Plane(Learner):
    """Its true radius is known: |w'x| / sqrt(w'Sw), over the measured cells."""

    name = "plane"
    accepts_missing = True

    def fit(self, data, target, seed):
        self.training_ = data, target

    def predict(self, data):
        return Predictions(labels=(np.nan_to_num(data.mean) @ W > 0).astype(int))


def certified(X, y=None, base=None, seed=0, **options):
    learner = Certified(base=base or Plane(), **options)
    y = np.arange(len(X)) % 2 if y is None else y
    return UncertainClassifier(learner, random_state=seed).fit(X, y)


def true_radii(X):
    w = W * ~np.isnan(X.mean)
    return np.abs(np.nansum(w * X.mean, axis=1)) / np.sqrt(X.spread.variance_along(w))


def examples(rng, kind, count=40):
    values = 2 * rng.normal(size=(count, 3))
    if kind == "replicates":
        return UncertainData.from_replicates(
            rng.normal(x, 1, (2 + i % 3, 3)) for i, x in enumerate(values)
        )
    if kind == "covariance":
        roots = rng.normal(size=(count, 3, 2))
        return UncertainData(values, covariance=roots @ roots.mT)
    return UncertainData(values, std=rng.uniform(0.3, 2, (count, 3)) * [1, 1, 0])


def ellipsoid(radius):
    return {"name": "ellipsoid", "radius": radius}


@pytest.mark.parametrize("kind", ["std", "covariance", "replicates"])
def test_the_radius_is_just_inside_the_true_one(rng, kind):
    X = examples(rng, kind)
    model = certified(X, draws=4000)
    table, true = model.explain(X), true_radii(X)

    assert (table.label == (np.nan_to_num(X.mean) @ W > 0)).all()
    assert (table.certified_radius <= true).all()
    assert (table.certified_radius > np.minimum(true, 4) - 0.6).all()
    assert (table.holds == (table.certified_radius >= 1)).all()
    for row in (0, 1, 2):
        assert model.explain(X[row]).certified_radius[0] == table.certified_radius[row]


def test_within_one_table_radii_are_too_large_about_as_often_as_the_confidence_allows(rng):
    X = UncertainData(rng.uniform(1, 1.01, (600, 1)) * [1, 0, 0], std=1.0)
    radii = certified(X, draws=300, confidence=0.8, copies=1).explain(X).certified_radius
    assert 0.1 < np.mean(radii > true_radii(X)) < 0.2 + 2 * np.sqrt(0.2 * 0.8 / 600)


def test_the_base_need_not_take_weights():
    X = UncertainData([[-9.0], [-8.0], [8.0], [9.0]], std=0.5)
    base = {"name": "sklearn", "estimator": "sklearn.neighbors.RadiusNeighborsClassifier"}
    model = certified(X, [0, 0, 1, 1], base | {"params": {"radius": 7}}, draws=50)
    assert model.explain(X).holds.all()
    with pytest.raises(InputError, match="takes no weights"):
        model.fit(X, [0, 0, 1, 1], sample_weight=[1, 2, 1, 1])


def test_no_label_changes_on_the_certified_ellipsoids_of_a_curved_model(rng):
    truth = rng.normal(2 * rng.choice([-1, 1], (200, 2)), 0.7)
    std = rng.uniform(0.1, 0.6, (200, 2))
    X = UncertainData(rng.normal(truth, std), std=std)
    base = {"name": "mixture", "components": 2, "restarts": 1}
    model = certified(X, truth.prod(axis=1) > 0, base, copies=2)
    table = model.explain(X[:25])
    assert table.certified_radius.median() > 2

    rows, angles = np.arange(25).repeat(24), np.tile(np.arange(24) * np.pi / 12, 25)
    reach = table.certified_radius.to_numpy()[rows, None] * std[rows]
    edge = X[rows].moved(reach * np.c_[np.cos(angles), np.sin(angles)])
    assert (model.predict(edge) == table.label[rows]).all()
    assert Model.from_json(Model.of(model).to_json()).explain(X[:25]).equals(table)


@pytest.mark.parametrize("correlation", [0, 0.6])
def test_with_two_sided_errors_what_holds_does_so_over_the_two_sided_set(rng, correlation):
    minus, plus = rng.uniform(0.05, 1, (2, 60, 3))
    shape = {"covariance": correlation + (1 - correlation) * np.eye(3)} if correlation else {}
    X = UncertainData(2 * rng.normal(size=(60, 3)), minus=minus, plus=plus, **shape)
    model, plane = certified(X, copies=1), Boundary(W[None], np.zeros(1))
    for sets in [Ellipsoid()] if correlation else [Ellipsoid(), Gaussian()]:
        table = model.explain(X, sets)
        truly = plane.guarantee(X).columns(table.label.to_numpy(), sets)
        assert (table.holds <= truly["holds"]).all()
        assert table.holds.sum() > truly["holds"].sum() / 2


def test_robust_error_counts_wrong_labels_and_small_radii():
    X = UncertainData([[9.0, 0, 0], [2.0, 0, 0], [-9.0, 0, 0], [-9.0, 0, 0]], std=[[1, 0, 0]])
    measure = {"name": "robust_error", "uncertainty": ellipsoid(3)}
    assert Model.of(certified(X)).error(measure, X, [1, 1, 1, 0]) == 0.5


def test_sets_past_the_ceiling_name_a_scale_that_is_enough():
    X = UncertainData([[900.0, 0, 0], [-900.0, 0, 0]], std=1.0)
    measure = {"name": "robust_error", "uncertainty": ellipsoid(6)}
    with pytest.raises(NotAvailableError, match=r"at most 4\.93 .* Raise `scale` to 2\.5"):
        Model.of(certified(X)).error(measure, X, [1, 0])
    with pytest.warns(DataWarning, match="Raise `scale`"):
        table = certified(X).explain(X, ellipsoid(6))
    assert table.holds.isna().all()
    np.testing.assert_allclose(table.certified_radius, 2 * norm.ppf(0.001 ** (1 / 1000)))
    assert Model.of(certified(X, scale=2.5)).error(measure, X, [1, 0]) == 0


@pytest.mark.parametrize(
    "uncertainty", ["box", "replicates", {"name": "ellipsoid", "diagonal": True}]
)
def test_other_shapes_of_set_get_no_guarantee(rng, uncertainty):
    X = examples(rng, "replicates", 4)
    with pytest.raises(NotAvailableError, match="own covariance"):
        Model.of(certified(X)).error(
            {"name": "robust_error", "uncertainty": uncertainty}, X, [0] * 4
        )


def test_what_can_certify_nothing_is_refused(rng):
    with pytest.raises(InputError, match="needs standard deviations"):
        certified(UncertainData(lower=np.zeros((2, 3)), upper=np.ones((2, 3))))
    with pytest.raises(InputError, match="Raise `draws` to at least 10"):
        certified(examples(rng, "std"), draws=9)


def test_the_base_trains_on_noisy_copies_that_do_not_give_the_mean_away():
    zeros = np.zeros((200, 3))
    X = UncertainData(zeros, std=[[1, 0.1, 0]], lower=zeros - 1, upper=zeros + 1)
    data, target = certified(X, copies=10).learner_.base_.training_

    np.testing.assert_allclose(data.mean.std(axis=0), [2, 0.2, 0], rtol=0.06)
    assert (data.std == X.std[0]).all()
    assert data.knowledge == {"spread"}
    assert np.bincount(target.groups, target.weights) == pytest.approx(np.ones(200))


def test_noise_is_drawn_before_the_models_own_transforms(rng):
    """`denoise` is affine, so the SVM behind it gives the true radius in the raw error bars."""
    truth = rng.normal(size=(100, 2))
    X, y = UncertainData(rng.normal(truth, 0.5), std=0.5), truth[:, 0] > 0
    inner = Certified(base={"name": "svm", "uncertainty": "none"}, scale=1, copies=2)
    model = UncertainClassifier(PipelineLearner(prepare=["denoise"], learner=inner), random_state=0)
    radii = model.fit(X, y).explain(X).certified_radius
    plane = model.learner_.learner_.base_.predictions(X)
    low, high = (
        plane.guarantee.columns(plane.labels, None)[f"score_{end}"] for end in ("min", "max")
    )
    true = np.abs(high + low) / (high - low)
    assert (radii <= true).all()
    assert (radii > np.minimum(true, 1.5) - 0.4).all()


def test_memory_does_not_grow_with_the_draws(rng):
    X = examples(rng, "std", 2)
    model = certified(X, draws=1_000_000)
    certified(X).explain(X)  # So that no import is measured.
    tracemalloc.start()
    model.explain(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * 3 * 1_000_000

import numpy as np
import pytest

from hedgerow import InputError, RobustSVC, Solver, SolverError, UncertainData
from hedgerow_plugins.solvers import Native
from textbook import MODELS, joint_optimum, uncertain

CORNERS = np.array([[2.0, 0, 0], [-1, 1.7, 0], [-1, -1.7, 0], [0, 0, 2]])


def four_classes(shape, rng):
    y = np.arange(30) % 4
    return uncertain(shape, CORNERS[y] + rng.normal(size=(30, 3)), rng), y


def joint(*args, **params):
    return RobustSVC(*args, multiclass="joint", **params)


@pytest.mark.parametrize(
    ("shape", "form"),
    [(shape, {"C": 2.0}) for shape in MODELS]
    + [(shape, {"norm_bound": 1.0}) for shape in ("points", "tilted", "box", "bernstein")],
    ids=str,
)
def test_each_solver_certifies_the_textbook_optimum(rng, shape, form):
    (X, y), weights = four_classes(shape, rng), rng.uniform(0.5, 2, 30)
    expected = joint_optimum(shape, X, y, weights, **form)
    for solver in ["auto" if shape == "diamond" else "native", "clarabel"]:
        model = joint(MODELS[shape], solver=solver, **form).fit(X, y, weights)
        assert model.objective_ == pytest.approx(expected, rel=2e-6)
        assert model.gap_ <= 1e-6
        assert model.score(X, y) > 0.7


@pytest.mark.parametrize("shape", ["axes", "box", "bernstein", "diamond"])
def test_a_share_of_the_worst_case_mixes_the_two_hinges(rng, shape):
    X, y = four_classes(shape, rng)
    model = joint(MODELS[shape], worst_case_share=0.3).fit(X, y)
    expected = joint_optimum(shape, X, y, np.ones(30), share=0.3, C=1)
    assert model.objective_ == pytest.approx(expected, rel=2e-6)
    assert model.solver_ == ("clarabel" if shape == "diamond" else "native")


@pytest.mark.parametrize("uncertainty", ["box", "replicates", "ellipsoid"])
def test_no_share_of_the_worst_case_is_the_plain_svm_on_the_means(rng, uncertainty):
    y = np.arange(20) % 2
    X = UncertainData.from_replicates(rng.normal(size=(20, 3, 2)) + y[:, None, None])
    model = RobustSVC(uncertainty, worst_case_share=0).fit(X, y)
    np.testing.assert_allclose(model.coef_, RobustSVC("none").fit(X, y).coef_)


@pytest.mark.parametrize("solver", ["native", "scs"])
def test_the_duals_add_up_to_the_hyperplanes_even_for_wide_data(rng, solver):
    y = np.arange(9) % 3
    X = rng.normal(size=(9, 30))
    model = joint(solver=solver, C=0.02, tol=1e-8 if solver == "native" else 1e-6).fit(X, y)
    np.testing.assert_allclose(model.dual_coef_ @ X, model.coef_, atol=1e-4)
    np.testing.assert_allclose(model.dual_coef_.sum(axis=1), 0, atol=1e-6)


def test_a_class_between_two_others_is_found_only_jointly():
    X, y = np.array([[-2.0], [-1.9], [0], [0.1], [2], [2.1]]), [0, 0, 1, 1, 2, 2]
    assert joint(C=100).fit(X, y).predict(X).tolist() == y
    assert RobustSVC(C=100).fit(X, y).collapsed_.tolist() == [False, True, False]


def test_under_a_norm_bound_separable_classes_get_the_shortest_hyperplanes():
    """Leads of 1 at -1, 0 and 1 need neighbours' slopes 2 apart."""
    model = joint(norm_bound=50).fit([[-1.0], [0], [1]], [0, 1, 2])
    np.testing.assert_allclose(model.coef_[:, 0], [-2, 0, 2], atol=1e-4)


@pytest.mark.parametrize("solver", ["native", "clarabel"])
def test_classes_that_the_optimum_ties_go_to_the_heavier_whatever_the_solver(rng, solver):
    y = np.repeat([0, 1, 2], [9, 10, 12])
    X = UncertainData(np.where(y == 2, 8.0, 0)[:, None] + rng.normal(0, 0.1, (31, 1)), std=1)
    model = joint(solver=solver).fit(X, y)
    assert model.predict(X).tolist() == np.maximum(y, 1).tolist()
    assert model.note_.endswith("never predicts 0.")


@pytest.mark.parametrize(("counts", "objective"), [([3, 4, 3], 10), ([1, 8, 1], 4)])
def test_a_collapsed_program_gives_the_heaviest_class_at_the_best_constant(rng, counts, objective):
    y = np.repeat([0, 1, 2], counts)
    X = UncertainData(rng.normal(size=(10, 2)), std=50)
    with pytest.warns(UserWarning, match="collapsed"):
        model = joint().fit(X, y)
    assert not model.coef_.any()
    assert set(model.predict(X)) == {1}
    assert model.objective_ == pytest.approx(objective)


def test_any_duals_at_all_give_a_true_lower_bound(rng):
    class Probe(Native):
        def solve_joint(self, problem):
            solution = super().solve_joint(problem)
            best = problem.objective(solution.w, solution.b)
            rivals = problem.labels[:, None] != np.arange(4)
            for size in 10.0 ** rng.uniform(-6, 0, 200):
                duals = (solution.duals + size * rng.normal(size=rivals.shape)) * rivals
                bounds.append(problem.lower_bound(duals, at_centres) / best)
            return solution

    def at_centres(pair, alpha):
        return alpha * pair.problem.signs @ pair.problem.sets.centres

    bounds = []
    joint("none", solver=Probe()).fit(*four_classes("points", rng))
    assert 0.999 < max(bounds) <= 1


def test_a_solver_of_two_classes_refuses_the_joint_program_and_takes_the_rest(rng):
    class Released(Solver):
        name = "released"

        def solve(self, problem):
            return Native().solve(problem)

    X, y = four_classes("axes", rng)
    with pytest.raises(InputError, match="'released' cannot take `multiclass: joint`"):
        joint(solver=Released()).fit(X, y)
    assert joint(solver=Released(), worst_case_share=0.5).fit(X, y == 0).status_ == "solved"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"loss": "probit"}, "takes the worst-case hinge"),
        ({"solver": "lbfgs"}, "cannot take `multiclass: joint`"),
        ({"margin": "radius", "worst_case_share": 0.5}, "gives a mean no margin"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(rng, params, message):
    with pytest.raises(InputError, match=message):
        joint(**params).fit(*four_classes("spheres", rng))


def test_native_refuses_a_newton_system_too_large_to_hold(rng):
    X = UncertainData(rng.normal(size=(6, 6000)), std=rng.uniform(size=(6, 6000)))
    with pytest.raises(SolverError, match="at most 10,000 unknowns, and this one has 12,002"):
        joint(solver="native").fit(X, np.arange(6) % 3)

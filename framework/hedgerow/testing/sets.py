"""The check of an uncertainty model: every description of its sets must be of the same sets."""

from dataclasses import replace
from typing import Any

import numpy as np

from hedgerow.arrays import Floats, row_dots
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.plugin.checks import checked
from hedgerow.svm.sets import Sets
from hedgerow.svm.uncertainty import sets_of
from hedgerow.testing.harness import Broken, built, expect, expect_close, run_cases
from hedgerow.testing.samples import samples, some_rows


def check_uncertainty(plugin: Any, data: UncertainData | None = None) -> None:
    """Check that the sets' worst points, cvxpy constraints and row selection agree.

    Parameters
    ----------
    plugin : its class, an instance, its name, or a mapping with `name`.
    data : replaces the kit's own samples, for a model that needs something special.
    """
    model = built(UncertaintyModel, plugin)

    def check(sample: UncertainData) -> None:
        sets, rng = sets_of(sample, model), np.random.default_rng(0)
        directions = rng.standard_normal((8, *sets.centres.shape))
        directions[-1] *= rng.random(sets.centres.shape) < 0.5
        directions = np.array(
            [*directions, 10 * directions[0], directions[0] / 10, 0 * directions[0]]
        )
        shape = sets.centres.shape
        shifts = np.array(
            [checked(model, "worst shifts", sets.worst_shifts(g.copy()), shape) for g in directions]
        )
        _check_worst_points(directions, shifts)
        _check_rows(sets, directions[0], shifts[0])
        _check_shortcuts(sets, directions[0], shifts)
        _check_constraints(sets, directions[1, 0])

    cases = samples(model, data)
    if data is None:
        cases["a single feature"] = next(iter(cases.values())).map_features(keep=np.array([0]))
    run_cases(model, cases, check)


def _check_worst_points(directions: Floats, shifts: Floats) -> None:
    """Every shift is a point of the set, so none may beat another along that one's direction."""
    scores = np.einsum("gij,sij->gsi", directions, shifts)
    own, rounding = np.einsum("ggi->gi", scores), 1e-7 * max(1.0, np.abs(scores).max())
    expect(
        own <= rounding,
        "has `worst_shifts` that raise g'x. The sign is wrong: the worst point has the least g'x,"
        " so it lies against the direction g. Return the step to it from the centre, not the point",
    )
    expect(
        own[:, None] <= scores + rounding,
        "has `worst_shifts` that are not the worst: the shift for one direction lowers g'x further"
        " than the shift for g itself. Check too that the length of g does not change the shift",
    )


def _check_rows(sets: Sets, directions: Floats, shifts: Floats) -> None:
    count, reach = len(sets), -row_dots(directions, shifts)
    for rows in (some_rows(count), np.arange(count) % 3 == 0, slice(count // 2, None), slice(1)):
        taken = sets.take(rows)
        problem = "loses track of its rows in `take`: "
        expect(np.array_equal(taken.centres, sets.centres[rows]), problem + "the centres differ")
        problem += (
            "a set reaches {} when taken, but {} among all. Keep per-set values in array fields,"
            " or override `take`"
        )
        expect_close(_reach(taken, directions[rows]), reach[rows], problem)
    expect_close(
        _reach(replace(sets, centres=sets.centres + 100), directions),
        reach,
        "has sets that change shape when `centres` move: one reaches {} in place of {}. Keep the"
        " other fields relative to the centres",
    )


def _check_shortcuts(sets: Sets, directions: Floats, shifts: Floats) -> None:
    """The methods that a shape may override, for speed or for a tighter bound."""
    but = "of {}, but `worst_shifts` give {}"
    expect_close(sets.reach(directions), _reach(sets, directions), f"has a `reach` {but}")
    w, signs = directions[0], _signs(sets)
    expect_close(
        sets.reach_along(w, signs), _reach(sets, signs[:, None] * w), f"has a `reach_along` {but}"
    )
    lengths = np.linalg.norm(shifts, axis=2)
    farthest = lengths.max(axis=0)
    expect_close(np.minimum(sets.radii(), farthest), farthest, f"has `radii` {but}")
    if (radii := sets.sphere_radii()) is not None:
        expect_close(radii, lengths[0], f"has `sphere_radii` {but}")


def _check_constraints(sets: Sets, fixed: Floats) -> None:
    """The least room that the constraints allow must be the reach."""
    import cvxpy as cp

    w, room, signs = cp.Variable(len(fixed)), cp.Variable(len(sets)), _signs(sets)
    constraints = sets.constraints(w, signs, room)
    expect(
        isinstance(constraints, list) and all(isinstance(c, cp.Constraint) for c in constraints),
        "has `constraints` that do not return a list of cvxpy constraints",
    )
    program = cp.Problem(cp.Minimize(cp.sum(room)), [w == fixed, *constraints])
    expect(program.is_dcp(), "has `constraints` that cvxpy cannot tell are convex (not DCP)")
    program.solve("CLARABEL")
    if room.value is None:
        raise Broken(
            f"has `constraints` under which the least room is {program.status}. They must say"
            " that each set's reach is at most its `room`"
        )
    reach = _reach(sets, signs[:, None] * fixed)
    cure = "Check the radius in both"
    if np.allclose(room.value[signs > 0], reach[signs > 0], atol=1e-5):
        cure = "They agree where the sign is +1, so check how `signs` enter"
    elif np.allclose(room.value, _reach(sets, -signs[:, None] * fixed), atol=1e-5):
        cure = "They are mirror images, so a sign is wrong in one"
    expect_close(
        room.value,
        reach,
        "describes two different sets: by `constraints` one reaches {}, but by `worst_shifts` {}. "
        + cure,
        tol=1e-5,
    )


def _reach(sets: Sets, directions: Floats) -> Floats:
    return -row_dots(directions, sets.worst_shifts(directions))


def _signs(sets: Sets) -> Floats:
    return np.resize([1.0, -1.0], len(sets))

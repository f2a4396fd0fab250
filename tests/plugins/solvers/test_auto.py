import numpy as np
import pytest

from benchmarks.speed_data import dataset
from hedgerow import Boxes, InputError, RobustSVC, UncertaintyModel
from hedgerow_plugins.solvers import LBFGS, Clarabel, Native, auto


class OwnBoxes(Boxes):
    """The same shape, but no solver can know that."""


class OwnBox(UncertaintyModel):
    """Boxes under another class."""

    name = "own_box"

    def sets(self, data):
        return OwnBoxes.between(*data.bounds)


@pytest.fixture
def boxes():
    return dataset("box", 40, 3)


def test_native_comes_first_and_lbfgs_takes_smooth_losses(boxes):
    assert RobustSVC("box").fit(*boxes).solver_ == "native"
    assert RobustSVC("none", loss="probit").fit(*boxes).solver_ == "lbfgs"


def test_a_plugins_own_shape_goes_to_clarabel(boxes):
    own, builtin = RobustSVC(OwnBox()).fit(*boxes), RobustSVC("box").fit(*boxes)

    assert own.solver_ == "clarabel"
    assert "native cannot take sets of the shape OwnBoxes" in own.solver_note_
    np.testing.assert_allclose(own.coef_, builtin.coef_, atol=1e-3)
    with pytest.raises(InputError, match="Use 'auto'"):
        RobustSVC(OwnBox(), solver="native").fit(*boxes)


def test_clarabel_takes_over_when_native_cannot_certify(boxes, monkeypatch):
    monkeypatch.setattr(auto, "_IN_ORDER", (Native(max_iter=1), Clarabel(), LBFGS()))
    model = RobustSVC("box").fit(*boxes)

    assert (model.solver_, model.status_) == ("clarabel", "solved")
    assert "native: it reached `max_iter`" in model.solver_note_


def test_a_backend_at_loose_tolerances_claims_no_gap(standardized_wdbc):
    options = dict.fromkeys(["tol_gap_rel", "tol_gap_abs", "tol_feas"], 0.01)
    model = RobustSVC("none", solver={"name": "cvxpy", "options": options})
    assert not model.fit(*standardized_wdbc).gap_ <= 1e-6

"""Optimal objectives on all of wdbc, computed apart from this project with Clarabel and ECOS."""

import pytest

from hedgerow import RobustSVC

pytestmark = pytest.mark.filterwarnings("ignore::hedgerow.CollapsedModelWarning")

SETTINGS = [
    ("standardized_wdbc", {"C": 1.0}),
    ("standardized_wdbc", {"norm_bound": 0.5}),
    ("wdbc", {"C": 1.0}),
    ("wdbc", {"norm_bound": 0.5}),
]
OBJECTIVES = [
    ({"name": "none"}, [80.3063, 149.7958, 112.2476, 125.063]),
    ({"name": "ellipsoid", "radius": 1.0}, [130.3787, 192.0298, 158.15, 172.3924]),
    ({"name": "gaussian", "confidence": 0.9}, [143.234, 202.9459, 166.9335, 181.3102]),
    ({"name": "chebyshev", "confidence": 0.9}, [212.0018, 262.1504, 223.6877, 234.756]),
    ({"name": "box"}, [424.0, 424.0, 424.0, 424.0]),
    ({"name": "bernstein", "epsilon": 0.9}, [196.0345, 244.451, 212.1783, 227.5056]),
    ({"name": "bernstein", "epsilon": 0.5}, [361.6722, 370.8402, 365.0799, 375.6768]),
    ({"name": "bernstein", "epsilon": 0.1}, [424.0, 424.0, 424.0, 424.0]),
]
CASES = [
    pytest.param(
        solver, data, form, model, value, id="-".join(map(str, [solver, data, form, model]))
    )
    for row, (model, values) in enumerate(OBJECTIVES)
    for index, ((data, form), value) in enumerate(zip(SETTINGS, values, strict=True))
    for solver in ["native", "clarabel"]
    if solver == "native" or index == row % 4  # The slow solver takes the settings in turn.
]


@pytest.mark.parametrize(("solver", "data", "form", "uncertainty", "objective"), CASES)
def test_the_objective_is_the_known_one(request, solver, data, form, uncertainty, objective):
    model = RobustSVC(uncertainty, solver=solver, **form).fit(*request.getfixturevalue(data))

    assert model.objective_ == pytest.approx(objective, rel=1e-5)
    assert model.gap_ <= 1e-6
    assert model.solver_ == solver
    # 424 = 2 x 212 malignant examples: the objective of calling everything benign.
    assert model.status_ == ("collapsed" if objective == 424 else "solved")

"""The names that no third party's plugin can take from a built-in.

Any other built-in gives way to a third party's plugin of the same name. So a release can add
built-ins without breaking a plugin that was written before them. Never add a name to a kind that
has been released.
"""

_NAMES = {
    "source": "ionosphere sonar synthetic table wdbc wisconsin",
    "transform": "denoise impute select spherical_noise standardize",
    "learner": "constant pipeline svm",
    "uncertainty": "bernstein box chebyshev ellipsoid gaussian none replicates",
    "kernel": "linear polynomial rbf",
    "loss": "expected_hinge probit worst_case_hinge",
    "solver": "auto clarabel cvxpy lbfgs native scs",
    "rule": "mean replicates support worst_case",
    "measure": "expected_error nominal_error opt_error robust_error worst_case_error",
}

RESERVED = frozenset((kind, name) for kind, names in _NAMES.items() for name in names.split())

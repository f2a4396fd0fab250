"""The conformance kit: one check for each kind of plugin.

Each takes a plugin's class, an instance, its name, or a mapping with `name`. It returns nothing if
the plugin passes, and otherwise raises `PluginError`, which says what is wrong.
"""

from hedgerow.testing.formulas import check_kernel, check_loss
from hedgerow.testing.inputs import check_source, check_transform
from hedgerow.testing.learners import check_learner
from hedgerow.testing.outputs import check_measure, check_rule
from hedgerow.testing.sets import check_uncertainty
from hedgerow.testing.solvers import check_solver

__all__ = [
    "check_kernel",
    "check_learner",
    "check_loss",
    "check_measure",
    "check_rule",
    "check_solver",
    "check_source",
    "check_transform",
    "check_uncertainty",
]

"""Every kind of plugin, in the order in which data meets them."""

from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import Measure
from hedgerow.interfaces.source import DataSource
from hedgerow.interfaces.transform import Transform
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.plugin.base import Plugin
from hedgerow.svm.kernel import Kernel
from hedgerow.svm.loss import Loss
from hedgerow.svm.rule import PredictionRule
from hedgerow.svm.solver import Solver

_KINDS: tuple[type[Plugin], ...] = (
    DataSource,
    Transform,
    Learner,
    UncertaintyModel,
    Kernel,
    Loss,
    Solver,
    PredictionRule,
    Measure,
)

KINDS = {kind.kind: kind for kind in _KINDS}

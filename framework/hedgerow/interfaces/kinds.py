"""Every kind of plugin, in the order in which data meets them."""

from hedgerow.interfaces.kernel import Kernel
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.loss import Loss
from hedgerow.interfaces.measure import Measure
from hedgerow.interfaces.rule import PredictionRule
from hedgerow.interfaces.solver import Solver
from hedgerow.interfaces.source import DataSource
from hedgerow.interfaces.transform import Transform
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.plugin.base import Plugin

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

"""Classification of data that comes with error bars, intervals or replicates.

The names below and those of `hedgerow.testing` are public. Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hedgerow.arrays import Floats as Floats
    from hedgerow.arrays import Ints as Ints
    from hedgerow.cli.run import run as run
    from hedgerow.data.dataset import Dataset as Dataset
    from hedgerow.data.spread import AxisSpread as AxisSpread
    from hedgerow.data.spread import FactorSpread as FactorSpread
    from hedgerow.data.uncertain import UncertainData as UncertainData
    from hedgerow.errors import CollapsedModelWarning as CollapsedModelWarning
    from hedgerow.errors import DataWarning as DataWarning
    from hedgerow.errors import HedgerowError as HedgerowError
    from hedgerow.errors import InputError as InputError
    from hedgerow.errors import NotAvailableError as NotAvailableError
    from hedgerow.errors import PluginError as PluginError
    from hedgerow.errors import PluginWarning as PluginWarning
    from hedgerow.errors import SolverError as SolverError
    from hedgerow.plugin.calls import sets_of as sets_of
    from hedgerow.plugin.declared import param as param
    from hedgerow.plugin.kinds import DataSource as DataSource
    from hedgerow.plugin.kinds import ErrorMeasure as ErrorMeasure
    from hedgerow.plugin.kinds import Kernel as Kernel
    from hedgerow.plugin.kinds import Loss as Loss
    from hedgerow.plugin.kinds import PredictionRule as PredictionRule
    from hedgerow.plugin.kinds import Solver as Solver
    from hedgerow.plugin.kinds import Transform as Transform
    from hedgerow.plugin.kinds import UncertaintyModel as UncertaintyModel
    from hedgerow.plugin.registry import hookimpl as hookimpl
    from hedgerow.plugin.registry import register as register
    from hedgerow.prediction.boundary import Boundary as Boundary
    from hedgerow.prediction.model import Model as Model
    from hedgerow.prediction.risk import flip_risk as flip_risk
    from hedgerow.sets import BoxEllipsoids as BoxEllipsoids
    from hedgerow.sets import Boxes as Boxes
    from hedgerow.sets import Ellipsoids as Ellipsoids
    from hedgerow.sets import Points as Points
    from hedgerow.sets import Sets as Sets
    from hedgerow.tables import TableReader as TableReader
    from hedgerow.training.estimator import RobustSVC as RobustSVC
    from hedgerow.training.problem import Problem as Problem
    from hedgerow.training.problem import Solution as Solution

# Imported on first use, so that the command line starts without NumPy or scikit-learn.
_PUBLIC = {
    "arrays": ["Floats", "Ints"],
    "cli.run": ["run"],
    "data.dataset": ["Dataset"],
    "data.spread": ["AxisSpread", "FactorSpread"],
    "data.uncertain": ["UncertainData"],
    "errors": [
        "CollapsedModelWarning",
        "DataWarning",
        "HedgerowError",
        "InputError",
        "NotAvailableError",
        "PluginError",
        "PluginWarning",
        "SolverError",
    ],
    "plugin.calls": ["sets_of"],
    "plugin.declared": ["param"],
    "plugin.kinds": [
        "DataSource",
        "ErrorMeasure",
        "Kernel",
        "Loss",
        "PredictionRule",
        "Solver",
        "Transform",
        "UncertaintyModel",
    ],
    "plugin.registry": ["hookimpl", "register"],
    "prediction.boundary": ["Boundary"],
    "prediction.model": ["Model"],
    "prediction.risk": ["flip_risk"],
    "sets": ["BoxEllipsoids", "Boxes", "Ellipsoids", "Points", "Sets"],
    "tables": ["TableReader"],
    "training.estimator": ["RobustSVC"],
    "training.problem": ["Problem", "Solution"],
}
_MODULES = {name: module for module, names in _PUBLIC.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'hedgerow' has no attribute '{name}'")
        return getattr(import_module(f"hedgerow.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

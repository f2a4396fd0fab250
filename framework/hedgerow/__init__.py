"""Learning from data that comes with error bars, intervals or replicates.

The names below and those of `hedgerow.testing` are public. Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hedgerow.arrays import Bools as Bools
    from hedgerow.arrays import Floats as Floats
    from hedgerow.arrays import Ints as Ints
    from hedgerow.cli.run import run as run
    from hedgerow.data.dataset import Dataset as Dataset
    from hedgerow.data.spread import AxisSpread as AxisSpread
    from hedgerow.data.spread import FactorSpread as FactorSpread
    from hedgerow.data.target import ClassTarget as ClassTarget
    from hedgerow.data.target import NumericTarget as NumericTarget
    from hedgerow.data.target import Target as Target
    from hedgerow.data.uncertain import UncertainData as UncertainData
    from hedgerow.errors import CollapsedModelWarning as CollapsedModelWarning
    from hedgerow.errors import DataWarning as DataWarning
    from hedgerow.errors import HedgerowError as HedgerowError
    from hedgerow.errors import InputError as InputError
    from hedgerow.errors import NotAvailableError as NotAvailableError
    from hedgerow.errors import PluginError as PluginError
    from hedgerow.errors import PluginWarning as PluginWarning
    from hedgerow.errors import SolverError as SolverError
    from hedgerow.errors import suggest as suggest
    from hedgerow.interfaces.boundary import Boundary as Boundary
    from hedgerow.interfaces.guarantee import Guarantee as Guarantee
    from hedgerow.interfaces.joint import JointProblem as JointProblem
    from hedgerow.interfaces.kernel import Kernel as Kernel
    from hedgerow.interfaces.learner import FitSummary as FitSummary
    from hedgerow.interfaces.learner import Learner as Learner
    from hedgerow.interfaces.loss import Loss as Loss
    from hedgerow.interfaces.measure import ErrorMeasure as ErrorMeasure
    from hedgerow.interfaces.measure import Measure as Measure
    from hedgerow.interfaces.predictions import Predictions as Predictions
    from hedgerow.interfaces.problem import Problem as Problem
    from hedgerow.interfaces.problem import Solution as Solution
    from hedgerow.interfaces.risk import flip_risk as flip_risk
    from hedgerow.interfaces.rule import PredictionRule as PredictionRule
    from hedgerow.interfaces.solver import Solver as Solver
    from hedgerow.interfaces.source import DataSource as DataSource
    from hedgerow.interfaces.transform import Transform as Transform
    from hedgerow.interfaces.uncertainty import UncertaintyModel as UncertaintyModel
    from hedgerow.interfaces.uncertainty import sets_of as sets_of
    from hedgerow.linear.svm import SVM as SVM
    from hedgerow.models.calibration import CalibratedLearner as CalibratedLearner
    from hedgerow.models.estimators import UncertainClassifier as UncertainClassifier
    from hedgerow.models.estimators import UncertainRegressor as UncertainRegressor
    from hedgerow.models.model import Model as Model
    from hedgerow.models.pipeline import PipelineLearner as PipelineLearner
    from hedgerow.models.svm_estimators import RobustSVC as RobustSVC
    from hedgerow.models.svm_estimators import RobustSVR as RobustSVR
    from hedgerow.plugin.declared import param as param
    from hedgerow.plugin.registry import hookimpl as hookimpl
    from hedgerow.plugin.registry import register as register
    from hedgerow.progress_bars import progress as progress
    from hedgerow.sets import BoxEllipsoids as BoxEllipsoids
    from hedgerow.sets import Boxes as Boxes
    from hedgerow.sets import Ellipsoids as Ellipsoids
    from hedgerow.sets import Points as Points
    from hedgerow.sets import Sets as Sets
    from hedgerow.tables import TableReader as TableReader

# Imported on first use, so that the command line starts without NumPy or scikit-learn.
_PUBLIC = {
    "arrays": ["Bools", "Floats", "Ints"],
    "cli.run": ["run"],
    "data.dataset": ["Dataset"],
    "data.spread": ["AxisSpread", "FactorSpread"],
    "data.target": ["ClassTarget", "NumericTarget", "Target"],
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
        "suggest",
    ],
    "interfaces.boundary": ["Boundary"],
    "interfaces.guarantee": ["Guarantee"],
    "interfaces.joint": ["JointProblem"],
    "interfaces.kernel": ["Kernel"],
    "interfaces.learner": ["FitSummary", "Learner"],
    "interfaces.loss": ["Loss"],
    "interfaces.measure": ["ErrorMeasure", "Measure"],
    "interfaces.predictions": ["Predictions"],
    "interfaces.problem": ["Problem", "Solution"],
    "interfaces.risk": ["flip_risk"],
    "interfaces.rule": ["PredictionRule"],
    "interfaces.solver": ["Solver"],
    "interfaces.source": ["DataSource"],
    "interfaces.transform": ["Transform"],
    "interfaces.uncertainty": ["UncertaintyModel", "sets_of"],
    "linear.svm": ["SVM"],
    "models.calibration": ["CalibratedLearner"],
    "models.estimators": ["UncertainClassifier", "UncertainRegressor"],
    "models.model": ["Model"],
    "models.pipeline": ["PipelineLearner"],
    "models.svm_estimators": ["RobustSVC", "RobustSVR"],
    "plugin.declared": ["param"],
    "plugin.registry": ["hookimpl", "register"],
    "progress_bars": ["progress"],
    "sets": ["BoxEllipsoids", "Boxes", "Ellipsoids", "Points", "Sets"],
    "tables": ["TableReader"],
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

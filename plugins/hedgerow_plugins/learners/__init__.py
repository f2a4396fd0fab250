"""Learners: training data and a target -> a model that predicts."""

from hedgerow import SVM, CalibratedLearner, PipelineLearner
from hedgerow_plugins.learners.certified import Certified
from hedgerow_plugins.learners.constant import Constant
from hedgerow_plugins.learners.ensemble import Auto, Boosting, Network
from hedgerow_plugins.learners.errors_in_variables import ErrorsInVariables
from hedgerow_plugins.learners.mixture import MixtureLearner
from hedgerow_plugins.learners.scikit_learn import ScikitLearn

__all__ = [
    "SVM",
    "Auto",
    "Boosting",
    "CalibratedLearner",
    "Certified",
    "Constant",
    "ErrorsInVariables",
    "MixtureLearner",
    "Network",
    "PipelineLearner",
    "ScikitLearn",
]

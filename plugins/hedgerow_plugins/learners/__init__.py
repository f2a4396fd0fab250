"""Learners: training data and a target -> a model that predicts."""

from hedgerow import SVM, PipelineLearner
from hedgerow_plugins.learners.constant import Constant
from hedgerow_plugins.learners.scikit_learn import ScikitLearn

__all__ = ["SVM", "Constant", "PipelineLearner", "ScikitLearn"]

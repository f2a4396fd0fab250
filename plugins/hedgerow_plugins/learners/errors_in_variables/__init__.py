"""Linear and logistic regression on the true features, which were measured with errors."""

from hedgerow_plugins.learners.errors_in_variables.learner import ErrorsInVariables

__all__ = ["ErrorsInVariables"]

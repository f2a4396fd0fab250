"""Fitted models: the scikit-learn estimators, `Model`, and its file."""

"""Any learner with scikit-learn's interface."""

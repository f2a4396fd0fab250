"""The learners `boosting`, `network` and `auto`, which train on a model of the noise.

A fit reads in this order:

    rows           merge repeated examples, and deal the folds
    noise          scale, deconvolve, and make degraded copies
    warp           put a skewed, positive target on a logarithmic scale
    censoring      find likely values for targets that are limits
    members        one model for each fold, from `columns`, a `likelihood`, and `trees`,
                   `exact_trees`, a `network` or a `linear` model
    blend          combine the members, by `weighing` their predictions for held-out rows
    extrapolation  keep a number within reach of the training targets
"""

from hedgerow_plugins.learners.ensemble.learners import Auto, Boosting, Network

__all__ = ["Auto", "Boosting", "Network"]

"""The learners `boosting`, `network` and `auto`, which train on a model of the noise.

A fit reads in this order:

    rows         merge repeated examples, and deal the folds
    noise        scale, deconvolve, and make degraded copies
    members      one model for each fold, from `columns`, a `likelihood`, and
                 `trees`, a `network` or a `linear` model
    blend        weigh the members by their predictions for held-out rows
"""

from hedgerow_plugins.learners.ensemble.learners import Auto, Boosting, Network

__all__ = ["Auto", "Boosting", "Network"]

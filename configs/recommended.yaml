# The linear model to try first if the ordinary error is what counts: see docs/choosing-a-model.md.
# Replace `data` with your own, and keep the rest.
data: wdbc
prepare:
  - {name: select, keep: 166}   # does nothing unless there are more features than this
  - standardize
models:
  svm:
    prepare: [impute]           # does nothing unless values are missing
    uncertainty: none
    tune: {C: &costs [0.01, 0.1, 1, 10]}
  recommended:
    tune:                       # each training set decides whether to denoise, and the loss
      cases:                    # a tie goes to the plainer case
        - {prepare: [impute], uncertainty: none}
        - {prepare: [denoise], uncertainty: none}
        - {prepare: [impute], loss: probit}
        - {prepare: [denoise], loss: probit}
      C: *costs
split: {name: kfold, folds: 5, repeats: 3}
measures: [nominal_error]

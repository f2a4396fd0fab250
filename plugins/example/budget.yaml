# What does it cost, and gain, to guard against a few features being at their worst?
data: wdbc
prepare: [standardize]
models:
  svm: {uncertainty: none}
  budget:
    uncertainty: budget
    sweep: {uncertainty.features: [0.5, 1]}
split: {name: kfold, folds: 3}
measures:
  - nominal_error
  - {name: robust_error, uncertainty: {name: budget, features: 1}}
  - budget_error

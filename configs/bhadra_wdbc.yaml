# The row WDBC of Bhadra et al.'s table. The data has no replicates, so there is no IC-R.
data: wdbc
prepare: [standardize]
models:
  IC-M:
    uncertainty: none
    tune: &costs {C: [0.01, 0.1, 1, 10]}
  IC-BH: {uncertainty: box, rule: support, tune: *costs}
  IC-MBH:
    uncertainty: bernstein
    tune: {<<: *costs, uncertainty.epsilon: [0.1, 0.5, 0.9]}
split: {name: kfold, folds: 5, repeats: 2}
measures: [nominal_error, opt_error]

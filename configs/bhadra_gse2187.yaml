# The rows A-F to S-T of Bhadra et al.'s table. The data is not shipped: docs/papers.md describes it.
#   hedgerow run configs/bhadra_gse2187.yaml --set data.path=/path/to/gse2187.csv.gz
data:
  name: table
  path: gse2187.csv.gz
  label: label
  replicates: treatment
  exclude: [compound]
sweep:
  data.group: [null, compound]   # ungrouped, a compound's treatments fall on both sides of a split
  data.classes: [[A, F], [A, S], [A, T], [F, S], [F, T], [S, T]]
prepare: [{name: select, keep: 166}]
models:
  IC-M:
    uncertainty: none
    tune: &costs {C: [0.01, 0.1, 1, 10]}
  IC-R: {uncertainty: replicates, rule: replicates, tune: *costs}
  IC-BH: {uncertainty: box, rule: support, tune: *costs}
  IC-MBH:
    uncertainty: bernstein
    tune: {<<: *costs, uncertainty.epsilon: [0.1, 0.5, 0.9]}
split: {name: kfold, folds: 5}
measures: [nominal_error, opt_error]

# The rows 10_U and 10_beta of Bhadra et al.'s table, on our own generator.
data: {name: synthetic, examples: 200, features: 10}
sweep: {data.noise: [uniform, beta]}
models:
  IC-M:
    uncertainty: none
    tune: &costs {C: [0.01, 0.1, 1, 10]}
  IC-R: {uncertainty: replicates, rule: replicates, tune: *costs}
  IC-BH: {uncertainty: box, rule: support, tune: *costs}
  IC-MBH:
    uncertainty: bernstein
    tune: {<<: *costs, uncertainty.epsilon: [0.1, 0.5, 0.9]}
split: {name: kfold, folds: 5, repeats: 2}
measures: [nominal_error, opt_error]

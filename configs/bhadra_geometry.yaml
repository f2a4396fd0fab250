# The geometric picture of Bhadra et al.: each model's sets and hyperplane, in two dimensions.
# Beta noise puts the means off the centres of their boxes, which is what shapes the Bernstein sets.
data: {name: synthetic, noise: beta, examples: 16, features: 2, shift: 1.5, scale: 2.5}
models:
  IC-M: {uncertainty: none}
  IC-R: {uncertainty: replicates, rule: replicates}
  IC-BH: {uncertainty: box, rule: support}
  IC-MBH: {uncertainty: {name: bernstein, epsilon: 0.6}}
split: {name: kfold, folds: 3}
measures: [nominal_error, opt_error]

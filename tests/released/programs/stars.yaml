plugins: [plugins.py]
data: stars
prepare: [noise_units]
models:
  svm: {uncertainty: none, C: 0.1, solver: libsvm}
  diamond: {uncertainty: {name: diamond, radius: 0.5}, rule: screening}
  curved: {uncertainty: none, kernel: {name: exponential, length: 20}}
  logistic: {loss: moderated_logistic, prepare: [denoise], tune: {C: [0.1, 10]}}
  swept: {uncertainty: gaussian, sweep: {uncertainty.confidence: [0.6, 0.9]}}
split: {name: kfold, folds: 3}
measures: [nominal_error, balanced_robust_error]

# Does using the uncertainty help on the Wisconsin diagnostic breast cancer data?
data: wdbc
prepare: [standardize]
models:
  svm: {uncertainty: none, C: 1}
  gaussian: {uncertainty: {name: gaussian, confidence: 0.9}, C: 1}
  chebyshev: {uncertainty: {name: chebyshev, confidence: 0.9}, C: 1}
  box: {uncertainty: box, C: 1}
  bernstein: {uncertainty: {name: bernstein, epsilon: 0.5}, C: 1}
split: {name: kfold, folds: 5, repeats: 2}
measures:  # The first ranks the models.
  - {name: robust_error, uncertainty: {name: ellipsoid, radius: 3}}
  - nominal_error
  - opt_error

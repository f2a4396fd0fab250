# These files came from `hedgerow run study.yaml`, and `hedgerow predict` on cells.csv.
data: {name: table, path: cells.csv, label: kind, replicates: cell}
prepare: [{name: select, keep: 2}, standardize]
models:
  ellipsoid: {uncertainty: {name: chebyshev, confidence: 0.5}, rule: worst_case}
  bernstein: {uncertainty: {name: bernstein, epsilon: 0.7}, rule: support, norm_bound: 5}
  voting: {uncertainty: replicates, rule: replicates, class_weight: balanced}
  curved: {prepare: [denoise], loss: probit, kernel: rbf}
split: {folds: 2}

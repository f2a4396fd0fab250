# These files came from `hedgerow run study.yaml`, and `hedgerow predict` on cells.csv.
data: {name: table, path: cells.csv, label: kind, replicates: cell}
prepare: [standardize]
models:
  curved: {prepare: [denoise], loss: probit, kernel: rbf}
split: {folds: 2}

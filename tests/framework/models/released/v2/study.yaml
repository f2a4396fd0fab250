# These files came from `hedgerow run` on this and numbers.yaml, and `hedgerow predict` on cells.csv.
data: {name: table, path: cells.csv, label: kind, id: cell, columns: {std: "{}_err"}, features: [a, b]}
prepare: [standardize]
models:
  auto: {learner: auto}
  curved: {prepare: [denoise], loss: probit, kernel: {name: rbf, landmarks: 10}}
  joint: {prepare: [robust_scale], multiclass: joint, calibrate: true}
  certified: {learner: certified, base: {name: mixture, components: 1}, draws: 100, copies: 2}
split: {folds: 2}

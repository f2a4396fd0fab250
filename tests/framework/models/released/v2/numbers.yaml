data: {name: table, path: cells.csv, target: mass, id: cell, columns: {std: "{}_err"}, features: [a, b]}
models:
  trees: {learner: boosting, rounds: 3, depth: 2}
  network: {learner: network, width: 4, effort: 0.2}
  mixture: {learner: mixture, components: 2, restarts: 1}
  tube: {prepare: [{name: denoise, components: 2}], uncertainty: ellipsoid}
split: {folds: 2}

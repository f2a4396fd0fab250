# Bhattacharyya's Figures 1 to 3, left panels: the training and test error of (12) against A.
data: wisconsin
sweep: {data: [wisconsin, sonar, ionosphere]}
models:
  svm:
    uncertainty: none
    sweep: {norm_bound: [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200]}
split: {name: holdout, test_size: 0.3, repeats: 10}
measures:
  - nominal_error
  - {name: nominal_error, data: train}

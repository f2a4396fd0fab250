# Bhattacharyya's Figures 1 to 3, right panels: the worst-case error against the noise level rho.
data: wisconsin
prepare: [spherical_noise]
sweep:
  data: [wisconsin, sonar, ionosphere]
  cases:
    # With no noise (16) has no margin, so (12) stands in for it.
    - {prepare.spherical_noise.rho: 0, models.robust_16: {uncertainty: none, norm_bound: 5}}
    - {prepare.spherical_noise.rho: 0.025}
    - {prepare.spherical_noise.rho: 0.05}
    - {prepare.spherical_noise.rho: 0.1}
    - {prepare.spherical_noise.rho: 0.2}
    - {prepare.spherical_noise.rho: 0.3}
    - {prepare.spherical_noise.rho: 0.5}
    - {prepare.spherical_noise.rho: 1}
models:
  nominal: {uncertainty: none, norm_bound: 5}
  robust_16: {uncertainty: ellipsoid, margin: radius}
  robust_19: {uncertainty: ellipsoid, norm_bound: 5}
split: {name: holdout, test_size: 0.3, repeats: 10}
measures: [worst_case_error, robust_error, nominal_error]

"""The robust SVM of two papers, from uncertainty sets to hyperplanes and their guarantees.

Numbers in brackets are equations of Bhattacharyya, "Robust classification of noisy data using
second order cone programming approach". Names that begin with IC are those of Bhadra et al.,
"Interval data classification under partial information".

Training, in order:

    settings         the learner's parameters
    limits           the value to expect beyond a limit on a feature
    expected         where to score a limit, or a two-sided error
    uncertainty      each example's set
    sets/ellipsoids  the worst point of an ellipsoid: (2)
    sets/boxes       the worst point of a box, IC-BH; the Bernstein set, IC-MBH, and its scales
    sets/two_sided   the worst point under two-sided errors
    terms            the terms of the loss: sets, weights and `worst_case_share`
    features         a kernel's explicit features
    formulation      the programs (12), (15), (16) and (19), and the tube around a number
    problem, joint   their objective, and the duals (13) and (17); for two classes, and for more
    solve, ties      judging a solver's answer; optima with w = 0
    diagnosis/       why a fit failed, and the cure
    learner          runs these steps. `estimators` gives it scikit-learn's interface.

Predicting:

    leads            the worst score over a set
    risk             the chance of another label: (7), (8), and the Bernstein bound behind OptErr
    split_normal     that chance under two-sided errors
    boundary         labels, the rule (20), and what is guaranteed
    probabilities    class probabilities

`kernel`, `loss`, `measure`, `rule` and `solver` each define a kind of plugin. The built-in ones are
in `hedgerow_plugins`, with the radii of (7) and (9) in its folder `uncertainty`.
"""

"""The `native` solver: an interior-point method that sees the structure of the built-in sets.

From the top down:

    solver        the plugin
    reductions    smaller problems with the same optimum
    formulations  each kind of set as a program
    programs      what the unknowns are
    stacks        one program alone, or in `joint` one for each pair of classes
    iteration     the predictor-corrector loop, which stops on a `certificate`
    hinges        the examples' constraints, with `reaches` for the curved ones
    slacks        what those constraints are allowed to fall short by
    constraints   the constraints that all examples share
    cones         slacks and their duals
    newton        the linear system of one step, and in `coupled` that of a joint program
    columns       loops over the examples
"""

from hedgerow_plugins.solvers.native.solver import Native

__all__ = ["Native"]

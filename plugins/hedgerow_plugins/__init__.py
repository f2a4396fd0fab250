"""The built-in plugins. They register, and use the framework, exactly as a stranger's would.

Each folder holds one kind. The classes in its `__all__` are public.
"""

from hedgerow import hookimpl
from hedgerow_plugins import (
    kernels,
    learners,
    losses,
    measures,
    rules,
    solvers,
    sources,
    transforms,
    uncertainty,
)


@hookimpl
def hedgerow_register() -> list[type]:
    kinds = (sources, transforms, learners, uncertainty, kernels, losses, solvers, rules, measures)
    return [getattr(kind, name) for kind in kinds for name in kind.__all__]

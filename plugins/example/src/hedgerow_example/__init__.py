"""An example plugin for Hedgerow. The entry point in pyproject.toml names this module."""

from hedgerow import hookimpl
from hedgerow_example.budget import Budget
from hedgerow_example.measure import BudgetError


@hookimpl
def hedgerow_register() -> list[type]:
    return [Budget, BudgetError]

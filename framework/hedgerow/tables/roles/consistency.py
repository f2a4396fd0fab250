"""Refusing roles that contradict each other, and options that would have no effect."""

import re

from hedgerow.errors import InputError
from hedgerow.tables.roles.columns import COMPANION_ROLES, ColumnRoles
from hedgerow.tables.roles.options import ColumnOptions


def require_one_kind(roles: ColumnRoles) -> None:
    """Otherwise a model of bounds would take a feature with a std for exact, and the reverse."""
    kinds = roles.knowledge()
    if kinds and roles.replicates:
        raise InputError(
            "Replicates give each example's spread, so errors cannot be given too. Remove those,"
            " or use `group` to keep such rows together as examples of their own.",
            ("replicates",),
        )
    for feature in roles.features:
        errors = feature.spread_role() or feature.plus
        bounded = roles.plus_minus == "bounds" and (feature.plus or feature.error)
        if feature.sigmas and ((errors and feature.lower) or bounded):
            raise InputError(
                f"It would apply to '{feature.name}', which also has hard bounds. Give errors or"
                " `lower` and `upper` alone, and leave `plus_minus` at `std`.",
                ("sigmas",),
            )
        own = feature.knowledge(roles.plus_minus)
        if own and own != kinds:
            raise InputError(
                f"'{feature.name}' has no {(kinds - own).pop()}, but other features do. Give all"
                " uncertain features the same kind of error.",
                ("features",),
            )
        if feature.plus and (feature.spread_role() if roles.plus_minus == "std" else feature.lower):
            raise InputError(
                f"'{feature.name}' has its {roles.plus_minus} twice. Remove `plus` and `minus`, or"
                " change `plus_minus`.",
                ("columns",),
            )


def require_use(roles: ColumnRoles, options: ColumnOptions) -> None:
    for role in COMPANION_ROLES:
        pattern = getattr(options.columns, role)
        if pattern and not any(getattr(feature, role) for feature in roles.measured()):
            problem = f"No feature has a column '{pattern}'. Correct or remove it."
            raise InputError(problem, ("columns", role))
    for key in ("upper_limits", "lower_limits"):
        # Words can stand in a value's own cell, but digits and patterns only in a column.
        markers = "".join(m for feature in roles.measured() for m in getattr(feature, key))
        if re.search(r"[\d?*]", markers) and not any(f.limit for f in roles.measured()):
            raise InputError("Name the markers' column too, as `limit` under `columns`.", (key,))
    if options.sigmas and not (roles.knowledge() or (roles.target and roles.target.errors())):
        raise InputError("No feature has errors for it to apply to. Remove it.", ("sigmas",))
    if roles.correlations and "std" not in roles.knowledge():
        raise InputError("Correlations need standard deviations. Give those too.", ("columns",))
    target, correlated = roles.target, roles.target_correlations
    if target and target.lower and not target.sigmas:
        problem = "Say how many standard deviations these bounds are, under `sigmas`."
        raise InputError(problem, ("target_error",))
    if correlated and not (target and target.errors() and "std" in roles.knowledge()):
        raise InputError(
            f"'{next(iter(correlated))}' needs standard deviations of the feature and of the"
            " target. Give those too, or leave it out with `exclude`."
        )

"""`Tags`: what a learner needs and gives."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Literal

from hedgerow.plugin.base import Plugin, plugins_in

Role = Literal["baseline", "constant"] | None


@dataclass(frozen=True, kw_only=True)
class Tags:
    """What a learner needs and gives, from `Learner.tags`. Its properties describe each field."""

    targets: Collection[str] = ("classes",)
    gives: Collection[str] = ()
    accepts_missing: bool = False
    uses_limits: bool = False
    accepts_target_limits: bool = False
    uses_label_probabilities: bool = False
    uses_uncertainty: bool = True
    predicts_from_values: bool = False
    saves: bool = True
    role: Role = None


class Tagged(Plugin):
    """A learner's tags. A subclass sets any as a class attribute, or computes it in a property."""

    @property
    def tags(self) -> Tags:
        """All that it needs and gives, as one object."""
        return Tags(**{tag.name: getattr(self, tag.name) for tag in fields(Tags)})

    @property
    def targets(self) -> Collection[str]:
        """What it can predict: "classes" (the default), "numbers" or both."""
        return self._defaults.targets

    @property
    def gives(self) -> Collection[str]:
        """The outputs of its `Predictions` besides labels and values. Default: none."""
        return self._defaults.gives

    @property
    def accepts_missing(self) -> bool:
        """Whether the data may have missing values (NaN). Default: False."""
        return self._defaults.accepts_missing

    @property
    def uses_limits(self) -> bool:
        """Whether it tells a feature's limits from measured values. Default: False."""
        return self._defaults.uses_limits

    @property
    def accepts_target_limits(self) -> bool:
        """Whether `fit` reads `target.limits`. If not, they are refused for it. Default: False."""
        return self._defaults.accepts_target_limits

    @property
    def uses_label_probabilities(self) -> bool:
        """Whether `fit` reads `target.probabilities`. If not, it gets weighted copies of rows."""
        return self._defaults.uses_label_probabilities

    @property
    def uses_uncertainty(self) -> bool:
        """Whether it reads more of the data than the values. Default: True."""
        return self._defaults.uses_uncertainty

    @property
    def predicts_from_values(self) -> bool:
        """Whether it needs no error bars once fitted. Default: only if it never uses them."""
        return self._defaults.predicts_from_values or not self.uses_uncertainty

    @property
    def saves(self) -> bool:
        """Whether a model file can hold it. Default: if it can hold the learners inside it."""
        inside = plugins_in(self.get_params())
        return all(plugin.saves for plugin in inside if isinstance(plugin, Tagged))

    @property
    def role(self) -> Role:
        """Marks the default "baseline", and the "constant" model of every table. Default: None."""
        return self._defaults.role

    @property
    def _defaults(self) -> "Tags | Tagged":
        return Tags()

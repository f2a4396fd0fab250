"""What a verdict consists of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    """The answer itself, the figures behind it, and whether it is the one that users hope for."""

    claim: str
    detail: str = ""
    is_good: bool = False

    def __str__(self) -> str:
        return f"{self.claim} {self.detail}".strip()


@dataclass(frozen=True)
class Verdict:
    """Which `model` to use, whether the `uncertainty` helped, and the trust in a `new_table`."""

    model: Answer
    uncertainty: Answer
    warnings: list[str]
    new_table: Answer | None = None

    @property
    def answers(self) -> list[Answer]:
        return [self.model, self.uncertainty, *filter(None, [self.new_table])]

    def __str__(self) -> str:
        warnings = (f"Warning: {warning}" for warning in self.warnings)
        return "\n".join([*map(str, self.answers), *warnings])

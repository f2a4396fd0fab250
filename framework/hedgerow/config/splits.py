"""The keys of a config's `split`."""

from pathlib import Path
from typing import Literal

from hedgerow.errors import InputError
from hedgerow.plugin.declared import Declared, param

#: The schemes that each key belongs to, if not to all.
_SCHEMES = {
    "folds": ["kfold"],
    "test_size": ["holdout", "noisiest"],
    "path": ["given"],
    "column": ["given"],
    "test": ["given"],
}


class Split(Declared):
    """Which examples are held out to test on."""

    name: Literal["kfold", "holdout", "noisiest", "given"] = param(
        "The scheme. `kfold` and `holdout` draw at random, `noisiest` tests on the largest error"
        " bars, and `given` on examples that you name.",
        default="kfold",
    )
    folds: int | None = param("For `kfold`. Default: 5.", default=None, ge=2, le=100_000)
    test_size: float | None = param(
        "The share to test on. Default: 0.3 for `holdout`, and 0.2 for `noisiest`.",
        default=None,
        gt=0,
        lt=1,
    )
    repeats: int = param("How many times, each shuffled anew.", default=1, ge=1, le=1000)
    path: Path | None = param("For `given`: a second table, of test examples.", default=None)
    column: str | None = param("For `given`: the column that marks test examples.", default=None)
    test: list[str | bool] | str | bool | None = param(
        "For `given`: the values of `column` that mark them.", default=None
    )
    degrade: float | None = param(
        "Multiplies the test side's error bars, and adds the noise to match.",
        default=None,
        ge=1,
        le=1000,
    )

    @property
    def n_folds(self) -> int:
        return self.folds or 5

    @property
    def test_share(self) -> float:
        if self.name == "kfold":
            return 1 / self.n_folds
        return self.test_size or (0.2 if self.name == "noisiest" else 0.3)

    @property
    def is_random(self) -> bool:
        return self.name in ("kfold", "holdout")

    def validate(self) -> None:
        for key, schemes in _SCHEMES.items():
            if getattr(self, key) is not None and self.name not in schemes:
                message = f"This belongs to `name: {schemes[0]}`. Set that, or remove it."
                raise InputError(message, (key,))
        if self.repeats > 1 and not self.is_random:
            message = f"`{self.name}` is the same split each time. Remove this."
            raise InputError(message, ("repeats",))
        if self.path and self.column:
            raise InputError("Give the test table's `path` or a `column`, not both.", ("column",))
        if bool(self.column) == (self.test in (None, [])):
            raise InputError("Give `column` and `test` together, as in `column: set, test: [B]`.")

"""The tables, splits and fitted models of the benchmark of new tables."""

from dataclasses import dataclass

import accuracy_tables
import numpy as np
import pandas as pd

from hedgerow import ClassTarget, Model, UncertainData
from hedgerow.models.training import Training
from hedgerow_plugins.learners import Auto

#: The defaults were chosen on these, with seeds below 100.
CHOSE_DEFAULTS = [
    "quasars",
    "wdbc",
    "tess_toi",
    "chandra_muwclass",
    "kepler",
    "quasar_redshift",
    "exoplanet_radius_reg",
]
HELD_BACK = [
    "acs_county_vote",
    "dwarf_galaxy_abundances",
    "zircon_strata",
    "presolar_sic",
    "vvds_star_galaxy",
    "boss_photoz_reg",
    "svi_tract_uninsured",
    "vvds_photoz",
]
SURVEYS = ["vvds_star_galaxy", "vvds_photoz"]
MAX_TRAIN, MAX_TEST = 2000, 5000


def load(folder, name):
    """A table's data, its target, and which rows are of the deep survey."""
    deep = None
    if name in SURVEYS:
        deep = pd.read_csv(folder / "suite" / f"{name}.csv.gz").part.to_numpy() == "deep"
    return *accuracy_tables.load(folder, name), deep


def split(data, target, deep, kind, seed):
    """The training rows and the new table's.

    A like table is a random half of the groups. It is not stratified, which would give it the
    training shares exactly. For "shares", it loses two thirds of its largest class.
    """
    rng = np.random.default_rng(seed)
    if kind == "noisiest":
        order = np.argsort(data.noise.levels(), kind="stable")
        train, new = order[: len(data) // 2], order[-len(data) // 5 :]
    elif kind == "another survey":
        train, new = np.flatnonzero(~deep), np.flatnonzero(deep)
    else:
        groups = np.unique(target.groups, return_inverse=True)[1]
        held = (rng.permutation(groups.max() + 1) % 2 == 1)[groups]
        train, new = np.flatnonzero(~held), np.flatnonzero(held)
    train = rng.permutation(train)[:MAX_TRAIN]
    if kind == "shares":
        new = new[(target.values[new] != target.counts.argmax()) | (rng.random(len(new)) < 1 / 3)]
    return train, rng.permutation(new)[:MAX_TEST]


@dataclass
class Case:
    """A training table and a new one. Classes that training lacks are left out of both."""

    training: Training
    data: UncertainData
    truth: np.ndarray

    @classmethod
    def of(cls, data, target, deep, kind, seed):
        train, new = split(data, target, deep, kind, seed)
        truth, known = target.decode(target.values), target[train]
        if target.kind == "classes":
            new = new[np.isin(truth[new], truth[train])]
            known = ClassTarget.of(truth[train], groups=known.groups)
        else:
            known = known.without_errors()
        return cls(Training(data[train], known), data[new], truth[new])

    def auto(self, path, seed):
        """`auto`, fitted unless the file already holds it."""
        if not path.exists():
            self.training.fit(Auto(), seed).save(path)
        return Model.load(path)

"""The real tables of the accuracy benchmarks, and the ways to choose their test rows.

The files are not ours to ship. Those in the first list are in the folder itself.

quasars, quasar_redshift  sdss_quasars.csv.gz: whether the redshift is above 2.2; the redshift.
                          Schneider et al. 2007, SDSS DR5, from the R package astrodatR.
wdbc                      Built in: malignancy. Wolberg, Street and Mangasarian 1995; UCI 17.
kepler                    kepler_koi.csv: a candidate's disposition. NASA Exoplanet Archive.
parkinson                 parkinson_replicates.csv: diagnosis. Naranjo, Perez, Campos-Roca and
                          Martin 2016; UCI 489.
gse2187                   gse2187.csv.gz: four classes of compound. Natsoulis et al. 2005.
pima                      pima.csv: diabetes. NIDDK and V. Sigillito, from the R package mlbench.
china                     china_temperatures.csv: a station's region. Brito and Duarte Silva 2012,
                          from the R package MAINT.Data.
fungi                     fungi.txt: the category. Andrade, de Carvalho and Pimentel 2025.

The rest are suite/NAME.csv.gz, with a `target`, a column `X_err` for each feature `X`, and any
`group` or, for replicates, `example`.

tess_toi                  Planet or false positive. Guerrero et al. 2021; NASA Exoplanet Archive.
chandra_muwclass          Seven kinds of X-ray source. Yang et al. 2022.
presolar_sic              Eight types of grain. Presolar Grain Database, Stephan et al. 2024.
acs_county_vote           A county's winning party. CDC/ATSDR SVI 2018, from the US Census; returns
                          compiled by Tony McGovern.
svi_tract_uninsured       The percentage uninsured. CDC/ATSDR SVI, from the US Census.
dwarf_galaxy_abundances   A star's host galaxy. Kirby et al. 2010.
wpbc                      Recurrence. Street, Mangasarian and Wolberg 1995.
zircon_strata             Four rock units. Gehrels et al. 2020.
mice_protein              Eight groups of mice. Higuera, Gardiner and Cios 2015.
parkinson_little          Diagnosis. Little et al. 2009.
exoplanet_radius_reg      The log radius. NASA Exoplanet Archive.
boss_photoz_reg           The redshift. SDSS-III BOSS DR10, Ahn et al. 2014, as shipped with ANNz2.
vvds_star_galaxy,         Star or not; the redshift. VVDS: Le Fevre et al. 2013, and Garilli et al.
vvds_photoz               2008.
"""

import numpy as np
import pandas as pd

from hedgerow import ClassTarget, NumericTarget, UncertainData
from hedgerow_plugins.sources.wdbc import WDBC

CLASSES = [
    "quasars",
    "wdbc",
    "tess_toi",
    "chandra_muwclass",
    "kepler",
    "presolar_sic",
    "wpbc",
    "parkinson",
    "gse2187",
    "acs_county_vote",
    "dwarf_galaxy_abundances",
    "vvds_star_galaxy",
    "zircon_strata",
    "mice_protein",
    "parkinson_little",
    "pima",
    "china",
    "fungi",
]
NUMBERS = [
    "quasar_redshift",
    "exoplanet_radius_reg",
    "svi_tract_uninsured",
    "boss_photoz_reg",
    "vvds_photoz",
]
#: The tables on which the learners' defaults were chosen. The rest were kept for the final figures.
CHOSE_DEFAULTS = [*CLASSES[:9], *NUMBERS[:4]]
LARGE = ["quasars", "presolar_sic", "vvds_star_galaxy"]

MAX_TRAIN, MAX_TEST, LARGE_TRAIN = 2000, 3000, 12_000


def tests_of(name):
    """The ways to choose a table's test rows. `pima` has no errors to sort by, or to multiply."""
    if name == "pima":
        return ["random"]
    return ["random", "degraded", "noisiest"] + ["large"] * (name in LARGE)


def load(folder, name, two_sided=False):
    """A table's `UncertainData` and its target. An error's two sides are averaged, or else kept."""
    match name:
        case "wdbc":
            dataset = WDBC().load(np.random.default_rng(0))
            data = UncertainData(dataset.data.mean, std=dataset.data.std)
            return data, ClassTarget.of(dataset.labels)
        case "quasars" | "quasar_redshift":
            frame = pd.read_csv(folder / "sdss_quasars.csv.gz")
            frame = frame[(frame.filter(like="_mag") > 0).all(axis=1)]
            bands = [f"{band}_mag" for band in "ugriz"]
            std = frame[[f"sig_{band}" for band in bands]].to_numpy()
            target = (
                ClassTarget.of(frame.z > 2.2) if name == "quasars" else NumericTarget.of(frame.z)
            )
            return UncertainData(frame[bands], std=std), target
        case "kepler":
            return _kepler(pd.read_csv(folder / "kepler_koi.csv", comment="#"), two_sided)
        case "parkinson":
            frame = pd.read_csv(folder / "parkinson_replicates.csv").drop(columns="Recording")
            return _replicates(frame.rename(columns={"ID": "example", "Status": "target"}))
        case "gse2187":
            names = {"treatment": "example", "label": "target", "compound": "group"}
            return _replicates(pd.read_csv(folder / "gse2187.csv.gz").rename(columns=names))
        case "pima":
            frame = pd.read_csv(folder / "pima.csv")
            return UncertainData(frame.drop(columns="diabetes")), ClassTarget.of(frame.diabetes)
        case "china":
            frame = pd.read_csv(folder / "china_temperatures.csv")
            stations = frame.name.str.rsplit("_", n=1).str[0]
            bounds = frame.filter(like="LB_"), frame.filter(like="UB_")
            return _intervals(*bounds), ClassTarget.of(frame.GeoReg, groups=stations)
        case "fungi":
            frame = pd.read_csv(folder / "fungi.txt", sep=" ")
            bounds = frame.filter(like=".1"), frame.filter(like=".2")
            return _intervals(*bounds), ClassTarget.of(frame.category)
    frame = pd.read_csv(folder / "suite" / f"{name}.csv.gz")
    if "example" in frame:
        return _replicates(frame)
    return _error_bars(frame, name in NUMBERS, two_sided)


def split(data, target, test, seed):
    """The training data and target, then the test data and target."""
    rng = np.random.default_rng(seed)
    if test == "noisiest":
        order = np.argsort(data.noise.levels(), kind="stable")
        train, tested = order[: len(data) // 2], order[-len(data) // 5 :]
    elif test == "large":
        train, tested = np.split(rng.permutation(len(data)), [LARGE_TRAIN])
        return data[train], target[train], data[tested[:LARGE_TRAIN]], target[tested[:LARGE_TRAIN]]
    else:
        held_out = target.holdout(0.3, seed)
        train, tested = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    train, tested = rng.permutation(train)[:MAX_TRAIN], rng.permutation(tested)[:MAX_TEST]
    new = data[tested].degraded(3, rng) if test == "degraded" else data[tested]
    return data[train], target[train], new, target[tested]


def _error_bars(frame, numeric, two_sided):
    features = frame.filter(regex="^(?!target|group$|part$|corr_)(?!.*_err(_lo|_hi)?$)").columns
    std = frame.reindex(columns=[f"{name}_err" for name in features]).fillna(0).to_numpy()
    data, groups = UncertainData(frame[features], std=std), frame.get("group")
    if two_sided:
        sides = (frame.reindex(columns=features + f"_err_{end}") for end in ("lo", "hi"))
        minus, plus = (np.where(side.isna(), std, side) for side in sides)
        data = UncertainData(frame[features], minus=minus, plus=plus)
    if numeric:
        return data, NumericTarget.of(frame.target, std=frame.get("target_err"), groups=groups)
    return data, ClassTarget.of(frame.target, groups=groups)


def _kepler(frame, two_sided):
    """The ten columns with errors. A value whose error is not given counts as exact."""
    features = [
        c.removesuffix("_err1") for c in frame.filter(like="_err1").dropna(axis=1, how="all")
    ]
    table = frame[features].assign(target=frame.koi_disposition, group=frame.kepid)
    for name in features:
        plus, minus = frame[f"{name}_err1"].abs(), frame[f"{name}_err2"].abs()
        table[f"{name}_err"] = (plus + minus) / 2
        table[f"{name}_err_lo"], table[f"{name}_err_hi"] = minus, plus
    return _error_bars(table, False, two_sided)


def _replicates(frame):
    examples = frame.groupby("example")
    features = frame.select_dtypes("number").columns.drop(["example", "target"], errors="ignore")
    values = frame[features].to_numpy(dtype=float)
    data = UncertainData.from_replicates(values[rows] for rows in examples.indices.values())
    first = frame.iloc[[rows[0] for rows in examples.indices.values()]]
    return data, ClassTarget.of(first.target, groups=first.get("group"))


def _intervals(lower, upper):
    """One interval of the fungi is inverted in the source, so the ends are sorted."""
    lower, upper = np.sort([lower.to_numpy(), upper.to_numpy()], axis=0)
    return UncertainData(lower=lower, upper=upper)

import pytest

from hedgerow.tables.roles.spellings import recognise, shared_patterns


@pytest.mark.parametrize(
    "patterns",
    [
        {"mean": "{}", "std": "{}_se"},
        {"mean": "{}", "std": "{} (SD)"},
        {"mean": "{}", "std": "{}Err"},
        {"mean": "{}", "std": "e_{}"},
        {"mean": "{}", "std": "sigma_{}"},
        {"mean": "{}", "std": "{}_std_err"},
        {"mean": "{}_mean", "std": "{}_std"},
        {"mean": "mean {}", "std": "{} error"},
        {"mean": "{}", "plus": "{}_err1", "minus": "{}_err2"},
        {"mean": "{}", "plus": "{}_err_hi", "minus": "{}_err_lo"},
        {"mean": "{}", "plus": "{}_plus", "minus": "{}_minus"},
        {"mean": "{}", "plus": "E_{}", "minus": "e_{}"},
        {"mean": "{}", "minus": "Unc_{}[0]", "plus": "Unc_{}[1]"},
        {"mean": "{}", "std": "{}_2SE"},
        {"mean": "{}", "variance": "{}_var"},
        {"mean": "{}", "inverse_variance": "{}_ivar"},
        {"mean": "{}", "percent": "{} %err"},
        {"mean": "{}", "percent": "{} err (%)"},
        {"lower": "LB_{}", "upper": "UB_{}"},
        {"lower": "{}min", "upper": "{}max"},
        {"lower": "{}.1", "upper": "{}.2"},
        {"mean": "{}", "lower": "{}_lower_bound", "upper": "{}_upper_bound"},
        {"mean": "{}", "lower": "{}_lo", "upper": "{}_hi"},
        {"mean": "{}", "plus": "{}+", "minus": "{}-"},
        {"mean": "{}", "std": "{}_sd", "lower": "{}_low", "upper": "{}_high"},
    ],
    ids=lambda patterns: " ".join(patterns.values()),
)
def test_a_usual_naming_gives_its_patterns(patterns):
    names = ["mass", "dose"]
    features = recognise([pattern.format(name) for name in names for pattern in patterns.values()])
    assert [feature.name for feature in features] == names
    assert shared_patterns(features) == patterns


def test_errors_before_a_unit_are_paired_without_a_pattern():
    [feature] = features = recognise(["Mass (kg)", "mass err (kg)"])
    assert feature.by_role() == {"mean": "Mass (kg)", "std": "mass err (kg)"}
    assert shared_patterns(features) is None


@pytest.mark.parametrize(
    ("mean", "error"),
    [
        ("psfMag_u", "psfMagErr_u"),
        ("MAG_AUTO", "MAGERR_AUTO"),
        ("FLUX_G", "FLUX_IVAR_G"),
        ("psfFlux[0]", "psfFluxIvar[0]"),
        ("gMeanPSFMag", "gMeanPSFMagErr"),
        ("j_m", "j_cmsig"),
        ("w1mpro", "w1sigmpro"),
        ("f4_5", "df4_5"),
        ("B25064_001E", "B25064_001M"),
        ("DP03_0009PE", "DP03_0009PM"),
        ("EP_POV150", "MP_POV150"),
        ("lead (mg/L)", "lead sd (ug/L)"),
        ("SiO2 (%)", "SiO2 err (%)"),
    ],
)
def test_the_namings_of_archives(mean, error):
    [feature] = recognise([error, "z", mean])
    assert list(feature.by_role().values()) == [mean, error]


def test_ordinary_names_are_not_taken_for_errors():
    assert recognise(["dose", "glucose", "vitamin", "x_1", "x_2", "rat", "rate", "pmax"]) == []
    assert recognise(["BP-RP", "E(BP-RP)", "J-K", "E_J-K", "logE", "logM"]) == []

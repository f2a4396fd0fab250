"""Public tables as their archives export them, read through config alone."""

import pytest
from numpy.testing import assert_allclose

from hedgerow import DataSource, InputError
from hedgerow.config.reading import parse_value
from hedgerow.plugin.validation import Context, build


@pytest.fixture
def load(real_data, rng):
    def load(options):
        spec = parse_value(f"{{name: table, {options}}}")
        return build(DataSource, spec, Context(real_data)).load(rng)

    return load


@pytest.mark.parametrize(
    ("options", "shape", "classes"),
    [
        (
            "path: kepler_koi.csv, label: koi_disposition, group: kepid, exact: koi_teq,"
            " columns: {plus: '{}_err1', minus: '{}_err2'}, absolute_error: 0, missing: keep",
            (9564, 11),
            3,
        ),
        (
            "path: parkinson_replicates.csv, label: Status, replicates: ID, exclude: Recording",
            (80, 45),
            2,
        ),
        (
            "path: china_temperatures.csv, label: GeoReg,"
            " columns: {lower: 'LB_{}', upper: 'UB_{}'}",
            (899, 4),
            6,
        ),
        (
            "path: gse2187.csv.gz, label: label, replicates: treatment, group: compound",
            (181, 2650),
            4,
        ),
        (
            "path: sdss_quasars.csv.gz, label: z, threshold: 2.2, columns: {std: 'sig_{}'},"
            " flags: 0, missing: drop",
            (77429 - 137, 5),
            2,
        ),
        ("path: pima.csv, label: diabetes, missing: keep", (768, 8), 2),
    ],
    ids=["kepler", "parkinson", "china", "gse2187", "sdss", "pima"],
)
def test_a_public_table_has_its_published_size(load, options, shape, classes):
    dataset = load(options)
    assert (dataset.data.shape, len(dataset.encoded()[0])) == (shape, classes)


def test_the_headerless_wdbc_file_agrees_with_the_built_in_data(load, wdbc):
    names = [f"f{j}{suffix}" for suffix in ("", "_se", "_worst") for j in range(10)]
    header = ["id", "diagnosis", *names]
    data = load(
        f"path: wdbc.data, label: diagnosis, header: {header}, columns: {{std: '{{}}_se'}}"
    ).data
    assert_allclose([data.mean, data.std], [wdbc[0].mean, wdbc[0].std])


def test_pimas_missing_cells_are_counted(load):
    with pytest.raises(InputError, match="652 missing cells"):
        load("path: pima.csv, label: diabetes")


def test_the_inverted_interval_of_the_fungi_is_located(load):
    with pytest.raises(InputError, match=r"line 19, column 'WIDHT.OF.THE.STIPE.1': '5' is above"):
        load("path: fungi.txt, label: category, columns: {lower: '{}.1', upper: '{}.2'}")

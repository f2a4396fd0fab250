import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import DataWarning, InputError

astropy = pytest.importorskip("astropy.table")
STD = {"columns": {"std": "e_{}"}, "missing": "keep", "id": "id"}


@pytest.fixture
def stars():
    table = astropy.Table({"id": [2**62 + 1, 2**62 + 2, 5], "y": ["qso", "star", "qso"]})
    table["u"] = astropy.MaskedColumn([1.5, -99, 3.25], mask=[0, 1, 0], unit="mag")
    table["e_u"] = astropy.Column([0.5, 0.5, 0.25], unit="mag")
    return table


@pytest.mark.parametrize(
    ("name", "written_as", "options"),
    [
        ("t.fits", "fits", {}),
        ("t.FITS.gz", "fits", {}),
        ("t.vot", "votable", {}),
        ("t.ecsv", "ascii.ecsv", {}),
        ("t.tbl", "ascii.ipac", {}),
        ("t.mrt", "ascii.mrt", {}),
        ("t.txt", "ascii.mrt", {"format": "mrt"}),
    ],
)
def test_each_format_keeps_values_masks_and_ids(read, tmp_path, stars, name, written_as, options):
    stars.write(tmp_path / name, format=written_as)
    dataset = read(None, name, **STD, **options)
    assert_array_equal(dataset.data.mean.ravel(), [1.5, np.nan, 3.25])
    assert dataset.data.std.ravel().tolist() == [0.5, 0, 0.25]
    assert dataset.labels.tolist() == ["qso", "star", "qso"]
    assert dataset.ids.tolist() == [str(2**62 + 1), str(2**62 + 2), "5"]


def test_a_file_with_several_tables_asks_which(read, tmp_path, stars):
    from astropy.io import fits

    units = [fits.BinTableHDU(stars[rows], name=n) for n, rows in [("A", [0, 1]), ("B", [1, 2])]]
    fits.HDUList([fits.PrimaryHDU(), *units]).writeto(tmp_path / "t.fits")
    with pytest.raises(InputError, match="Set `sheet` to one of: A, B"):
        read(None, "t.fits", **STD)
    for sheet in ("b", 2):
        assert read(None, "t.fits", **STD, sheet=sheet).data.mean[1] == 3.25


def test_a_column_of_vectors_is_a_column_for_each_element(read, tmp_path, stars):
    stars["e_u"] = [[-1.0, 3.0]] * 3
    stars.write(tmp_path / "t.fits")
    columns = {"minus": "e_{}[0]", "plus": "e_{}[1]"}
    assert read(None, "t.fits", **STD | {"columns": columns}).data.std[0] == 2


@pytest.mark.parametrize("name", ["t.ecsv", "t.parquet"])
@pytest.mark.parametrize(("sigmas", "expected"), [(None, 5e-4), (2, 2.5e-4), ({"u": 1000}, 5e-4)])
def test_an_error_in_another_unit_is_converted_once(read, tmp_path, stars, name, sigmas, expected):
    stars["e_u"].unit = "mmag"
    stars.write(tmp_path / name)
    data = read(None, name, **STD, sigmas=sigmas).data
    assert_allclose(data.std[0], expected)
    assert np.isnan(data.mean[1, 0])


def test_a_logarithm_has_its_error_in_dex_and_no_other_unit(read, tmp_path, stars):
    stars["u"].unit, stars["e_u"].unit = "dex(cm / s2)", "dex"
    stars.write(tmp_path / "t.ecsv")
    assert read(None, "t.ecsv", **STD).data.std[0] == 0.5
    stars["e_u"].unit = "kg"
    stars.write(tmp_path / "t.ecsv", overwrite=True)
    with pytest.warns(DataWarning, match="in kg, which cannot be converted"):
        read(None, "t.ecsv", **STD)


@pytest.mark.parametrize(
    ("kind", "stored", "cards", "expected"),
    [
        ("I", [-1, 10, 4], {"TNULL1": -1, "TSCAL1": 0.5, "TZERO1": -3}, [np.nan, 2, -1]),
        ("I", [32767, -32768, 0], {"TNULL1": 32767, "TZERO1": 32768}, [np.nan, 0, 32768]),
        ("I4", [-99, 0, 7], {"TNULL1": "-99"}, [np.nan, 0, 7]),
        ("F6.1", [-99, 0, 7], {"TNULL1": "-99.0"}, [np.nan, 0, 7]),
    ],
)
def test_a_fits_null_is_the_stored_cell_before_scaling(
    read, tmp_path, kind, stored, cards, expected
):
    from astropy.io import fits

    unit, text = (fits.BinTableHDU, "1A") if kind == "I" else (fits.TableHDU, "A1")
    columns = [fits.Column("u", kind, array=stored), fits.Column("y", text, array=list("aab"))]
    unit.from_columns(columns).writeto(tmp_path / "t.fits")
    for card, value in cards.items():
        fits.setval(tmp_path / "t.fits", card, value=value, ext=1)
    assert_array_equal(read(None, "t.fits", missing="keep").data.mean.ravel(), expected)


@pytest.mark.parametrize("name", ["t.fits", "t.vot", "t.ecsv", "t.mrt", "t.ipac"])
def test_a_damaged_file_is_refused(read, name):
    with pytest.raises(InputError, match=f"Cannot read .*{name} as"):
        read("a,y\n1,u\n", name)


def test_delimited_text_may_be_named_tbl(read):
    assert read("a|y\n1|u\n2|v\n", "t.tbl").data.mean.tolist() == [[1], [2]]


def test_without_astropy_the_message_gives_the_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "astropy.table", None)
    with pytest.raises(InputError, match="pip install astropy"):
        read("", "t.fits")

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


def test_an_error_in_another_unit_is_named_with_its_cure(read, tmp_path, stars):
    stars["e_u"].unit = "mmag"
    stars.write(tmp_path / "t.ecsv")
    with pytest.warns(DataWarning, match='in mag and its error .* in mmag.*"u": 1000'):
        read(None, "t.ecsv", **STD)
    assert_allclose(read(None, "t.ecsv", **STD, sigmas={"u": 1000}).data.std[0], 0.0005)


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

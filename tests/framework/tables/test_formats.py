"""A file as people save it gives the clean file's result, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlwt

from hedgerow import InputError
from hedgerow.tables.cells import delimited, text

CLEAN = "mass,mass_err,y\n1.5,0.25,été\n-2,0.5,hiver\n1300.125,1,été\n"
STD = {"columns": {"std": "{}_err"}}
FRAME = pd.read_csv(io.StringIO(CLEAN))


def assert_clean(dataset):
    assert dataset.data.mean.tolist() == [[1.5], [-2], [1300.125]]
    assert dataset.data.std.tolist() == [[0.25], [0.5], [1]]
    assert dataset.labels.tolist() == ["été", "hiver", "été"]


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, CLEAN)
    return buffer.getvalue()


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Masses and y in 2024,,\n\n" + CLEAN,
    "title that is the label": "y\n" + CLEAN,
    "comments": "# y is the season\n" + CLEAN + "# end\n",
    "header as NumPy's comment": "# " + CLEAN.replace(",", " "),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "rows of empty cells": CLEAN.replace("\n", "\n , ,\n"),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",été", ', "été"'),
    "header in words": CLEAN.replace("mass,mass_err,y", "MASS,Mass Err,Y"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 1),
    "row of totals": CLEAN.replace("\n", "\n,").replace("mass,", "n,mass,")[:-1]
    + "Total:,1299.625,1.75,\nSD,751,0.4,\n",
    "index from pandas": FRAME.to_csv(),
    "row names from R": '"mass" "mass_err" "y"\n' + FRAME.to_csv(sep=" ", header=False, quoting=1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_gives_the_clean_result(read, spelling):
    assert_clean(read(SPELLINGS[spelling], **STD))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.csv.gz", gzip.compress(CLEAN.encode()), {}),
        ("t.csv.bz2", bz2.compress(CLEAN.encode()), {}),
        ("t.CSV.XZ", lzma.compress(CLEAN.encode()), {}),
        ("t.zip", zipped("t.csv"), {}),
        ("t.parquet", FRAME.astype({"y": "category"}).to_parquet(), {}),
        ("t.csv", CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
        ("t.txt", CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        ("t.txt", CLEAN.replace(",", ":"), {"delimiter": ":"}),
        ("t.data", CLEAN.split("\n", 1)[1], {"header": ["mass", "mass_err", "y"]}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_other_files_give_the_clean_result(read, name, content, options):
    assert_clean(read(content, name, **STD, **options))


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["seasons"]}).to_excel(book, sheet_name="notes")
        FRAME.to_excel(book, sheet_name="data", startrow=2, startcol=1, index=False)
    assert_clean(read(None, "t.xlsx", **STD))


def test_two_sheets_with_the_table_need_a_choice(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME.assign(mass=[1, "heavy", 3]).to_excel(book, sheet_name="old", index=False)
        FRAME.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(InputError, match="Set `sheet` to one of: old, new"):
        read(None, "t.xlsx", **STD)
    with pytest.raises(InputError, match="sheet 'old', row 3, column 'mass': 'heavy'"):
        read(None, "t.xlsx", **STD, sheet="old")
    assert_clean(read(None, "t.xlsx", **STD, sheet="new"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows of data"),
        ("x,kind\n1,a\n", "no column 'y'. Choose from: x, kind"),
        ("1,2,y\n3,4,n\n5,6,y\n", "list its 3 columns' names under `header`"),
        ("x:y\n1:a\n", "set `delimiter`"),
        ("x,x,y\n1,2,a\n", "columns 1 and 2 share the name 'x'"),
        ("x,y\n1,a\n\n2,5,b\n", "line 4 has 3 cells, but the header has 2"),
        ("x,z,y\n1,2,a\n2,b\n", "line 3 has 2 cells, but the header has 3"),
        ('x,y\n1,a\n2,"b\n3,a\n', "line 3: Cannot split it into cells"),
        ('x,y\n1,"a\nb"\n2 kg,b\n', "line 4, column 'x': '2 kg' is not a number"),
        ('x,y\n1,a\n"1,234",b\n', "line 3, column 'x': '1,234' .* thousands separators"),
        ("x;y\n1.234;a\n12;b\n", "line 2, column 'x': '1.234' may have decimals or thousands"),
        ("x;y\n0,5;a\n1.234;b\n", "line 3, column 'x': '1.234' .* decimal mark ','"),
        ("x,y\n1,a\n2 ± 1,b\n", "have a value, but no error bar"),
        ("x,y\n1,a\n-inf,b\n", "1 missing cell .x 1.*line 3"),
        ("x,y\n1,a\n2,é\n".encode("cp1252"), "line 3: This is not utf-8 text.*`encoding`"),
        ("x,y\n1,a\n".encode("utf-16"), "`encoding`"),
    ],
)
def test_an_ambiguous_or_broken_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.csv", None, "no such file"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-9], "Cannot read"),
        ("t.zip", zipped("a.csv", "b.csv"), "holds 2 files"),
        ("t.xlsx", CLEAN, "as a workbook"),
        ("t.parquet", CLEAN, "as Parquet"),
        ("t.parquet", FRAME.assign(mass=pd.Timestamp(0)).to_parquet(), "row 1, column 'mass'"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize(("decimal", "cell"), [(".", "1.234"), (",", "1,234")])
def test_the_decimal_option_settles_a_doubt(read, decimal, cell):
    assert read(f"x;y\n{cell};a\n2;b\n", decimal=decimal).data.mean[0, 0] == 1.234


def test_columns_may_be_named_by_numbers(read):
    assert read("400,410.5,y\n1,2,a\n3,4,b\n").data.feature_names == ("400", "410.5")


def test_rows_and_lines_are_counted_across_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 1)
    plain = [f"{i}.5,plain,{'ab'[i % 2]}\n" for i in range(3000)]
    broken = [f'{i}.5,"two\nlines",b\n' for i in range(3000, 6000)]
    content = "".join(["x,note,y\n", *plain, *broken, *plain])
    expected = np.r_[0:6000, 0:3000] + 0.5
    assert (read(content, features="x").data.mean[:, 0] == expected).all()
    with pytest.raises(InputError, match="line 12002, column 'x'"):
        read(content + "oops,plain,a\n", features="x")


def test_a_line_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE", 100)
    with pytest.raises(InputError, match="limit of 100 characters"):
        read("x" * 300_000)


def test_a_row_that_may_be_commented_out_is_refused_unless_all_rows_start_so(read):
    assert len(read("n,x,y\n#1,0.5,a\n#2,0.7,b\n", id="n").data) == 2
    assert len(read("n,x,y\np,0.5,a\n# a remark,,\nq,0.7,b\n", id="n").data) == 2
    with pytest.raises(InputError, match="line 3 starts with '#'"):
        read("n,x,y\np,0.5,a\n#q,0.7,b\nr,0.9,b\n", id="n")


def test_a_total_that_recurs_is_a_value(read):
    assert len(read("part,x,y\nTotal,1,a\nDissolved,2,b\nTotal,3,b\n", exclude="part").data) == 3
    dataset = read("n,x,y\np,1,a\nq,2,b\nMean,1.5,b\n", id="n")
    assert (dataset.ids.tolist(), "'Mean'" in dataset.notes[0]) == (["p", "q"], True)


def test_a_workbooks_percentages_are_read_as_they_are_shown(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame = pd.DataFrame({"a": [20, 40], "e": [0.05, 5], "b": [0.5, 0.25], "y": ["u", "v"]})
        frame.to_excel(book, index=False, startrow=1)
        for cell in ("B3", "C3", "C4"):
            book.sheets["Sheet1"][cell].number_format = "0.0%"
        book.sheets["Sheet1"]["B4"].number_format = '0"%"'
    options = {"features": [{"name": "a", "percent": "e"}], "exact": "b"}
    for dataset in (
        read(None, "t.xlsx", **options),
        read("a,e,b,y\n20,5%,50%,u\n40,5%,25 %,v\n", **options),
    ):
        assert dataset.data.mean.tolist() == [[20, 0.5], [40, 0.25]]
        assert dataset.data.std.tolist() == [[1, 0], [2, 0]]


@pytest.mark.parametrize("name", ["t.xls", "t.xlsx"])
def test_a_percentage_far_down_an_old_or_new_workbook_is_seen(read, tmp_path, name):
    rows = [["a", "e", "y"], *([20, 1, label] for label in "uv" * 150), [20, 0.1, "u"]]
    if name == "t.xls":
        sheet = (book := xlwt.Workbook()).add_sheet("data")
        plain, percent = xlwt.easyxf(), xlwt.easyxf(num_format_str="0%")
        for number, row in enumerate(rows):
            for place, value in enumerate(row):
                sheet.write(number, place, value, percent if value == 0.1 else plain)
        book.save(tmp_path / name)
    else:
        with pd.ExcelWriter(tmp_path / name) as book:
            pd.DataFrame(rows).to_excel(book, index=False, header=False)
            book.sheets["Sheet1"]["B302"].number_format = "0%"
    std = read(None, name, features=[{"name": "a", "percent": "e"}]).data.std
    assert std[-2:, 0] == pytest.approx([0.2, 2])

import pytest

from hedgerow import InputError
from hedgerow.tables import read_blocks

ROWS = "p,u,1,0.1,2,0.2\nq,v,3,0.3,4,0.4\n"
FLAT = "s,y,a mean,a sd,b mean,b sd\n"


@pytest.mark.parametrize("delimiter", ",\t;")
@pytest.mark.parametrize(
    "header",
    [
        ",,a,a,b,b\n,,mean,sd,mean,sd\ns,y,,,,\n",
        "s,y,a,,b,\n,,mean,sd,mean,sd\n",
        "A title\n\n,,A,,B,\nS,Y,Mean,SD,Mean,SD\n\n",
        "s,y,a,a,b,b\ns,y,mean,sd,mean,sd\n",
        f"#Column,y,(a4)\n\n{FLAT} , ,mas,mas,mag,mag\n--,----,---,---,---,---\n",
        f"{FLAT},,mas,mas,10-3 Jy,\n",
        f"{FLAT}name,class,[mas],[mas],(mag),(mag)\n",
    ],
    ids=["pandas", "label above", "label below", "merged", "vizier", "units", "brackets"],
)
def test_a_header_of_several_rows(read, tmp_path, header, delimiter):
    text = (header + ROWS).replace(",", delimiter)
    dataset = read(text, id="s", columns={"mean": "{}_mean", "std": "{}_sd"})
    [new] = read_blocks(tmp_path / "table.csv", dataset.layout, {}, lambda data: False)
    for data, ids in [(dataset.data, dataset.ids), new[:2]]:
        assert data.mean.tolist() == [[1, 2], [3, 4]]
        assert data.std.tolist() == [[0.1, 0.2], [0.3, 0.4]]
        assert list(ids) == ["p", "q"]


def test_a_first_row_of_words_is_not_taken_for_units(read):
    with pytest.raises(InputError, match="line 2, column 'a': 'low' is not a number"):
        read("a,y\nlow,u\n2,v\n")


def test_a_title_does_not_rename_the_columns_of_a_header_with_twins(read):
    dataset = read("Exported,by me,,\na,note,note,y\n1,,,u\n2,,,v\n", features=["a"])
    assert dataset.data.mean.tolist() == [[1], [2]]

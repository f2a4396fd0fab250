import numpy as np
import pandas as pd
import pytest

from hedgerow import DataWarning, InputError
from hedgerow.tables import read_blocks, read_records
from hedgerow.tables.cells import columnar


@pytest.fixture
def blocks(read, tmp_path, monkeypatch):
    """Reads a column in blocks of four rows."""
    monkeypatch.setattr(columnar, "BATCH_ROWS", 2)
    layout = read("a,y\n" + "".join(f"{i / 3},{i % 2}\n" for i in range(30))).layout

    def blocks(values, **settings):
        pd.DataFrame({"a": values}).to_parquet(tmp_path / "new.parquet")
        return read_blocks(tmp_path / "new.parquet", layout, settings, lambda data: False, cells=4)

    return blocks


def test_blocks_cover_the_rows_in_order(blocks):
    parts = [block.data.mean.ravel().tolist() for block in blocks(range(10))]
    assert parts == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]


def test_dropped_rows_are_counted_over_the_file_and_no_block_is_empty(blocks):
    first, last = blocks([1, np.nan, 3, 4, *[np.nan] * 4, 5, 6, 7, 8, np.nan], missing="drop")
    assert (first.ids.tolist(), last.ids.tolist()) == ([1, 3, 4], [9, 10, 11, 12])
    assert (first.positions.tolist(), last.positions[0]) == ([0, 2, 3], 8)
    assert first.notes + last.notes == ["Left out 6 of 13 rows, for 6 missing cells (a 6)."]


def test_a_missing_cell_in_a_later_block_is_placed(blocks):
    with pytest.raises(InputError, match=r"in rows 5 to 6, has 1 missing cell.*first is at row 6"):
        list(blocks([1, 2, 3, 4, 5, np.nan]))


def test_sentinels_are_counted_over_the_file_and_can_be_flagged(blocks):
    values = [-999, 2, 3, 4, 5, -999]
    with pytest.warns(DataWarning, match="2 cells of 'a' are exactly -999.*--set 'flags="):
        list(blocks(values))
    assert (
        sum(len(block.data) for block in blocks(values, flags={"a": [-999]}, missing="drop")) == 4
    )


def test_a_limit_in_one_batch_leaves_the_others_measured(blocks):
    [block] = blocks(["1", "2", "3", "<4"])
    assert block.data.limits.ravel().tolist() == [0, 0, 0, -1]


def test_the_records_of_chosen_examples_read_back_as_those_examples(read, tmp_path):
    layout = read("s,a,y\np,1,u\nq,0.5,v\np,3,u\nq,7,v\n", replicates="s").layout
    records = read_records(tmp_path / "table.csv", layout, {}, [1])
    assert (records.index.tolist(), records["a"].tolist()) == ([1, 1], ["0.5", "7"])
    [block] = read_blocks(records, layout, {}, lambda data: False, carry=["Y"])
    assert (block.data.mean.tolist(), block.carried["Y"].tolist()) == ([[3.75]], ["v"])

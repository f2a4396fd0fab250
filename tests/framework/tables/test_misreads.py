"""Tables that would be read to the end and give a wrong answer."""

import numpy as np
import pandas as pd
import pytest

from hedgerow import DataWarning, InputError, UncertainData

pytestmark = pytest.mark.filterwarnings("error::hedgerow.DataWarning")
COUNT = 120


@pytest.fixture
def table(read, rng):
    """Reads these columns, with two classes in turn unless `y` is among them."""

    def table(columns, /, **options):
        frame = pd.DataFrame({"y": np.arange(COUNT) % 2} | columns)
        return read(frame.to_csv(index=False), **options)

    return table


def planted(values, *cells):
    return np.concatenate([cells, values[len(cells) :]])


@pytest.mark.parametrize(
    ("usual", "cells", "flags"),
    [
        (lambda rng: rng.normal(20, 1, COUNT), [99] * 4, "99"),
        (lambda rng: rng.normal(20, 1, COUNT), [-9999], "-9999"),
        (lambda rng: rng.normal(20, 1, COUNT), [99.99, 99.99, 999, -99], "-99, 999, 99.99"),
        (lambda rng: rng.normal(20, 1, COUNT), [12345.6] * 3, "12345.6"),
        (lambda rng: rng.normal(20, 1, COUNT), [0, 0, 0], "0"),
        (lambda rng: rng.normal(20, 1, COUNT), [-9] * 90, "-9"),
        (lambda rng: rng.lognormal(3, 3, COUNT), [-999] * 2, "-999"),
        (lambda rng: rng.integers(1, 6, COUNT), [99] * 5, "99"),
    ],
)
def test_a_sentinel_is_named_and_its_flags_end_the_warning(table, rng, usual, cells, flags):
    columns = {"u": planted(usual(rng), *cells)}
    with pytest.warns(DataWarning, match=rf'flags: {{"u": \[{flags}\]}}'):
        table(columns)
    assert table(columns, flags=cells, missing="keep").data.n_missing == len(cells)


def test_a_sentinel_among_the_errors_is_given_as_the_file_has_it(table, rng):
    columns = {"u": rng.normal(size=COUNT), "u_v": planted(rng.uniform(0, 0.1, COUNT), 9.99, 9.99)}
    with pytest.warns(DataWarning, match=r"2 cells of 'u_v' are exactly 9.99.*\"u\": \[9.99\]"):
        table(columns, columns={"variance": "{}_v"})


def test_real_piles_and_heavy_tails_raise_no_alarm(rng):
    shape = (300, 40)
    columns = [
        rng.normal(100, 5, shape) * (rng.random(shape) < 0.7),
        rng.lognormal(0, 3, shape),
        rng.standard_cauchy(shape),
        np.ceil(rng.pareto(1, shape)),
        rng.normal(size=shape).clip(-1, 1),
        rng.choice([0, 1, 10, 1000], shape),
        np.repeat(rng.lognormal(0, 2, (100, 40)), 3, axis=0),
    ]
    frame = pd.DataFrame(np.hstack(columns)).add_prefix("x")
    assert UncertainData.from_frame(frame).shape == frame.shape


def test_new_rows_are_judged_by_the_training_table(table, rng):
    layout = table({"u": rng.normal(20, 1, COUNT)}).layout
    layout.examples(pd.DataFrame({"u": [26.3, 14.0]}))
    with pytest.warns(DataWarning, match="1 cell of 'u' is exactly -9999"):
        layout.examples(pd.DataFrame({"u": [20.6, -9999]}))


@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize("uneven", [False, True])
def test_a_column_that_numbers_the_subjects_is_refused(table, rng, by_class, uneven):
    mouse = np.sort(rng.integers(0, 40, COUNT)) if uneven else np.arange(COUNT) // 3
    labels = np.arange(40) // 20 if by_class else rng.integers(0, 2, 40)
    noise = rng.normal(size=40)[mouse] + rng.normal(0, 0.1, COUNT)
    columns = {"tag": 101 + mouse, "a": noise, "y": labels[mouse]}
    with pytest.raises(InputError, match="'tag' seems to number the subjects"):
        table(columns)
    assert table(columns, group="tag").data.feature_names == ("a",)


def test_a_whole_number_that_decides_the_label_is_a_feature(table, rng):
    age = np.sort(rng.integers(20, 60, COUNT))
    columns = {"age": age, "a": age + rng.normal(size=COUNT), "y": (age > 40).astype(int)}
    assert table(columns).data.feature_names == ("age", "a")


@pytest.mark.parametrize("pattern", ["{}Err", "ivar_{}", "{}_wobble"])
def test_a_feature_that_looks_like_an_error_is_named(table, rng, pattern):
    columns = {name: rng.normal(size=COUNT) for name in "ug"}
    columns |= {pattern.format(name): rng.uniform(0, 0.1, COUNT) for name in "ug"}
    with pytest.warns(DataWarning, match=f"'{pattern.format('u')}' looks like the error of 'u'"):
        table(columns)
    table(columns, features=list(columns))


@pytest.mark.parametrize(("other", "message"), [("E_m", "two sides"), ("l_m", "may mark limits")])
def test_a_column_that_changes_what_a_feature_means_is_named(table, other, message):
    with pytest.warns(DataWarning, match=message):
        table({"m": 1, "e_m": 1, other: 1}, columns={"std": "e_{}"})


@pytest.mark.parametrize(
    ("ids", "name"),
    [
        (np.array([2.0**62, 5]), "t.parquet"),
        (np.array([2.0**24, 5], dtype=np.float32), "t.parquet"),
        (np.array([2.0**62, 5]), "t.csv"),
        (np.array([2.0**53, 5]), "t.csv"),
        (np.array([2.0**53, 5]), "t.xlsx"),
    ],
)
def test_ids_that_lost_digits_are_refused(read, tmp_path, ids, name):
    frame = pd.DataFrame({"star": ids, "a": [1, 2], "y": ["u", "v"]})
    write = {"csv": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}
    write[name[2:]](tmp_path / name, index=False)
    with pytest.raises(InputError, match=r"column 'star'.*may have merged"):
        read(None, name, replicates="star")


def test_merged_cells_cover_their_rows(read, tmp_path):
    frame = pd.DataFrame({"s": list("ppqq"), "y": list("uuvv"), "n": range(4), "a": [1, 3, 5, 9]})
    frame.set_index(["s", "y", "n"]).to_excel(tmp_path / "t.xlsx", merge_cells=True)
    dataset = read(None, "t.xlsx", replicates="s", exclude=["n"])
    assert dataset.data.mean.tolist() == [[2], [7]]

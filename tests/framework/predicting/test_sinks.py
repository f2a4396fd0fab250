import io

import numpy as np
import pandas as pd

from hedgerow.predicting.sinks import CSVSink


def test_csv_is_as_pandas_writes_it_and_every_number_survives(rng):
    frame = pd.DataFrame(
        {
            "text, quoted": ["a,b", 'say "no"', "two\nlines", "é", None],
            "whole": [1.0, -0.0, 250.0, np.nan, np.inf],
            "count": range(5),
            "holds": [True, None, False, True, True],
            "blank": None,
        }
    )
    numbers = pd.DataFrame({"x": rng.normal(size=999) * 10.0 ** rng.integers(-30, 30, 999), "y": 1})
    written = [io.BytesIO(), io.BytesIO()]
    for file, table in zip(written, [frame, numbers], strict=True):
        sink = CSVSink(file, verbatim=False)
        sink.write(table[:2])
        sink.write(table[2:])

    assert written[0].getvalue().decode() == frame.to_csv(index=False, lineterminator="\n")
    assert pd.read_csv(io.BytesIO(written[1].getvalue()), converters={"x": float}).equals(numbers)

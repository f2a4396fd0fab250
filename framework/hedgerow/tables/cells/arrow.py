"""Arrow's columns as NumPy's arrays."""

import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints


def coded(texts: Any) -> tuple[Ints, NDArray[np.object_]]:
    """Each cell's index among the different texts, and those."""
    coded = pc.dictionary_encode(getattr(texts, "combine_chunks", lambda: texts)())
    written = coded.dictionary.to_numpy(zero_copy_only=False)
    if not pc.all(pc.string_is_ascii(coded.dictionary)).as_py():
        # Not Arrow's `utf8_normalize`, which in older versions decomposes when asked to compose.
        written = np.array([unicodedata.normalize("NFC", text) for text in written], dtype=object)
    return coded.indices.to_numpy(), written


def floats(array: Any) -> Floats:
    return np.asarray(pc.cast(array, pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def bools(array: Any) -> Bools:
    return np.asarray(array.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)


def without(texts: Any, words: Collection[str]) -> Any:
    return pc.if_else(pc.is_in(texts, pa.array(words)), None, texts)


def is_text(array: Any) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def matches(texts: Any, pattern: str) -> Bools:
    return bools(pc.match_substring_regex(texts, pattern))

"""Loops over the examples. The solver's arrays have a column for each, so long loops are inmost."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial, reduce
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from hedgerow import Floats

#: Added to a divisor that is zero for an exact example, whose dividend is zero too.
TINY = 1e-100

_CELLS_PER_BLOCK = 1 << 18  # With smaller blocks, the threads mostly wait for the GIL.
_BLOCKS_PER_THREAD = 2
_threads = ContextVar("threads", default=1)


def dots(a: Floats, b: Floats) -> Floats:
    """The dot product of each column of `a` with the same column of `b`."""
    products: Floats = np.einsum("ij,ij->j", a, b)
    return products


def sum_over_blocks(term: Callable[[slice], Floats], shape: tuple[int, ...]) -> Floats:
    """The sum of `term` over blocks of columns, each small enough to stay in cache.

    The blocks and the order of the sum do not depend on the threads, so neither does the result.
    """
    height, count = shape
    width = max(_CELLS_PER_BLOCK // height, 512)  # Narrower matrix products are slow.
    blocks = [slice(start, start + width) for start in range(0, count, width)]
    threads = min(_threads.get(), len(blocks) // _BLOCKS_PER_THREAD)
    if threads < 2:
        return reduce(np.add, map(term, blocks))
    with ThreadPoolExecutor(threads, initializer=partial(np.seterr, **np.geterr())) as pool:
        return reduce(np.add, pool.map(term, blocks))


@contextmanager
def own_threads() -> Iterator[None]:
    """Take as many threads as BLAS is allowed, and leave it one.

    Most of the work is elementwise, which BLAS cannot spread over the cores, but blocks can.
    """
    allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
    if allowed == 1:
        yield
        return
    token = _threads.set(allowed)
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _threads.reset(token)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")

"""The bridge between Arrow strings and Numba kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]
Hashes = NDArray[np.uint64]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compiles a function on first use, and keeps the machine code for later processes.

    Numba notices an edit to the kernel's own file only: after changing a kernel that another file calls, delete the
    `__pycache__` folders.
    """
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def lean(function: _Function) -> _Function:
    """A kernel that makes no array. It counts no references, which in a short loop would cost more than the work."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function))


def inlined(function: _Function) -> _Function:
    """A small step of other kernels, copied into them so that it costs no call."""
    return cast(_Function, numba.njit(inline="always", error_model="numpy")(function))


def utf8(texts: pa.Array | pa.ChunkedArray) -> tuple[Bytes, Offsets]:
    """The bytes of all the texts, and where each starts. Always read-only, so that a kernel compiles once."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
    if texts.type != pa.large_string():
        texts = texts.cast(pa.large_string())
    _, bounds, content = texts.buffers()
    data = np.frombuffer(content or b"", np.uint8)
    offsets = np.frombuffer(bounds, np.int64, len(texts) + 1, texts.offset * 8) if len(texts) else np.zeros(1, np.int64)
    data.flags.writeable = offsets.flags.writeable = False
    return data, offsets


@inlined
def longest(offsets: Offsets) -> int:
    size = 0
    for row in range(len(offsets) - 1):
        size = max(size, offsets[row + 1] - offsets[row])
    return size

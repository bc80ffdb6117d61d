"""Megatron's `.idx` format."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_DTYPES = {"int32": 4, "uint16": 8}


def write_index(path: Path, lengths: NDArray[np.int64], dtype: str) -> None:
    """For sequences of these lengths, back to back, each one a document."""
    with path.open("wb") as file:
        file.write(b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, _DTYPES[dtype], len(lengths), len(lengths) + 1))
        lengths.astype("<i4").tofile(file)
        ((np.cumsum(lengths) - lengths) * np.dtype(dtype).itemsize).astype("<i8").tofile(file)
        np.arange(len(lengths) + 1, dtype="<i8").tofile(file)

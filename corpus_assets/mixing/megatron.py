"""Megatron's `.idx` format."""

import struct
from pathlib import Path

import numpy as np

_DTYPES = {"int32": 4, "uint16": 8}


def write_index(path: Path, *, samples: int, length: int, dtype: str) -> None:
    """Each sample is one sequence and one document."""
    with path.open("wb") as file:
        file.write(b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, _DTYPES[dtype], samples, samples + 1))
        np.full(samples, length, "<i4").tofile(file)
        (np.arange(samples, dtype="<i8") * length * np.dtype(dtype).itemsize).tofile(file)
        np.arange(samples + 1, dtype="<i8").tofile(file)

"""Text as the fitted models read it: lower case, every digit alike, and runs of spaces or punctuation cut short."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning.windows import WINDOWS, window
from corpus_assets.text.buffers import Bytes, Offsets, kernel, utf8
from corpus_assets.text.characters import DIGIT, KANA, NEWLINE, SPACE, class_of, decode, fold

Symbols = NDArray[np.uint32]
"""Code points, with `LETTERLIKE` added to those of letters, Han and kana."""

LETTERLIKE = 1 << 24


def symbols(texts: pa.Array | pa.ChunkedArray, size: int) -> tuple[Symbols, Offsets]:
    """The symbols of about `size` bytes of each text, and where each text's start."""
    data, offsets = utf8(texts)
    stream = np.empty(np.minimum(np.diff(offsets), size + 4 * WINDOWS).sum() + 1, np.uint32)
    ends = np.zeros(len(offsets), np.int64)
    _fill(data, offsets, size, stream, ends)
    return stream[: ends[-1]], ends


@kernel
def _fill(data: Bytes, offsets: Offsets, size: int, stream: Symbols, ends: Offsets) -> None:
    count = 0
    for row in range(len(ends) - 1):
        last = 0x20
        for place in range(WINDOWS):
            at, end = window(data, offsets[row], offsets[row + 1], place, size)
            while at < end:
                code, at = decode(data, at)
                kind = class_of(code)
                symbol = 0x30 if kind == DIGIT else 0x20 if SPACE <= kind <= NEWLINE else max(fold(code) & 0x3FFFF, 1)
                stream[np.uint64(count)] = symbol + LETTERLIKE * (kind <= KANA and kind != DIGIT)
                count += kind <= KANA or symbol != last
                last = symbol
        ends[row + 1] = count

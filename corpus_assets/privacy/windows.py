"""Stretches of many texts as one string in plain spelling, with the way back from each character to its bytes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus_assets.privacy.prefilter import Ranges
from corpus_assets.text.buffers import Bytes, Offsets, kernel
from corpus_assets.text.characters import decode

# No pattern matches across this, and no text holds it once it is spelled plainly.
BREAK = "\0"
_BATCH_BYTES = 1 << 18


def _plain_spelling() -> NDArray[np.uint16]:
    """0 for a character that is left out."""
    table = np.arange(1 << 16, dtype=np.uint16)
    table[0xFF01:0xFF5F] = table[0x21:0x7F]
    table[[0, 0xA0, 0x2009, 0x202F, 0x3000]] = ord(" ")
    table[[0x2010, 0x2011, 0x2012, 0x2013, 0x2014, 0x2212]] = ord("-")
    table[[0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF]] = 0
    return table


_PLAIN = _plain_spelling()


@dataclass(frozen=True)
class Windows:
    text: str
    """The windows, each followed by `BREAK`."""
    _starts: NDArray[np.int64]
    """The first byte of each character; for a `BREAK`, the end of its window."""
    _rows: NDArray[np.int32]

    def place(self, start: int, end: int) -> tuple[int, int, int]:
        """The row and the bytes of some characters."""
        return self._rows.item(start), self._starts.item(start), self._starts.item(end)


def cut_windows(data: Bytes, offsets: Offsets, ranges: Ranges) -> Iterator[Windows]:
    """In batches of a bounded size."""
    batches = np.cumsum(ranges[:, 2] - ranges[:, 1]) // _BATCH_BYTES
    for part in np.split(np.ascontiguousarray(ranges), np.flatnonzero(np.diff(batches)) + 1):
        size = int((part[:, 2] - part[:, 1] + 4).sum())
        codes, starts, rows = np.empty(size, np.uint32), np.empty(size, np.int64), np.empty(size, np.int32)
        count = _spell(data, offsets, part, _PLAIN, codes, starts, rows)
        yield Windows(codes[:count].tobytes().decode("utf-32-le"), starts, rows)


@kernel
def _spell(
    data: Bytes,
    offsets: Offsets,
    ranges: Ranges,
    plain: NDArray[np.uint16],
    codes: NDArray[np.uint32],
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
) -> int:
    count = 0
    for window in range(len(ranges)):
        row, at, end = ranges[window, 0], ranges[window, 1], ranges[window, 2]
        while at < end and data[at] & 0xC0 == 0x80:
            at += 1
        while at < end:
            first = at
            code, at = decode(data, at)
            # `\n` in a string literal or in JSON is a break, and its letter is no part of what follows.
            if code == 0x5C and at < offsets[row + 1]:
                if data[at] == 0x6E or data[at] == 0x72 or data[at] == 0x74:
                    code, at = 0x09 if data[at] == 0x74 else 0x0A, at + 1
                elif data[at] == 0x5C:
                    at += 1
            code = np.int64(plain[code]) if code < 0x10000 else code  # type: ignore[assignment]
            codes[count], starts[count], rows[count] = code, first, row
            count += code != 0
        codes[count], starts[count], rows[count] = 0, at, row
        count += 1
    return count

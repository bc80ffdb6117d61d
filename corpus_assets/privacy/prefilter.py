"""Finds the few places in a text that could hold an identifier, so that Presidio need not read the rest."""

import numpy as np

from corpus_assets.text.buffers import Bytes, Offsets, kernel
from corpus_assets.text.characters import decode, fold

_MARGIN = 80
_FEWEST_DIGITS = 10


@kernel
def find_windows(data: Bytes, offsets: Offsets) -> list[tuple[int, int, int]]:
    """The row and the byte range around each `@` and each long run of digits. Ranges that touch are joined."""
    windows = [(-1, 0, 0)]
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        digits = gap = 0
        while at < end:
            code, at = decode(data, at)
            code = fold(code)
            if 0x30 <= code <= 0x39:
                digits, gap = digits + 1, 0
            else:
                gap += 1
                digits = digits if gap <= 2 and code in (0x20, 0x2D, 0x2E, 0x28, 0x29) else 0
            if code == 0x40 or (digits >= _FEWEST_DIGITS and not gap):
                first, last = max(at - _MARGIN, offsets[row]), min(at + _MARGIN, end)
                while data[first] & 0xC0 == 0x80:
                    first -= 1
                while last < end and data[last] & 0xC0 == 0x80:
                    last += 1
                if windows[-1][0] == row and first <= windows[-1][2]:
                    first = windows.pop()[1]
                windows.append((row, np.int64(first), np.int64(last)))  # type: ignore[arg-type]
    return windows[1:]

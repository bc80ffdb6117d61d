"""Normalising that does no harm: NFC, line ends, and invisible noise. Not NFKC, which would turn `x²` into `x2`."""

import functools
import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.stage.shard import TURN_BREAK
from corpus_assets.text.buffers import Bytes, Offsets, kernel, utf8

# Joiners and direction marks stay: emoji and several scripts need them. So does a C1 code or soft hyphen after a Latin-1 letter,
# which is the mark of mojibake that the quality rules look for.
_NOISE = re.compile(
    r"[\x00-\x08\x0e-\x1d\x1f\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff]"
    r"(?<![\x80-\xff][\x80-\xad])(?:(?<=\x1b)\[[0-9;]*[A-Za-z])?"
)
# Characters that `normalise` never changes, whatever stands beside them. Most texts hold no others.
_SETTLED = np.zeros(1 << 16, np.bool_)
for _first, _last in (
    *((0x9, 0xC), (0x1E, 0x1E), (0x20, 0x7E), (0xA0, 0xAC), (0xAE, 0x2FF), (0x391, 0x482), (0x2010, 0x205F)),
    *((0x2070, 0x20CF), (0x2100, 0x2125), (0x2150, 0x2328), (0x2460, 0x27FF), (0x3000, 0x3029), (0x3041, 0x3096)),
    *((0x30A0, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7A3), (0xFE0F, 0xFE19), (0xFE30, 0xFE6F), (0xFF01, 0xFFFD)),
):
    _SETTLED[_first : _last + 1] = True


def normalise(text: str, *, code: bool = False) -> str:
    """In code, an odd character may be the point of a string, so only line ends change."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if code else unicodedata.normalize("NFC", _NOISE.sub("", text))


def normalised(texts: list[str], *, code: bool, simplify: bool) -> pa.Array:
    """`normalise` for many texts, which skips those that it would leave as they are."""
    if simplify:
        texts = [text if text.isascii() else "\0".join(map(_simplifier().convert, text.split("\0"))) for text in texts]
    array = pa.array(texts, pa.large_string())
    parts, start = [], 0
    for row in np.flatnonzero(_unsettled(*utf8(array), _SETTLED)).tolist():
        if (text := normalise(texts[row], code=code)) != texts[row]:
            parts.append((row, text))
    if len(parts) > 200:  # cheaper to convert them all again than to splice
        changed = dict(parts)
        return pa.array([changed.get(row, text) for row, text in enumerate(texts)], array.type)
    spliced = []
    for row, text in parts:
        spliced += [array[start:row], pa.array([text], array.type)]
        start = row + 1
    return pa.concat_arrays([*spliced, array[start:]]) if parts else array


def without_breaks(text: str) -> str:
    return text.replace(TURN_BREAK, "\n")


@kernel
def _unsettled(data: Bytes, offsets: Offsets, settled: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each text holds a character outside `settled`."""
    found = np.zeros(len(offsets) - 1, np.bool_)
    one, two = np.uint64(1), np.uint64(2)
    for row in range(len(found)):
        at, end = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        while at < end:
            code = np.int64(data[at])
            if code >= 0xF0:
                code = np.int64(0)
            elif code >= 0xE0:
                code = (code & 0x0F) << 12 | (data[at + one] & 0x3F) << 6 | data[at + two] & 0x3F
                at += two
            elif code >= 0x80:
                code = (code & 0x1F) << 6 | data[at + one] & 0x3F
                at += one
            if not settled[np.uint64(code)]:
                found[row] = True
                break
            at += one
    return found


@functools.cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")

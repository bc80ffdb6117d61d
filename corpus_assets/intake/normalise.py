"""Normalising that does no harm: NFC, line ends, and invisible noise. Not NFKC, which would turn `x²` into `x2`."""

import functools
import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.stage.shard import TURN_BREAK
from corpus_assets.text.buffers import Bytes, Offsets, inlined, kernel, utf8

# Joiners and direction marks stay: emoji and several scripts need them. So does a C1 code or a soft hyphen after a
# Latin-1 letter, which is the mark of mojibake that the quality rules look for.
_NOISE = re.compile(
    r"[\x00-\x08\x0e-\x1d\x1f\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff]"
    r"(?<![\x80-\xff][\x80-\xad])(?:(?<=\x1b)\[[0-9;]*[A-Za-z])?"
)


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
    for row in np.flatnonzero(_unsettled(*utf8(array))).tolist():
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
def _unsettled(data: Bytes, offsets: Offsets) -> NDArray[np.bool_]:
    """False for a text whose characters `normalise` never changes."""
    found = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(found)):
        text = data[offsets[row] : offsets[row + 1]]
        last = text[-2:]  # a character that starts here has no third byte
        found[row] = (
            _any_may_change(text, text[1:], text[2:])
            or _any_may_change(last, last[1:], last[1:])
            or _any_may_change(text[-1:], text[-1:], text[-1:])
        )
    return found


@kernel
def _any_may_change(first: Bytes, second: Bytes, third: Bytes) -> bool:
    """A kernel of its own, with no branch, so that it compiles to vector instructions."""
    odd = False
    for at in range(len(third)):
        odd |= _may_change(first[at], second[at], third[at])
    return odd


@inlined
def _may_change(first: Any, second: Any, third: Any) -> Any:
    """By a character's UTF-8: all but printable ASCII, Latin letters, Han, and the common punctuation and symbols."""
    return (
        ((first < 0x20) & (first != 0x09) & (first != 0x0A) & (first != 0x1E))
        | (first == 0x7F)
        | ((first == 0xC2) & ((second < 0xA0) | (second == 0xAD)))
        | ((first >= 0xCC) & (first <= 0xE1))
        | ((first == 0xE2) & (second == 0x80) & (third < 0x90))
        | ((first == 0xE2) & (((second > 0x80) & (second < 0x85)) | (second == 0x8C) | (second > 0xAA)))
        | ((first == 0xE3) & ((second != 0x80) | (third > 0xA9)))
        | ((first >= 0xEA) & ((first != 0xEF) | (second < 0xBC)))
    )


@functools.cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")

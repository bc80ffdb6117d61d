"""Decoding and classing characters inside kernels."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from corpus_assets.text.buffers import Bytes, inlined

# The classes up to KANA make words; from HAN on, each character is a word by itself.
LETTER, DIGIT, HAN, KANA, SPACE, NEWLINE, PUNCTUATION, SYMBOL, CONTROL = range(9)
CLASS_COUNT = 9


def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    by_category = {"L": LETTER, "M": LETTER, "Z": SPACE, "P": PUNCTUATION, "S": SYMBOL, "N": SYMBOL, "C": CONTROL}
    classes = np.full(1 << 16, LETTER, np.uint8)
    folded = np.arange(1 << 16, dtype=np.uint16)
    for code in (*range(0x3400), *range(0xFE00, 0x10000)):
        character = chr(code)
        category = unicodedata.category(character)
        classes[code] = DIGIT if category == "Nd" else by_category[category[0]]
        if category == "Lu":
            folded[code] = ord(character.lower()[0])
    for first, last in ((0x3007, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF)):
        classes[first : last + 1] = HAN
    for first, last in ((0x3041, 0x3096), (0x30A1, 0x30FA), (0x30FC, 0x30FC), (0xFF66, 0xFF9D)):
        classes[first : last + 1] = KANA
    classes[0xD800:0xF900] = CONTROL
    classes[0xFE00:0xFE10] = classes[0x200D] = SYMBOL  # the glue of emoji sequences
    classes[[0x09, 0x0B, 0x0C, 0x0D]] = SPACE
    classes[[0x0A, 0x1E, 0x85, 0x2028, 0x2029]] = NEWLINE  # 0x1E parts the turns of a conversation
    folded[0xFF01:0xFF5F] = folded[0x21:0x7F]
    return classes, folded


_CLASSES, _FOLDED = _tables()


@inlined
def decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point at a position of valid UTF-8, and the position after it."""
    place = np.uint64(at)  # unsigned, so that Numba adds no test for a negative index
    first = np.int64(data[place])
    if first < 0x80:
        return first, at + 1  # type: ignore[return-value]
    second = np.int64(data[place + np.uint64(1)]) & 0x3F
    if first < 0xE0:
        return (first & 0x1F) << 6 | second, at + 2  # type: ignore[return-value]
    third = np.int64(data[place + np.uint64(2)]) & 0x3F
    if first < 0xF0:
        return (first & 0x0F) << 12 | second << 6 | third, at + 3  # type: ignore[return-value]
    return (first & 0x07) << 18 | second << 12 | third << 6 | data[at + 3] & 0x3F, at + 4


@inlined
def class_of(code: int) -> int:
    if code < 0x10000:
        return int(_CLASSES[np.uint64(code)])
    if 0x20000 <= code < 0x40000:
        return HAN
    return LETTER if code < 0x1D000 or 0x1D400 <= code < 0x1D800 else SYMBOL


@inlined
def fold(code: int) -> int:
    """Lower case, and ASCII for a full-width form."""
    return int(_FOLDED[np.uint64(code)]) if code < 0x10000 else code

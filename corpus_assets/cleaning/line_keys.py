"""How lines are compared: by their letters and digits, whatever the case, width, spaces and punctuation."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from corpus_assets.text.buffers import Bytes, Hashes, Offsets, inlined, kernel, lean, utf8
from corpus_assets.text.characters import DIGIT, KANA, SPACE, class_of, decode, fold
from corpus_assets.text.words import EMPTY_HASH, absorb

LONGEST_LINE = 600
"""In bytes. A longer line is a paragraph, and is never boilerplate."""
_LONG_NUMBER = 7
_PLACEHOLDER = re.compile(r"\[(?:PHONE|ID_CARD|BANK_CARD|IP|(EMAIL))\]")


@lean
def line_key(data: Bytes, at: int, end: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """The line's key; the key without its long numbers and e-mail addresses; and the key of what precedes a colon.

    Templates are mined from masked text, so the second is how a footer with a telephone number finds its like.
    """
    exact = loose = label = before_number = before_token = EMPTY_HASH
    digits, address, labelled = 0, False, False
    while at < end:
        code, at = decode(data, at)
        kind, code = class_of(code), fold(code)
        if kind == SPACE or code >= 0x80 or code == 0x3A:
            address = False
        if kind <= KANA:
            exact = absorb(exact, code)
            digits = digits + 1 if kind == DIGIT else 0
            if not address:
                loose = before_number if digits >= _LONG_NUMBER else absorb(loose, code)
        elif code == 0x40:
            loose, address, digits = before_token, True, 0
        elif code == 0x3A and not labelled:
            label, labelled = exact, True
        if digits == 0 or (kind > SPACE and code != 0x2D and code != 0x2E and code != 0x29):
            before_number, digits = loose, 0
        if kind == SPACE or code >= 0x80 or code == 0x3A:
            before_token = loose
    return exact, loose, label


@inlined
def opening(data: Bytes, at: int, end: int) -> np.uint64:
    """A 16-bit hash of a line's first three letters. It rules most lines out before they are read to their end."""
    key, letters = EMPTY_HASH, 0
    while at < end and letters < 3:
        code, at = decode(data, at)
        if class_of(code) <= KANA:
            key, letters = absorb(key, fold(code)), letters + 1
        elif letters and fold(code) == 0x3A:
            break
    return key >> np.uint64(48)


def openings(lines: Sequence[str]) -> Bytes:
    """Marks the `opening` of each line; or every one, if a line opens with something that was masked."""
    marked = np.full(1 << 16, any(_PLACEHOLDER.search(line[:20]) and "[" in line[:8] for line in lines), np.uint8)
    _mark_openings(*utf8(pa.array(lines, pa.large_string())), marked)
    return marked


@kernel
def _mark_openings(data: Bytes, offsets: Offsets, marked: Bytes) -> None:
    for row in range(len(offsets) - 1):
        marked[opening(data, offsets[row], offsets[row + 1])] = 1


def keys_of(lines: Sequence[str] | pa.Array) -> tuple[Hashes, Hashes]:
    """The exact and the loose key of each line."""
    data, offsets = utf8(lines if isinstance(lines, pa.Array) else pa.array(lines, pa.large_string()))
    exact, loose = np.empty((2, len(lines)), np.uint64)
    _all_keys(data, offsets, exact, loose)
    return exact, loose


def masked_keys(lines: Sequence[str]) -> tuple[Hashes, Hashes]:
    """For lines of masked text: the exact keys of those with no placeholder, and the loose keys of the others."""
    masked = np.array([bool(_PLACEHOLDER.search(line)) for line in lines], bool)
    exact, loose = keys_of([_PLACEHOLDER.sub(lambda m: "a@b" if m[1] else "0" * _LONG_NUMBER, line) for line in lines])
    return exact[~masked], loose[masked]


@kernel
def _all_keys(data: Bytes, offsets: Offsets, exact: Hashes, loose: Hashes) -> None:
    for row in range(len(exact)):
        exact[row], loose[row], _ = line_key(data, offsets[row], offsets[row + 1])

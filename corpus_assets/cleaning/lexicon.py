"""Sets of words and phrases that kernels can search, by hash."""

import functools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning.lists import built_in
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, inlined, kernel, utf8
from corpus_assets.text.words import split_words

WordTable = NDArray[np.uint16]
"""A small number for each of a few words. A slot holds 14 bits of the word's hash above the number's 2."""

ONLY_ENGLISH, FUNCTION_WORD = 1, 2


def word_hashes(phrases: Sequence[str] | pa.ChunkedArray) -> list[Hashes]:
    texts = phrases if isinstance(phrases, pa.ChunkedArray) else pa.array(phrases, pa.large_string())
    data, offsets = utf8(texts)
    words, ends = np.empty(len(data) // 2 + len(texts), np.uint64), np.zeros(len(texts), np.int64)
    _split_all(data, offsets, words, ends)
    return np.split(words, ends)[:-1]


@kernel
def _split_all(data: Bytes, offsets: Offsets, words: Hashes, ends: Offsets) -> None:
    count = 0
    for row in range(len(ends)):
        count += split_words(data, offsets[row], offsets[row + 1], words[count:])
        ends[row] = count


@functools.cache
def function_words() -> WordTable:
    table = np.zeros(1 << 16, np.uint16)
    for section, words in reversed(built_in("function_words").items()):
        hashes = np.concatenate(word_hashes(words))
        table[hashes >> 48] = hashes >> 32 & 0xFFFC | (ONLY_ENGLISH if section == "english" else FUNCTION_WORD)
    return table


@inlined
def look_up(table: WordTable, word: np.uint64) -> int:
    """The word's number, or 0."""
    found = np.int64(table[word >> np.uint64(48)]) ^ np.int64(word >> np.uint64(32) & np.uint64(0xFFFC))
    return found if found < 4 else 0  # type: ignore[return-value]


@inlined
def place_of(keys: Hashes, key: np.uint64) -> int:
    """Where a key is among sorted keys, or -1."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < len(keys) and keys[low] == key else -1

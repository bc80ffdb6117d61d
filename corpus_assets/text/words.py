"""The one definition of a word: a Han or kana character, or a run of other letters and digits.

Words are compared by hash, without regard to case or width. Digits are never folded together.
"""

import numpy as np

from corpus_assets.text.buffers import Bytes, Hashes, inlined, lean
from corpus_assets.text.characters import DIGIT, KANA, class_of, decode, fold

EMPTY_HASH = np.uint64(0xCBF29CE484222325)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@inlined
def absorb(state: np.uint64, value: int | np.uint64) -> np.uint64:
    """One step of the hash of a sequence. Its high bits are the well-mixed ones."""
    return ((state << np.uint64(23) | state >> np.uint64(41)) ^ np.uint64(value)) * _ODD


@lean
def split_words(data: Bytes, start: int, end: int, words: Hashes) -> int:
    """Writes the hash of each word of `data[start:end]` into `words`, and returns how many there are.

    `words` needs room for half the bytes and one more, since the place after the last word may be written to.
    """
    count = np.uint64(0)
    state = EMPTY_HASH
    inside = False
    at = start
    while at < end:
        code, at = decode(data, at)
        kind = class_of(code)
        if code < 0x80:  # with no branch on the end of a word, which the processor cannot foresee
            words[count] = state
            count += np.uint64(inside & (kind > DIGIT))
            inside, longer = kind <= DIGIT, absorb(state, fold(code))
            state = longer if inside else EMPTY_HASH
        elif kind <= DIGIT:
            inside, state = True, absorb(state, fold(code))
        else:
            if inside:
                words[count] = state
                count, inside, state = count + np.uint64(1), False, EMPTY_HASH
            if kind <= KANA:
                words[count] = absorb(EMPTY_HASH, code)
                count += np.uint64(1)
    words[count] = state
    return np.int64(count) + inside  # type: ignore[return-value]


@inlined
def ngram(words: Hashes, first: int, size: int) -> np.uint64:
    """The hash of `size` words from `first` on."""
    state = EMPTY_HASH
    for place in range(size):
        state = absorb(state, words[np.uint64(first + place)])
    return state

"""The n-gram table by which evaluation items and protected passages are found inside long documents.

They are matched on units: words, without regard to case, width, spacing or punctuation, but with each digit by itself,
so that `1,000` is `1000` and `3x` is `3 x`. The lone letters A to E, which label options, are left out on both sides.
"""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.dedup.groups import Flags, Numbers
from corpus_assets.store.objects import Output, Store
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, inlined, kernel, utf8
from corpus_assets.text.characters import CONTROL, DIGIT, KANA, LETTER, class_of, decode, fold
from corpus_assets.text.words import EMPTY_HASH, absorb, ngram

Arrays = Mapping[str, NDArray[Any]]
# With this many bits for each n-gram, few of a document's n-grams get past the filter to the search.
_FILTER_BITS = 16


@kernel
def split_units(data: Bytes, start: int, end: int, units: Hashes, starts: Offsets) -> int:
    """Writes each unit's hash (a digit's is its code) and the byte at which it starts, and returns their count."""
    count, state, letters, last, at = 0, EMPTY_HASH, 0, 0, start
    while at <= end:
        code, after = decode(data, at) if at < end else (0x20, at + 1)
        kind = class_of(code)
        if kind == LETTER:
            if not letters:
                starts[np.uint64(count)] = at
            last = fold(code)
            state, letters = absorb(state, last), letters + 1
        elif kind != CONTROL:  # an invisible character does not end a word
            if letters > 1 or (letters and not 0x61 <= last <= 0x65):
                units[np.uint64(count)] = state
                count += 1
            state, letters = EMPTY_HASH, 0
            if kind <= KANA:
                units[np.uint64(count)] = np.uint64(fold(code)) if kind == DIGIT else absorb(EMPTY_HASH, code)
                starts[np.uint64(count)] = at
                count += 1
        at = after
    return count


def units_of(texts: Sequence[str]) -> tuple[Hashes, Offsets]:
    """The units of all the texts, and where each text's begin."""
    return _units(*utf8(pa.array(texts, pa.large_string())))


@kernel
def _units(data: Bytes, offsets: Offsets) -> tuple[Hashes, Offsets]:
    units, starts = np.empty(len(data) + 1, np.uint64), np.empty(len(data) + 1, np.int64)
    bounds = np.zeros(len(offsets), np.int64)
    for row in range(len(offsets) - 1):
        bounds[row + 1] = bounds[row] + split_units(data, offsets[row], offsets[row + 1], units[bounds[row] :], starts)
    return units[: bounds[-1]], bounds


@inlined
def all_digits(units: Hashes, first: int, size: int) -> bool:
    merged = np.uint64(0)
    for place in range(first, first + size):
        merged |= units[np.uint64(place)]
    return bool(merged < np.uint64(1 << 21))


@kernel
def grams_at(units: Hashes, places: Numbers, size: int) -> tuple[Hashes, Flags]:
    """The n-grams that start at these places, and which are all digits, as any table of figures may hold."""
    grams, figures = np.empty(len(places), np.uint64), np.empty(len(places), np.bool_)
    for place in range(len(places)):
        grams[place], figures[place] = ngram(units, places[place], size), all_digits(units, places[place], size)
    return grams, figures


def filter_of(grams: Hashes) -> Bytes:
    """A bit for each range of hashes, set if an n-gram lies in it."""
    size = len(grams) * _FILTER_BITS // 8 + 1
    bits = np.zeros(size, np.uint8)
    places = (grams >> np.uint64(35)) * np.uint64(size * 8) >> np.uint64(29)
    np.bitwise_or.at(bits, places >> np.uint64(3), np.uint8(1) << (places & np.uint64(7)).astype(np.uint8))
    return bits


@inlined
def find(grams: Hashes, bits: Bytes, gram: np.uint64) -> int:
    """The first place of an n-gram among the sorted `grams`, or their count if it is not there."""
    place = (gram >> np.uint64(35)) * np.uint64(len(bits) * 8) >> np.uint64(29)
    if not bits[place >> np.uint64(3)] >> (place & np.uint64(7)) & np.uint64(1):
        return len(grams)
    # Hashes are spread evenly, so a hash says about where it stands.
    guess = int(np.int64((gram >> np.uint64(32)) * np.uint64(len(grams)) >> np.uint64(32)))
    low, high, step = guess, guess, 64
    while low > 0 and grams[low - 1] >= gram:
        low, high, step = max(low - step, 0), low, step * 2
    while high < len(grams) and grams[high] < gram:
        low, high, step = high, min(high + step, len(grams)), step * 2
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if grams[middle] < gram else (low, middle)
    return low if low < len(grams) and grams[low] == gram else len(grams)


def put_arrays(store: Store, arrays: Arrays) -> dict[str, str]:
    files = {}
    for name, array in arrays.items():
        np.save(content := io.BytesIO(), np.ascontiguousarray(array))
        files[f"{name}.npy"] = store.put(content.getbuffer())
    return files


def read_arrays(store: Store, output: Output) -> Arrays:
    """Memory-mapped, so that all workers share one copy."""
    files = {name.removesuffix(".npy"): file for name, file in output.files.items() if name.endswith(".npy")}
    return {name: np.asarray(np.load(store.path(file), mmap_mode="r")) for name, file in files.items()}

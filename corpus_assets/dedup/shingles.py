"""What two documents are compared by: word 5-grams for text, and 5-grams of lexical tokens for code."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.dedup.permutations import SHINGLE
from corpus_assets.stage.shard import TURN_BREAK, Shard
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, lean, utf8
from corpus_assets.text.characters import CONTROL, DIGIT, NEWLINE, SPACE, class_of, decode
from corpus_assets.text.words import EMPTY_HASH, absorb, ngram, split_words

_SHARED_TURNS = ("system", "tools")


def compared_documents(shard: Shard, *columns: str) -> pa.Table:
    """`shard.documents`, with conversations less their system prompts and tool definitions."""
    documents = shard.documents("roles", *columns)
    roles, text = documents["roles"].combine_chunks(), documents["text"].combine_chunks()
    if roles.null_count == len(roles):
        return documents
    turns = pc.split_pattern(pc.if_else(roles.is_valid(), text, None), TURN_BREAK)
    own = pc.invert(pc.is_in(roles.flatten(), pa.array(_SHARED_TURNS)))
    counts = np.bincount(pc.list_parent_indices(turns).filter(own).to_numpy(), minlength=len(text))
    lists = pa.ListArray.from_arrays(np.append(0, counts.cumsum()), turns.flatten().filter(own))
    joined = pc.binary_join(lists, pa.scalar(TURN_BREAK, text.type))
    return documents.set_column(documents.num_columns - 1, "text", pc.if_else(counts > 0, joined, text))


@lean
def split_code(data: Bytes, start: int, end: int, tokens: Hashes) -> int:
    """Writes the hash of each name, number and other visible character, and returns how many there are."""
    count, state, inside, at = 0, EMPTY_HASH, False, start
    while at < end:
        code, at = decode(data, at)
        kind = class_of(code)
        if kind <= DIGIT or code == 0x5F:
            state, inside = absorb(state, code), True
            continue
        if inside:
            tokens[np.uint64(count)] = state
            count, state, inside = count + 1, EMPTY_HASH, False
        if kind != SPACE and kind != NEWLINE and kind != CONTROL:
            tokens[np.uint64(count)] = absorb(EMPTY_HASH, code)
            count += 1
    if inside:
        tokens[count] = state
    return count + inside


@lean
def shingle(words: Hashes, count: int) -> int:
    """Replaces the first `count` words with their shingles, and returns how many: none for under five words."""
    count = max(count - SHINGLE + 1, 0)
    for place in range(count):
        words[place] = ngram(words, place, SHINGLE)
    return count


def shingle_sets(texts: pa.Array | pa.ChunkedArray, code: bool) -> tuple[Hashes, Offsets]:
    """The sorted, distinct shingles of each text, back to back, and where each text's begin."""
    hashes, bounds = _shingles(*utf8(texts), code)
    for start, end in pairwise(bounds.tolist()):
        hashes[start:end].sort()  # NumPy's sort is vectorised, and Numba's is not
    fresh = np.ones(len(hashes) + 1, bool)
    fresh[1:-1] = hashes[1:] != hashes[:-1]
    fresh[bounds] = True
    return hashes[fresh[:-1]], bounds - np.searchsorted(np.flatnonzero(~fresh), bounds)


@kernel
def _shingles(data: Bytes, offsets: Offsets, code: bool) -> tuple[Hashes, Offsets]:
    hashes = np.empty(offsets[-1] - offsets[0] + 1, np.uint64)
    bounds = np.zeros(len(offsets), np.int64)
    for row in range(len(offsets) - 1):
        start, end, own = offsets[row], offsets[row + 1], hashes[bounds[row] :]
        count = split_code(data, start, end, own) if code else split_words(data, start, end, own)
        bounds[row + 1] = bounds[row] + shingle(own, count)
    return hashes[: bounds[-1]], bounds


@kernel
def jaccard(hashes: Hashes, spans: Offsets) -> NDArray[np.float64]:
    """For each row of `spans`, which bounds two sorted sets in `hashes`, their true Jaccard similarity."""
    similarities = np.empty(len(spans))
    for pair in range(len(spans)):
        left, left_end, right, right_end = spans[pair, 0], spans[pair, 1], spans[pair, 2], spans[pair, 3]
        both, shared = left_end - left + right_end - right, 0
        while left < left_end and right < right_end:
            one, other = hashes[np.uint64(left)], hashes[np.uint64(right)]
            shared += one == other
            left += one <= other
            right += other <= one
        similarities[pair] = shared / max(both - shared, 1)
    return similarities

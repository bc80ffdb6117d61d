"""All that dedup stores of a document, so that its text is read again only to verify a candidate."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray

from corpus_assets.dedup.permutations import SIZE, read_permutations
from corpus_assets.dedup.shingles import compared_documents, shingle, split_code
from corpus_assets.dedup.spliced import LENGTH_MASK
from corpus_assets.dedup.stages import SignatureSettings
from corpus_assets.stage.shard import Shard
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, longest, utf8
from corpus_assets.text.words import ngram, split_words

# Shorter lines are many, and recur by chance.
_FEWEST_WORDS = 3


def sign(*, shard: Shard, settings: SignatureSettings) -> pa.Table:
    documents = compared_documents(shard, "timestamp", "date")
    data, offsets = utf8(documents["text"])
    permutations = read_permutations(shard.store, shard.outputs["permutations"])
    minhashes, words, paragraphs, bounds = minhash(data, offsets, permutations, settings.code)
    content = data.data
    exact = b"".join([xxhash.xxh3_128_digest(content[start:end]) for start, end in pairwise(offsets.tolist())])
    delivered = pc.strptime(pa.array(documents["date"][:1].to_pylist() or [""]), "%Y-%m-%d", "us", error_is_null=True)
    return pa.table(
        {
            "doc_id": documents["doc_id"],
            "exact_id": pa.Array.from_buffers(pa.binary(16), len(documents), [None, pa.py_buffer(exact)]),
            "words": words,
            "conversation": documents["roles"].is_valid(),
            "written": documents["timestamp"].cast(delivered.type).fill_null(delivered[0]),
            "paragraph_count": np.diff(bounds),
            "paragraphs": pa.ListArray.from_arrays(bounds, paragraphs),
            "minhash": pa.FixedSizeListArray.from_arrays(minhashes.ravel(), SIZE),
        }
    )


def minhash(
    data: Bytes, offsets: Offsets, permutations: NDArray[np.uint32], code: bool
) -> tuple[NDArray[np.uint32], Offsets, Hashes, Offsets]:
    """Each text's signature and count of words, then its paragraphs and where they begin. Code has no paragraphs.

    A signature is what datasketch's `affine32` scheme gives for the upper halves of the shingle hashes. A paragraph
    is a line: the hash of its words, with their count in the low bits.
    """
    breaks = np.flatnonzero(data[offsets[0] : offsets[0 if code else -1]] == 0x0A) + offsets[0]
    return _minhash(data, offsets, np.append(breaks, offsets[-1]), permutations, code)


@kernel
def _minhash(
    data: Bytes, offsets: Offsets, breaks: Offsets, permutations: NDArray[np.uint32], code: bool
) -> tuple[NDArray[np.uint32], Offsets, Hashes, Offsets]:
    signatures = np.empty((len(offsets) - 1, SIZE), np.uint32)
    counts, bounds = np.empty(len(signatures), np.int64), np.zeros(len(offsets), np.int64)
    hashes, values = np.empty(longest(offsets) + 1, np.uint64), np.empty(longest(offsets) + 4, np.uint32)
    paragraphs, found, line = np.empty(len(breaks) + len(offsets), np.uint64), 0, 0
    times, plus, lowest = permutations[0].copy(), permutations[1].copy(), np.empty(SIZE, np.uint32)
    for row in range(len(signatures)):
        start, end = offsets[row], offsets[row + 1]
        count = split_code(data, start, end, hashes) if code else 0
        while start < end and not code:
            stop = min(breaks[line], end)
            line += stop < end
            size = split_words(data, start, stop, hashes[count:]) if stop > start else 0
            if size >= _FEWEST_WORDS:
                paragraphs[found] = ngram(hashes, count, size) & ~LENGTH_MASK | min(np.uint64(size), LENGTH_MASK)
                found += 1
            start, count = stop + 1, count + size
        counts[row], bounds[row + 1] = count, found
        count = shingle(hashes, count)
        for place in range(count):
            value = np.uint32(hashes[place] >> np.uint64(32))
            value = np.uint32((value ^ value >> np.uint32(16)) * np.uint32(0x85EBCA6B))
            value = np.uint32((value ^ value >> np.uint32(13)) * np.uint32(0xC2B2AE35))
            values[place] = value ^ value >> np.uint32(16)
        values[count] = values[count + 1] = values[count + 2] = values[0]
        for slot in range(len(lowest)):
            lowest[slot] = 0xFFFFFFFF
        for place in range(0, count, 4):  # four at a time, which saves three quarters of the loads and stores
            a, b, c, d = values[place], values[place + 1], values[place + 2], values[place + 3]
            for slot in range(len(lowest)):
                by, more = times[slot], plus[slot]
                least = min(np.uint32(by * a + more), np.uint32(by * b + more))
                lowest[slot] = min(lowest[slot], least, np.uint32(by * c + more), np.uint32(by * d + more))
        for slot in range(len(lowest)):
            signatures[row, slot] = lowest[slot]
    return signatures, counts, paragraphs[:found], bounds

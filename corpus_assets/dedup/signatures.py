"""Content hashes and MinHash signatures over word 5-grams."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from corpus_assets.dedup.permutations import SIZE, read_permutations
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.shard import Shard
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, longest, utf8
from corpus_assets.text.words import ngram, split_words

SHINGLE = 5


def sign(*, shard: Shard, settings: NoSettings) -> pa.Table:
    documents = shard.documents()
    data, offsets = utf8(documents["text"])
    minhashes, shingles = minhash(data, offsets, read_permutations(shard.store, shard.outputs["permutations"]))
    content = data.data
    exact = [xxhash.xxh3_128_digest(content[start:end]) for start, end in pairwise(offsets.tolist())]
    return pa.table(
        {
            "doc_id": documents["doc_id"],
            "exact_id": pa.array(exact, pa.binary(16)),
            "shingles": shingles,
            "minhash": pa.FixedSizeListArray.from_arrays(minhashes.ravel(), SIZE),
        }
    )


@kernel
def shingle(data: Bytes, start: int, end: int, hashes: Hashes) -> int:
    """Writes the hash of each shingle into `hashes`, and returns how many: none for a text of under five words."""
    count = max(split_words(data, start, end, hashes) - SHINGLE + 1, 0)
    for place in range(count):
        hashes[place] = ngram(hashes, place, SHINGLE)
    return count


@kernel
def minhash(data: Bytes, offsets: Offsets, permutations: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], Offsets]:
    """What datasketch's `affine32` scheme gives for the upper halves of the shingle hashes."""
    signatures = np.empty((len(offsets) - 1, SIZE), np.uint32)
    counts = np.empty(len(signatures), np.int64)
    hashes = np.empty(longest(offsets) // 2 + 1, np.uint64)
    times, plus, lowest = permutations[0].copy(), permutations[1].copy(), np.empty(SIZE, np.uint32)
    for row in range(len(signatures)):
        counts[row] = shingle(data, offsets[row], offsets[row + 1], hashes)
        lowest[:] = 0xFFFFFFFF
        for place in range(counts[row]):
            value = np.uint32(hashes[place] >> np.uint64(32))
            value = np.uint32((value ^ value >> np.uint32(16)) * np.uint32(0x85EBCA6B))
            value = np.uint32((value ^ value >> np.uint32(13)) * np.uint32(0xC2B2AE35))
            value = np.uint32(value ^ value >> np.uint32(16))
            for slot in range(len(lowest)):
                lowest[slot] = min(lowest[slot], np.uint32(times[slot] * value + plus[slot]))
        signatures[row] = lowest
    return signatures, counts

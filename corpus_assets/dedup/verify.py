"""True Jaccard similarity, and the choice of survivors among candidates."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.dedup.signatures import shingle
from corpus_assets.stage.shard import Shard
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, longest, utf8

# A document is compared with this many kept ones in each bucket, so that a huge bucket stays linear.
_MOST_RIVALS = 32


def shingle_sets(task: tuple[Shard, pa.Array]) -> pa.Table:
    """The sorted, distinct shingles of some documents of a shard."""
    documents = task[0].narrowed(task[1]).documents()
    hashes, bounds = _shingles(*utf8(documents["text"]))
    sets = [np.unique(part) for part in np.split(hashes, bounds[1:-1])]
    return pa.table({"doc_id": documents["doc_id"], "shingles": pa.array(sets, pa.large_list(pa.uint64()))})


@kernel
def _shingles(data: Bytes, offsets: Offsets) -> tuple[Hashes, Offsets]:
    hashes = np.empty((offsets[-1] - offsets[0]) // 2 + len(offsets) + longest(offsets), np.uint64)
    bounds = np.zeros(len(offsets), np.int64)
    for row in range(len(offsets) - 1):
        bounds[row + 1] = bounds[row] + shingle(data, offsets[row], offsets[row + 1], hashes[bounds[row] :])
    return hashes[: bounds[-1]], bounds


@kernel
def jaccard(first: Hashes, second: Hashes) -> float:
    """Of two sorted sets."""
    left = right = shared = 0
    while left < len(first) and right < len(second):
        one, other = first[left], second[right]
        shared += one == other
        left += one <= other
        right += other <= one
    return shared / (len(first) + len(second) - shared)


def choose_survivors(candidates: pa.Table) -> tuple[Offsets, NDArray[np.float64]]:
    """For candidates in order of preference, the place of the kept one that each matches, or -1, and how closely."""
    sets, buckets = candidates["shingles"].combine_chunks(), candidates["buckets"].combine_chunks()
    columns = (sets.values, sets.offsets, buckets.values, buckets.offsets, candidates["threshold"])
    return _choose(*(column.to_numpy() for column in columns))


@kernel
def _choose(
    hashes: Hashes, bounds: Offsets, buckets: Offsets, bucket_bounds: Offsets, thresholds: NDArray[np.float64]
) -> tuple[Offsets, NDArray[np.float64]]:
    matches = np.full(len(thresholds), -1)
    similarities = np.zeros(len(thresholds))
    kept = np.empty((buckets.max() + 1, _MOST_RIVALS), np.int32)
    kept_count = np.zeros(len(kept), np.int64)
    compared = np.full(len(thresholds), -1)
    for row in range(len(thresholds)):
        own = buckets[bucket_bounds[row] : bucket_bounds[row + 1]]
        for bucket in own:
            for rival in kept[bucket, : min(kept_count[bucket], _MOST_RIVALS)]:
                if compared[rival] != row:
                    compared[rival] = row
                    alike = jaccard(hashes[bounds[row] : bounds[row + 1]], hashes[bounds[rival] : bounds[rival + 1]])
                    if alike >= max(thresholds[row], thresholds[rival]) and alike > similarities[row]:
                        matches[row], similarities[row] = rival, alike
        if matches[row] < 0:
            for bucket in own:
                kept[bucket, kept_count[bucket] % _MOST_RIVALS] = row
                kept_count[bucket] += 1
    return matches, similarities

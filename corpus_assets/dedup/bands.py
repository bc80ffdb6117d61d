"""Proposes candidates: the documents whose signatures agree on a whole band share a bucket."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus_assets.dedup.groups import KEYS_PER_TASK, Flags, Numbers, repeated
from corpus_assets.dedup.permutations import SIZE
from corpus_assets.dedup.roster import Roster
from corpus_assets.store.objects import Output, Store, digest
from corpus_assets.store.tables import read_bulk

_WEIGHTS = np.random.RandomState(0).randint(0, 1 << 63, SIZE, np.uint64) * np.uint64(2) + np.uint64(1)
# The last value of a signature is in no band, so that the audit's sample owes nothing to the bands.
_BANDED = SIZE - 1
_AUDITED = 4096


@dataclass(frozen=True)
class Buckets:
    """The documents that share their bucket of one band, bucket by bucket."""

    documents: NDArray[np.int32]
    numbers: NDArray[np.int32]


def band_width(threshold: float) -> int:
    """The widest bands that still propose 99.5% of the pairs that are 0.05 above the threshold."""
    alike = min(threshold + 0.05, 0.99)
    return max(width for width in range(1, 33) if (1 - alike**width) ** (_BANDED // width) < 0.005)


class Bands:
    """Every signature's band keys. They are stored for each shard, so a new delivery computes only its own."""

    def __init__(self, roster: Roster, threshold: float) -> None:
        self._corpus = corpus = roster.corpus
        width = band_width(threshold)
        self._count = _BANDED // width
        signed = [shard.outputs["signatures"] for shard in corpus.shards]
        sizes = [output.stats["documents"] for output in signed if output.stats["documents"]]
        tasks = [(corpus.store, output.files["bulk"], width) for output in signed if output.stats["documents"]]
        found = [corpus.store.result(_name(task)) for task in tasks]
        missing = [place for place, output in enumerate(found) if output is None]
        work = [sizes[place] * 4 for place in missing]
        made = corpus.compute.map(_store_keys, [tasks[place] for place in missing], label="bands", sizes=work)
        fresh = dict(zip(missing, made, strict=True))
        names = [(output or fresh[place]).files["keys"] for place, output in enumerate(found)]
        self._files = [(corpus.store.location(name), size) for name, size in zip(names, sizes, strict=True)]

    def buckets(self, among: Flags) -> list[Buckets]:
        step = max(KEYS_PER_TASK // len(among), 1)
        mask = np.packbits(among)
        tasks = [(self._files, mask, at, min(at + step, self._count)) for at in range(0, self._count, step)]
        sizes = [len(among) * (end - start) // 5 for *_, start, end in tasks]
        return [band for part in self._corpus.compute.map(_fill, tasks, label="buckets", sizes=sizes) for band in part]

    def audit_sample(self, among: Flags) -> tuple[Numbers, NDArray[np.uint64]]:
        """Some thousands of documents and a key of each. The key draws the sample, so copies are drawn together."""
        keys = _read_keys(self._files, self._count, self._count + 1)[0]
        halvings = (int(among.sum()) // _AUDITED).bit_length()
        documents = np.flatnonzero(among & (keys <= np.uint64((1 << 64 - halvings) - 1)))
        return documents, keys[documents]


def _name(task: tuple[Store, str, int]) -> str:
    return digest(["band keys", 1, *task[1:]])


def _store_keys(task: tuple[Store, str, int]) -> Output:
    """A row of keys for each band, and a last one for the audit."""
    store, signatures, width = task
    values = read_bulk(store, signatures).values.to_numpy().reshape(-1, SIZE)
    count = _BANDED // width
    keys = np.empty((count + 1, len(values)), np.uint64)
    for start in range(0, len(values), 1024):  # in pieces that stay in the processor's cache
        part = values[start : start + 1024].astype(np.uint64)
        banded = part[:, : count * width].reshape(-1, count, width)
        keys[:count, start : start + 1024] = np.einsum("dbw,w->bd", banded, _WEIGHTS[:width])
        keys[count, start : start + 1024] = part[:, -1] * _WEIGHTS[-1]
    return store.record(_name(task), Output({"keys": store.put(keys.data.cast("B"))}))


def _read_keys(files: list[tuple[str, int]], first: int, end: int) -> NDArray[np.uint64]:
    keys, at = np.empty((end - first, sum(size for _, size in files)), np.uint64), 0
    for location, size in files:
        with open(location, "rb") as file:
            file.seek(first * size * 8)
            for row in keys:
                file.readinto(row[at : at + size].data)
        at += size
    return keys


def _fill(task: tuple[list[tuple[str, int]], NDArray[np.uint8], int, int]) -> list[Buckets]:
    files, mask, first, end = task
    keys = _read_keys(files, first, end)
    among = np.unpackbits(mask, count=keys.shape[1]).view(bool)
    documents = np.flatnonzero(among).astype(np.int32)
    found = (repeated(band[among]) for band in keys)
    return [Buckets(documents[places], numbers.astype(np.int32)) for places, numbers in found]

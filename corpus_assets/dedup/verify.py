"""The true similarity of candidate pairs.

A pair's similarity depends on its two texts alone, so the store remembers it from build to build. Text is read, and
Numba imported, only for pairs that are new.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.dedup.groups import Keys, Numbers, Scores, distinct, firsts, look_up, stable_order
from corpus_assets.dedup.permutations import SIZE
from corpus_assets.dedup.roster import Roster, column
from corpus_assets.dedup.stages import DUPLICATES, SIGNATURES
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output, Store, digest
from corpus_assets.store.tables import read_bulk

# Pairs whose signatures put them this far below the threshold are not read: 3.5 standard deviations at 0.8.
_MARGIN = 0.125
_PAIRS_PER_TASK = 1 << 18
_SHARDS_AT_ONCE = 32
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Verifier:
    def __init__(self, roster: Roster, threshold: float, scratch: Path) -> None:
        """`threshold` is the lowest in use; `scratch` is for the shingles of the documents that have to be read."""
        self._roster, self._corpus = roster, roster.corpus
        self._threshold, self._scratch = threshold, scratch
        # The version of `signatures` has no part in a content hash, but decides what a shingle is.
        self._name = digest(["verified pairs", SIGNATURES.version, DUPLICATES.version, threshold])
        self._known, self._values = np.empty(0, np.uint64), np.empty(0)
        if earlier := self._corpus.store.result(self._name):
            self._known = np.frombuffer(self._corpus.store.read(earlier.files["pairs"]), np.uint64)
            self._values = np.frombuffer(self._corpus.store.read(earlier.files["similarities"]))
        self._used: list[tuple[Keys, Scores]] = []
        self._learnt = False
        self._spans = np.zeros((len(roster), 2), np.int64)
        self._end = 0

    def similarities(self, first: Numbers, second: Numbers) -> Scores:
        """The Jaccard similarity of each pair, or 0 where the signatures rule the pair out."""
        one, other = self._identities(first), self._identities(second)
        keys = np.minimum(one, other) * _ODD + np.maximum(one, other)
        order = stable_order(keys)
        places, known = look_up(self._known, keys[order])
        values = np.zeros(len(keys))
        values[order[known]] = self._values[places[known]]
        new = np.sort(order[~known])
        if len(new):
            self._learnt = True
            new = new[self._estimates(first[new], second[new]) >= self._threshold - _MARGIN]
        if len(new):
            values[new] = self._measure(first[new], second[new])
        self._used.append((keys[order], values[order]))
        return values

    def remember(self) -> None:
        """Stores this build's pairs for the next, and earlier ones unless they have come to outnumber them."""
        if not self._learnt:
            return
        used = sum(len(keys) for keys, _ in self._used)
        parts = self._used + ([(self._known, self._values)] if len(self._known) <= 2 * used else [])
        keys, values = np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        order = keys.argsort(kind="stable")
        order = order[firsts(keys[order])]
        store = self._corpus.store
        files = {"pairs": keys[order].data.cast("B"), "similarities": values[order].data.cast("B")}
        store.record(self._name, Output({name: store.put(content) for name, content in files.items()}))

    def _identities(self, documents: Numbers) -> Keys:
        """One text has other shingles as code."""
        return self._roster.content[documents, self._roster.code(documents).view(np.int8)]

    def _estimates(self, first: Numbers, second: Numbers) -> Scores:
        tasks = []
        for at in range(0, len(first), _PAIRS_PER_TASK):
            pairs = np.stack([first[at : at + _PAIRS_PER_TASK], second[at : at + _PAIRS_PER_TASK]])
            documents = distinct(pairs.ravel())
            rows = [(shard.outputs["signatures"].files["bulk"], own) for shard, own in self._roster.by_shard(documents)]
            tasks.append((self._corpus.store, rows, np.searchsorted(documents, pairs).astype(np.int32)))
        sizes = [pairs.size for *_, pairs in tasks]
        return np.concatenate(list(self._corpus.compute.map(_estimate, tasks, label="candidates", sizes=sizes)))

    def _measure(self, first: Numbers, second: Numbers) -> Scores:
        documents = distinct(np.append(first, second))
        self._read(documents[self._spans[documents, 1] == 0])
        spans = np.hstack([self._spans[first], self._spans[second]])
        tasks = [(self._scratch, part) for part in np.array_split(spans, len(spans) // _PAIRS_PER_TASK + 1)]
        sizes = [int((part[:, 1] - part[:, 0]).sum()) // 20 for _, part in tasks]
        return np.concatenate(list(self._corpus.compute.map(_compare, tasks, label="verifying", sizes=sizes)))

    def _read(self, documents: Numbers) -> None:
        code = self._roster.settings.code
        tasks = [(shard, rows, shard.domain in code) for shard, rows in self._roster.by_shard(documents)]
        done = 0
        with self._scratch.open("ab") as file:
            for at in range(0, len(tasks), _SHARDS_AT_ONCE):  # so that finished results cannot pile up in memory
                batch = tasks[at : at + _SHARDS_AT_ONCE]
                sizes = [shard.outputs["extracted"].stats["bytes"] // 30 for shard, *_ in batch]
                for hashes, bounds in self._corpus.compute.map(_shingle, batch, label="reading", sizes=sizes):
                    file.write(hashes.data)
                    own = documents[done : done + len(bounds) - 1]
                    self._spans[own] = np.column_stack([bounds[:-1], bounds[1:]]) + self._end
                    done, self._end = done + len(own), self._end + len(hashes)


def _estimate(task: tuple[Store, list[tuple[str, Numbers]], NDArray[np.int32]]) -> Scores:
    """The share of values on which two signatures agree, judged by one byte of each."""
    store, rows, (first, second) = task
    sketches = np.concatenate(
        [read_bulk(store, name).values.to_numpy().reshape(-1, SIZE)[own].astype(np.uint8) for name, own in rows]
    )
    steps = range(0, len(first), 4096)
    agreed = [(sketches[first[at : at + 4096]] == sketches[second[at : at + 4096]]).sum(1, np.uint8) for at in steps]
    return np.concatenate(agreed, dtype=np.float64) / SIZE


def _shingle(task: tuple[Shard, Numbers, bool]) -> tuple[Keys, Numbers]:
    from corpus_assets.dedup.shingles import compared_documents, shingle_sets

    shard, rows, code = task
    doc_ids: pa.Array = column(shard, "signatures", "doc_id").combine_chunks().take(rows)
    # With a cache of its own, so that the text is let go.
    return shingle_sets(compared_documents(replace(shard, only=doc_ids, held={}))["text"], code)


def _compare(task: tuple[Path, Numbers]) -> Scores:
    from corpus_assets.dedup.shingles import jaccard

    return jaccard(np.asarray(np.memmap(task[0], np.uint64, "r")), task[1])

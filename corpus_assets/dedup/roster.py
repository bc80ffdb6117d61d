"""The signed documents, numbered in shard order, with the few facts that decide which copy survives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.dedup.dropped import dropped_ids
from corpus_assets.dedup.groups import Flags, Keys, Numbers, firsts
from corpus_assets.dedup.permutations import SHINGLE
from corpus_assets.dedup.stages import DuplicateSettings
from corpus_assets.dedup.validation import later_shards
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.shard import Shard
from corpus_assets.store.tables import read_table

_UNDATED = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Roster:
    """Each array has an entry for every document; `shard` leads to what a shard's documents have in common."""

    corpus: Corpus
    settings: DuplicateSettings
    bounds: Numbers
    """The number of each shard's first document."""
    shard: NDArray[np.int32]
    doc_ids: pa.Array
    content: Keys
    """`exact_id`, as two columns."""
    words: NDArray[np.int32]
    conversation: Flags
    written: Numbers
    quality: NDArray[np.int8]
    """In tenths, so that age decides between copies of about the same quality."""
    member: Flags
    """Whether the validation pin names it."""
    live: Flags
    """Whether nothing else drops it."""

    @classmethod
    def read(cls, corpus: Corpus, settings: DuplicateSettings) -> Roster:
        dropped = dropped_ids(corpus)
        sizes = [shard.outputs["signatures"].stats["documents"] for shard in corpus.shards]
        bounds = np.cumsum([0, *sizes])
        count = int(bounds[-1])
        content, words, written = np.empty((count, 2), np.uint64), np.empty(count, np.int32), np.empty(count, np.int64)
        conversation, member, quality = np.zeros(count, bool), np.zeros(count, bool), np.zeros(count, np.int8)
        ids = []
        for shard, start, end in zip(corpus.shards, bounds, bounds[1:], strict=False):
            if start == end:
                continue
            table = shard.table("signatures", "exact_id", "words", "conversation", "written")
            ids += table["doc_id"].cast(pa.large_string()).chunks
            content[start:end] = _numbers(table["exact_id"].combine_chunks(), 2)
            words[start:end] = table["words"].to_numpy()
            conversation[start:end] = table["conversation"].to_numpy()
            written[start:end] = table["written"].cast(pa.int64()).fill_null(_UNDATED).to_numpy()
            if shard.outputs["held_out"].stats["member"]:
                member[start:end] = column(shard, "held_out", "member").to_numpy()
            judged = read_table(shard.store, shard.outputs["eligible"].files["table"], ["quality", "drop_reason"])
            scores = judged["quality"].filter(judged["drop_reason"].is_null())
            quality[start:end] = np.rint(scores.fill_null(1).to_numpy() * 10)
        doc_ids = pa.chunked_array(ids, pa.large_string()).combine_chunks()
        live = np.ones(count, bool)
        if len(dropped):
            live = ~pc.is_in(doc_ids, dropped).to_numpy(zero_copy_only=False)
        shard_of = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
        facts = (doc_ids, content, words, conversation, written, quality, member, live)
        return cls(corpus, settings, bounds, shard_of, *facts)

    def __len__(self) -> int:
        return len(self.live)

    @cached_property
    def shingled(self) -> Flags:
        return self.words >= SHINGLE

    @cached_property
    def domains(self) -> list[str]:
        return sorted({shard.domain for shard in self.corpus.shards})

    def domain(self, documents: Numbers) -> Numbers:
        """Places in `domains`."""
        return np.array([self.domains.index(shard.domain) for shard in self.corpus.shards])[self.shard[documents]]

    def code(self, documents: Numbers) -> Flags:
        return np.array([name in self.settings.code for name in self.domains])[self.domain(documents)]

    def later(self, documents: Numbers) -> Flags:
        """Whether they came after validation data was first chosen."""
        return self._later[self.shard[documents]]

    def standing(self, documents: Numbers) -> Numbers:
        """Lower is better: a domain that has a weight, a conversation, the source's priority, an exact-only domain."""
        return self._standings[self.shard[documents], self.conversation[documents].view(np.int8)]

    def ranked(self, documents: Numbers) -> Numbers:
        """The documents, from the one most worth keeping. What ties on all else goes by its id."""
        starts = pc.binary_slice(self.doc_ids.take(documents).cast(pa.large_binary()), 0, 8).cast(pa.binary(8))
        tie = _numbers(starts, 1)[:, 0].byteswap()
        worth = self.standing(documents) * 32 - self.quality[documents]
        return documents[np.lexsort((tie, self.written[documents], worth))]

    def by_shard(self, documents: Numbers) -> Iterator[tuple[Shard, Numbers]]:
        """The rows that sorted documents have in their shards' signatures."""
        places = self.shard[documents].astype(np.int64)
        starts = np.flatnonzero(firsts(places))
        for place, part in zip(places[starts], np.split(documents, starts[1:]), strict=False):
            yield self.corpus.shards[place], part - self.bounds[place]

    @cached_property
    def _later(self) -> Flags:
        return np.array(later_shards(self.corpus))

    @cached_property
    def _standings(self) -> Numbers:
        settings = self.settings
        keys = [
            (
                s.domain not in settings.weighted,
                plain,
                -settings.priorities[s.source],
                settings.dedup[s.domain].near > 0,
            )
            for s in self.corpus.shards
            for plain in (True, False)
        ]
        places = {key: place for place, key in enumerate(sorted(set(keys)))}
        return np.array([places[key] for key in keys]).reshape(-1, 2)


def _numbers(values: pa.Array, width: int) -> Keys:
    """Binary values of one length, as rows of numbers."""
    return np.frombuffer(values.buffers()[1] or b"", np.uint64, len(values) * width).reshape(-1, width)


def column(shard: Shard, stage: str, name: str) -> pa.ChunkedArray:
    """One column without the ids, which would cost more to read."""
    return read_table(shard.store, shard.outputs[stage].files["table"], [name])[name]

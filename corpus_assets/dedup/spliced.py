"""Spliced reposts: documents nearly all of whose words are in paragraphs that stand in kept documents."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus_assets.dedup.groups import KEYS_PER_TASK, Flags, Keys, Numbers, firsts, repeated
from corpus_assets.dedup.roster import Roster
from corpus_assets.store.objects import Store
from corpus_assets.store.tables import read_table

LENGTH_MASK = np.uint64((1 << 20) - 1)
"""The bits of a paragraph's hash that hold its count of words."""
# Short lines recur by chance, so a repost must also have taken two paragraphs of this many words.
_TELLING_WORDS = 12
_TELLING_PARAGRAPHS = 2


@dataclass(frozen=True)
class Splice:
    document: int
    share: float
    donors: list[int]
    """The kept documents that hold its paragraphs, from the one that holds most."""


def find_spliced(roster: Roster, kept: Flags, needed: Numbers) -> list[Splice]:
    """Among the `kept` documents. Those that are `needed`, as what a duplicate was verified against, stay."""
    limits = np.array([roster.settings.dedup[name].spliced or np.inf for name in roster.domains])
    if np.isinf(limits).all():
        return []
    documents, paragraphs, sizes = _shared_paragraphs(roster, kept & ~roster.conversation)
    covered = np.bincount(documents, sizes, len(roster))
    covered[needed] = 0
    suspects = np.flatnonzero(covered >= _TELLING_WORDS * _TELLING_PARAGRAPHS)
    suspects = suspects[covered[suspects] / roster.words[suspects] >= limits[roster.domain(suspects)]]
    if not len(suspects):
        return []
    suspect = np.zeros(len(roster), bool)
    suspect[suspects] = True
    touched = np.zeros(paragraphs[-1] + 1, bool)
    touched[paragraphs[suspect[documents]]] = True
    documents, paragraphs, sizes = (values[touched[paragraphs]] for values in (documents, paragraphs, sizes))

    # Of two that are as old, the shorter comes first, so that parts outlive their compilation.
    ranked = roster.ranked(np.flatnonzero(np.bincount(documents)))
    ranked = ranked[np.lexsort((roster.words[ranked], roster.written[ranked], roster.standing(ranked)))]
    rank = np.zeros(len(roster), np.int64)
    rank[ranked] = np.arange(len(ranked))
    standing, later = np.append(roster.standing(ranked), np.inf), roster.later(ranked)
    holders = np.full(len(touched), len(ranked))
    """For each paragraph, the rank of the best document that holds it and is sure to be kept."""
    sure = ~suspect[documents]
    np.minimum.at(holders, paragraphs[sure], rank[documents[sure]])
    order = np.flatnonzero(~sure)
    order = order[rank[documents[order]].argsort(kind="stable")]
    starts = np.flatnonzero(firsts(documents[order]))
    leads = documents[order[starts]]

    splices = []
    for document, limit, own in zip(leads, limits[roster.domain(leads)], np.split(order, starts[1:]), strict=True):
        place, words = rank[document], roster.words[document]
        taken = own[standing[holders[paragraphs[own]]] <= standing[place]]
        share = sizes[taken].sum() / words
        if share >= limit and len({*paragraphs[taken[sizes[taken] >= _TELLING_WORDS]]}) >= _TELLING_PARAGRAPHS:
            donors, which = np.unique(holders[paragraphs[taken]], return_inverse=True)
            given = np.bincount(which, sizes[taken])
            donors = donors[np.argsort(-given, kind="stable")]
            reprinted = given.max() / words >= limit and roster.written[ranked[donors[0]]] > roster.written[document]
            if not reprinted and not (roster.member[document] and later[donors].any()):
                splices.append(Splice(int(document), float(share), ranked[donors].tolist()))
                continue
        holders[paragraphs[own]] = np.minimum(holders[paragraphs[own]], place)
    return splices


def _shared_paragraphs(roster: Roster, among: Flags) -> tuple[Numbers, Numbers, Numbers]:
    """For each occurrence of a paragraph that is in several documents: the document, its number and its words."""
    corpus = roster.corpus
    signed = [shard.outputs["signatures"] for shard in corpus.shards]
    tables = [(output.files["table"], int(start)) for output, start in zip(signed, roster.bounds, strict=False)]
    tables = [table for table, output in zip(tables, signed, strict=True) if output.stats["paragraph_count"]]
    total = sum(output.stats["paragraph_count"] for output in signed)
    parts = -(-total // (2 * KEYS_PER_TASK))
    tasks = [(corpus.store, tables, np.packbits(among), part, parts) for part in range(parts)]
    found = [(np.empty(0, np.int64), np.empty(0, np.uint64))]
    found += corpus.compute.map(_shared, tasks, label="paragraphs", sizes=[total // 4 for _ in tasks])
    documents, keys = np.concatenate([part[0] for part in found]), np.concatenate([part[1] for part in found])
    return documents, firsts(keys).cumsum() - 1, (keys & LENGTH_MASK).view(np.int64)


def _shared(task: tuple[Store, list[tuple[str, int]], NDArray[np.uint8], int, int]) -> tuple[Numbers, Keys]:
    store, tables, mask, part, parts = task
    among = np.unpackbits(mask).view(bool)
    owners, hashes = [], []
    for name, start in tables:
        lists = read_table(store, name, ["paragraphs"])["paragraphs"].combine_chunks()
        own, counts = lists.flatten().to_numpy(), np.diff(lists.offsets.to_numpy())
        wanted = among[start : start + len(lists)].repeat(counts)
        if parts > 1:
            wanted &= (own >> np.uint64(32)) * np.uint64(parts) >> np.uint64(32) == part
        owners.append(np.arange(start, start + len(lists), dtype=np.int32).repeat(counts)[wanted])
        hashes.append(own[wanted])
    documents, keys = np.concatenate(owners), np.concatenate(hashes)
    del owners, hashes
    places, groups = repeated(keys)
    documents, starts = documents[places], firsts(groups)
    several = (documents[starts] != documents[np.roll(starts, -1)])[groups]  # a group's first and last differ
    return documents[several].astype(np.int64), keys[places[several]]

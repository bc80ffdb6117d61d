"""Exact and near matches, and who survives them. No document goes without a kept one that it matches directly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from corpus_assets.dedup.bands import Buckets
from corpus_assets.dedup.groups import (
    Flags,
    Numbers,
    Scores,
    distinct,
    firsts,
    look_up,
    pair_up,
    repeated,
    runs,
    unpair,
)
from corpus_assets.dedup.roster import Roster
from corpus_assets.dedup.thresholds import EQUAL, Thresholds
from corpus_assets.dedup.verify import Verifier

# For each round, the pairs that a bucket may have and the fewest leaders in a huge one. The first round takes out
# the bulk of any flood of copies; after it, up to 64 survivors in a bucket are all compared.
_ROUNDS = ((256, 1), *[(4096, 2)] * 11)


@dataclass(frozen=True)
class Matches:
    """Pairs of documents, and how alike each is."""

    first: Numbers
    second: Numbers
    score: Scores

    def where(self, chosen: Flags | Numbers) -> Matches:
        return Matches(self.first[chosen], self.second[chosen], self.score[chosen])

    def __add__(self, other: Matches) -> Matches:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Matches(*(np.concatenate(both) for both in pairs))

    def swapped(self) -> Matches:
        return Matches(self.second, self.first, self.score)


def match_exactly(roster: Roster) -> tuple[Matches, Matches]:
    """The plain copies, each with the original whose fate it shares; and the pairs of originals with equal texts.

    Equal texts are separate originals where different thresholds apply to them, as in different domains.
    """
    live = np.flatnonzero(roster.live)
    documents = roster.ranked(live[repeated(roster.content[live, 0])[0]])
    later = roster.later(documents)
    kinds = roster.domain(documents) * 4 + roster.conversation[documents] * 2 + later
    order = np.lexsort((~(later & roster.member[documents]), kinds, *roster.content[documents].T))
    documents, kinds = documents[order], kinds[order]
    new_text = firsts(roster.content[documents, 0]) | firsts(roster.content[documents, 1])
    original = new_text | firsts(kinds)
    originals = documents[runs(original.cumsum())[0]]
    copies = Matches(documents[~original], originals[~original], np.full((~original).sum(), EQUAL))
    first, second = unpair(pair_up(new_text.cumsum()[original], documents[original], 0, len(roster)))
    return copies, Matches(first, second, np.full(len(first), EQUAL))


def resolve(
    thresholds: Thresholds, equal: Matches, bands: list[Buckets], verifier: Verifier
) -> tuple[Matches, Matches]:
    """Each removed original with the kept one that it matches best, and every pair that was found at all alike.

    Round by round, the survivors in each bucket are compared and all choices are made afresh, until no pair is new.
    """
    roster = thresholds.roster
    involved = np.zeros(len(roster), bool)
    involved[equal.first] = involved[equal.second] = True
    for band in bands:
        involved[band.documents] = True
    ranked = roster.ranked(np.flatnonzero(involved))
    rank = np.zeros(len(roster), np.int64)
    rank[ranked] = np.arange(len(ranked))
    entries = [np.sort(band.numbers.astype(np.int64) << 32 | rank[band.documents]) for band in bands]
    ends = rank[equal.first], rank[equal.second]
    seen = np.sort(np.minimum(*ends) << 32 | np.maximum(*ends))
    found, removed = equal, _choose(thresholds, equal, rank)
    for budget, fewest in _ROUNDS:
        alive = np.ones(len(ranked), bool)
        alive[rank[removed.first]] = False
        pairs = np.empty(0, np.int64)
        for entry in entries:
            pairs = distinct(np.append(pairs, pair_up(*unpair(entry[alive[entry & 0xFFFFFFFF]]), budget, fewest)))
        pairs = pairs[~look_up(seen, pairs)[1]]
        if not len(pairs) and (budget, fewest) == _ROUNDS[-1]:
            break
        seen = np.sort(np.append(seen, pairs))
        first, second = (ranked[places] for places in unpair(pairs))
        wanted = thresholds.to_matter(first, second) <= 1
        new = Matches(first[wanted], second[wanted], verifier.similarities(first[wanted], second[wanted]))
        if new.score.any():
            found += new.where(new.score > 0)
            removed = _choose(thresholds, found, rank)
    return removed, found


def _choose(thresholds: Thresholds, found: Matches, rank: Numbers) -> Matches:
    """By rank, but a validation document keeps its place unless it had lost it before anything later came."""
    roster = thresholds.roster
    ends = np.append(found.first, found.second)
    members, later = distinct(ends[roster.member[ends]]), roster.later(found.first) | roster.later(found.second)
    if len(members) and later.any():
        rank = rank.copy()
        rank[np.setdiff1d(members, _greedy(thresholds, found.where(~later), rank).first)] -= len(rank)
    return _greedy(thresholds, found, rank)


def _greedy(thresholds: Thresholds, found: Matches, rank: Numbers) -> Matches:
    """Going down the ranks, a document is kept unless it matches one that was kept."""
    behind = rank[found.first] > rank[found.second]
    claims = found.where(behind) + found.where(~behind).swapped()
    claims = claims.where(claims.score >= thresholds.to_remove(claims.first, claims.second))
    claims = claims.where(np.lexsort((rank[claims.second], -claims.score, rank[claims.first])))
    gone, upheld = bytearray(len(rank)), np.zeros(len(claims.score), bool)
    for place, (loser, keeper) in enumerate(zip(claims.first.data, claims.second.data, strict=True)):
        if not (gone[loser] or gone[keeper]):
            gone[loser] = upheld[place] = True
    return claims.where(upheld)

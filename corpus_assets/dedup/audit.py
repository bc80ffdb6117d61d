"""The measurements behind dedup's checks."""

from typing import Any

import numpy as np

from corpus_assets.dedup.bands import Bands
from corpus_assets.dedup.groups import Flags, distinct, pair_up, repeated, unpair
from corpus_assets.dedup.matching import Matches
from corpus_assets.dedup.thresholds import Thresholds
from corpus_assets.dedup.verify import Verifier

_PAIRS_A_SIDE = 3


def near_left(thresholds: Thresholds, bands: Bands | None, verifier: Verifier, kept: Flags) -> dict[str, int]:
    """How many of a sample of kept documents should have gone, found by a part of the signature that no band uses."""
    if bands is None:
        return {"sampled": 0, "left": 0}
    sample, keys = bands.audit_sample(kept & thresholds.roster.shingled)
    places, groups = repeated(keys)
    ranked = thresholds.roster.ranked(sample[places])
    rank = ranked.argsort()[np.searchsorted(np.sort(ranked), sample[places])]
    keepers, losers = (ranked[ranks] for ranks in unpair(pair_up(*unpair(np.sort(groups << 32 | rank)), 256, 1)))
    limits = thresholds.to_remove(losers, keepers)
    keepers, losers, limits = keepers[limits <= 1], losers[limits <= 1], limits[limits <= 1]
    return {"sampled": len(sample), "left": len(distinct(losers[verifier.similarities(keepers, losers) >= limits]))}


def threshold_pairs(thresholds: Thresholds, removed: Matches, found: Matches, kept: Flags) -> list[dict[str, Any]]:
    """For each domain, the least alike pairs of which one went, and the most alike of which both stayed."""
    roster = thresholds.roster
    rows = []
    for fate, pairs in (("removed", removed), ("kept", found.where(kept[found.first] & kept[found.second]).swapped())):
        limits, domains = thresholds.to_remove(pairs.first, pairs.second), roster.domain(pairs.first)
        for place, domain in enumerate(roster.domains):
            own = np.flatnonzero((domains == place) & (limits <= 1) & (pairs.score <= 1))
            rows += [
                {
                    "domain": domain,
                    "fate": fate,
                    "similarity": float(pairs.score[pair]),
                    "threshold": float(limits[pair]),
                    "doc_id": roster.doc_ids[pairs.first[pair]].as_py(),
                    "other": roster.doc_ids[pairs.second[pair]].as_py(),
                }
                for pair in own[np.abs(pairs.score[own] - limits[own]).argsort(kind="stable")[:_PAIRS_A_SIDE]]
            ]
    return sorted(rows, key=lambda row: (row["domain"], row["similarity"]))

"""Global dedup: exact, then near, then spliced, among the documents that nothing else drops."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.dedup.audit import near_left, threshold_pairs
from corpus_assets.dedup.bands import Bands
from corpus_assets.dedup.groups import Numbers, firsts
from corpus_assets.dedup.matching import Matches, match_exactly, resolve
from corpus_assets.dedup.roster import Roster
from corpus_assets.dedup.spliced import Splice, find_spliced
from corpus_assets.dedup.stages import DuplicateSettings
from corpus_assets.dedup.thresholds import EQUAL, Thresholds
from corpus_assets.dedup.verify import Verifier
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table

REASONS = ("exact_duplicate", "near_duplicate", "spliced_duplicate")


def find_duplicates(*, corpus: Corpus, settings: DuplicateSettings) -> Output:
    """One row for each member of a cluster, whose kept one has no `dup_of`, and for each that is withheld."""
    roster = Roster.read(corpus, settings)
    thresholds = Thresholds.of(roster)
    copies, equal = match_exactly(roster)
    kept = roster.live.copy()
    kept[copies.first] = False
    with corpus.store.scratch() as scratch:
        verifier = Verifier(roster, thresholds.lowest, scratch)
        bands = Bands(roster, thresholds.lowest) if thresholds.lowest <= 1 and kept.any() else None
        removed, found = resolve(thresholds, equal, bands.buckets(kept & roster.shingled) if bands else [], verifier)
        kept[removed.first] = False
        splices = find_spliced(roster, kept, removed.second)
        kept[[splice.document for splice in splices]] = False
        left = near_left(thresholds, bands, verifier, kept)
        verifier.remember()
    close = (found + found.swapped()).where(np.tile(found.score >= thresholds.to_matter(found.first, found.second), 2))
    withheld = close.where(
        kept[close.first] & kept[close.second] & ~roster.member[close.first] & roster.member[close.second]
    )
    table = _table(roster, copies, removed, splices, withheld)
    counts = pc.value_counts(table["drop_reason"].drop_null()).to_pylist()
    stats = {
        **dict(sorted((f"drop_reason.{entry['values']}", entry["counts"]) for entry in counts)),
        "sources": _by_source(roster, np.flatnonzero(roster.live & ~kept)),
        "threshold_pairs": threshold_pairs(thresholds, removed, found, kept),
        "near_left": left,
    }
    return Output({"table": put_table(corpus.store, table)}, stats)


def _table(roster: Roster, copies: Matches, removed: Matches, splices: list[Splice], withheld: Matches) -> pa.Table:
    keeper, score = np.full(len(roster), -1), np.zeros(len(roster))
    splice_of, resembles = np.full(len(roster), -1, np.int32), np.full(len(roster), -1, np.int32)
    keeper[removed.first], score[removed.first] = removed.second, removed.score
    for place, splice in enumerate(splices):
        keeper[splice.document], score[splice.document] = splice.donors[0], splice.share
        splice_of[splice.document] = place
    # A copy whose original went goes for the same reason, so that it too names a document that is kept.
    orphaned = keeper[copies.second] >= 0
    keeper[copies.first] = np.where(orphaned, keeper[copies.second], copies.second)
    score[copies.first] = np.where(orphaned, score[copies.second], EQUAL)
    splice_of[copies.first] = splice_of[copies.second]
    withheld = withheld.where(np.lexsort((withheld.second, -withheld.score, withheld.first)))
    withheld = withheld.where(firsts(withheld.first))
    resembles[withheld.first] = withheld.second

    lost = np.bincount(keeper[keeper >= 0], minlength=len(roster))
    rows = np.flatnonzero((keeper >= 0) | (lost > 0) | (resembles >= 0))
    keeper, score, splice_of = keeper[rows], score[rows], splice_of[rows]
    stays = keeper < 0
    cluster = np.where(stays, rows, keeper)
    alone = lost[cluster] == 0

    def named(documents: Numbers) -> pa.Array:
        return roster.doc_ids.take(pa.array(documents, mask=documents < 0)).cast(pa.string())

    donors = pa.array([splice.donors for splice in splices], pa.list_(pa.int64()))
    reasons = np.where(splice_of >= 0, 2, score != EQUAL)
    return pa.table(
        {
            "doc_id": named(rows),
            "dup_of": named(keeper),
            "similarity": pa.array(np.minimum(score, 1), mask=stays),
            "drop_reason": pa.array(REASONS).take(pa.array(reasons, mask=stays)),
            "dup_id": named(np.where(alone, -1, cluster)),
            "cluster_size": pa.array(lost[cluster] + 1, mask=alone),
            "spliced_from": pa.ListArray.from_arrays(donors.offsets, named(donors.values.to_numpy())).take(
                pa.array(splice_of, mask=splice_of < 0)
            ),
            "near_validation": named(resembles[rows].astype(np.int64)),
        }
    )


def _by_source(roster: Roster, removed: Numbers) -> dict[str, dict[str, Any]]:
    shards = roster.corpus.shards
    compared, gone = (np.bincount(roster.shard[some], minlength=len(shards)) for some in (roster.live, removed))
    counts: dict[str, Counter[str]] = {}
    for place in np.flatnonzero(compared):
        counts.setdefault(shards[place].source, Counter()).update(
            compared=int(compared[place]), removed=int(gone[place])
        )
    return {source: dict(counted) for source, counted in counts.items()}

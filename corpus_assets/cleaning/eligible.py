"""Settles which documents go on: the verdicts and the rules on scores, unless the user has decided otherwise."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.cleaning.conditions import apply_rules, fired_lists
from corpus_assets.cleaning.decisions import read_decisions
from corpus_assets.cleaning.stages import EligibleSettings
from corpus_assets.stage.shard import Shard

DROPPED_BY_USER = "dropped_by_user"
_FLAWS = ("mojibake_share", "control_share", "blob_share", "loop_share", "spam_share")


def decide(*, shard: Shard, settings: EligibleSettings) -> pa.Table:
    verdicts, values, scores = shard.table("verdicts"), shard.table("signals"), shard.table("scores")
    scores = scores.take(pc.index_in(values["doc_id"], scores["doc_id"].combine_chunks()))
    for name in scores.column_names[1:]:
        values = values.append_column(name, scores[name])
    passed = pc.is_null(verdicts["drop_reason"]).to_numpy()
    hits = {name: hit & passed for name, hit in apply_rules(shard, values, settings.rules).items()}
    late, late_reason = fired_lists(hits, len(values))
    fired = pc.if_else(passed, late.cast(verdicts["fired"].type), verdicts["fired"])
    reason = pc.coalesce(verdicts["drop_reason"], late_reason)
    decision = pa.nulls(len(verdicts), pa.string())
    if settings.decisions:
        decided = read_decisions(settings.decisions, shard.source)
        names, choices = pa.array(decided, pa.string()), pa.array(decided.values(), pa.string())
        ids = shard.table("extracted", "source_id")
        decision = choices.take(pc.coalesce(pc.index_in(ids["doc_id"], names), pc.index_in(ids["source_id"], names)))
        overruled = pc.if_else(pc.equal(decision, "drop"), DROPPED_BY_USER, pa.scalar(None, pa.string()))
        reason = pc.if_else(pc.is_valid(decision), overruled, reason)
    columns = {
        "fired": fired,
        "decision": decision,
        "drop_reason": reason,
        "quality": _quality(values, settings.quality),
    }
    return pa.table({"doc_id": verdicts["doc_id"], **columns})


def _quality(values: pa.Table, classifiers: list[str]) -> pa.Array:
    """From 0 to 1, to choose among duplicates: what good-and-bad classifiers say, or else how free of flaws it is."""
    if classifiers:
        quality = np.mean([values[name].to_numpy() for name in classifiers], axis=0)
    else:
        quality = 1 - np.max([values[name].to_numpy() for name in _FLAWS], axis=0)
    return pa.array(quality.astype(np.float32), from_pandas=True)

"""Settles which documents go on: the verdicts, unless the user has decided otherwise."""

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.cleaning.decisions import read_decisions
from corpus_assets.cleaning.stages import EligibleSettings
from corpus_assets.stage.shard import Shard

DROPPED_BY_USER = "dropped_by_user"


def decide(*, shard: Shard, settings: EligibleSettings) -> pa.Table:
    verdicts = shard.table("verdicts", "drop_reason")
    reason = verdicts["drop_reason"].cast(pa.string())
    decision = pa.nulls(len(verdicts), pa.string())
    if settings.decisions:
        decided = read_decisions(settings.decisions, shard.source)
        names, choices = pa.array(decided, pa.string()), pa.array(decided.values(), pa.string())
        ids = shard.table("extracted", "source_id")
        decision = choices.take(pc.coalesce(pc.index_in(ids["doc_id"], names), pc.index_in(ids["source_id"], names)))
        overruled = pc.if_else(pc.equal(decision, "drop"), DROPPED_BY_USER, pa.scalar(None, pa.string()))
        reason = pc.if_else(pc.is_valid(decision), overruled, reason)
    return pa.table({"doc_id": verdicts["doc_id"], "decision": decision, "drop_reason": reason})

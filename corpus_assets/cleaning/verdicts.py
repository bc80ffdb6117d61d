"""Applies a domain's cheap rules to the stored signals. It reads no text."""

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.cleaning.conditions import Hits, apply_rules, fired_lists
from corpus_assets.cleaning.stages import VerdictSettings
from corpus_assets.recipe.languages import CODE
from corpus_assets.recipe.rules import BLOCKED_URL, WRONG_LANGUAGE
from corpus_assets.stage.shard import Shard


def judge(*, shard: Shard, settings: VerdictSettings) -> pa.Table:
    signals = shard.table("signals")
    hits = apply_rules(shard, signals, settings.rules)
    # These name a cause, where most rules name a symptom: text in another language may well seem to lack sentences.
    first: Hits = {name: hits[name] for name in ("too_short", "mojibake") if name in hits}
    if settings.block_urls.items or settings.block_urls.files:
        from corpus_assets.cleaning.urls import blocked

        first[BLOCKED_URL] = blocked(shard.table("extracted", "url")["url"], settings.block_urls).to_numpy()
    if settings.languages:
        kept = [*settings.languages, *([] if settings.profile == "prose" else [CODE])]
        first[WRONG_LANGUAGE] = ~pc.is_in(shard.table("extracted", "language")["language"], pa.array(kept)).to_numpy()
    fired, reason = fired_lists(first | hits, len(signals))
    return pa.table({"doc_id": signals["doc_id"], "fired": fired, "drop_reason": reason})

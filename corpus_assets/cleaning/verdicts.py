"""Applies a domain's thresholds to the stored signals. It reads no text."""

import polars as pl
import pyarrow as pa

from corpus_assets.cleaning.stages import VerdictSettings
from corpus_assets.recipe.rules import RULES, Limit
from corpus_assets.stage.shard import Shard


def judge(*, shard: Shard, settings: VerdictSettings) -> pa.Table:
    signals = pl.DataFrame(shard.table("signals").append_column("language", shard.table("extracted", "language")[1]))
    tests = {name: _outside(name, limit) for name, limit in settings.rules.items() if isinstance(limit, Limit)}
    if settings.languages:
        tests["wrong_language"] = ~pl.col("language").is_in([*settings.languages, "code"])
    reasons = [pl.when(test).then(pl.lit(name)) for name, test in tests.items()]
    fired = pl.concat_list(reasons).list.drop_nulls() if reasons else pl.lit([], pl.List(pl.String))
    return signals.select("doc_id", fired=fired).with_columns(drop_reason=pl.col("fired").list.first()).to_arrow()


def _outside(rule: str, limit: Limit) -> pl.Expr:
    signal = pl.col(RULES[rule].signal)
    below = signal < limit.min if limit.min is not None else pl.lit(False)
    return below | (signal > limit.max) if limit.max is not None else below

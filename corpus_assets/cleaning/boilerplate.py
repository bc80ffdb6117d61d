"""Removes whole lines of boilerplate. A sentence that merely holds one of the phrases stays."""

import polars as pl
import pyarrow as pa

from corpus_assets.cleaning.stages import TextSettings
from corpus_assets.stage.shard import Shard

_PHRASES = ("广告", "点击展开", "阅读全文", "返回顶部", "advertisement", "click here to subscribe", "back to top")
_LINE = rf"(?im)^[ \t]*(?:{'|'.join(_PHRASES)})[ \t.…>»]*$\n?"


def remove_boilerplate(*, shard: Shard, settings: TextSettings) -> pa.Table:
    documents = pl.DataFrame(shard.documents())
    removed = pl.col("text").str.count_matches(_LINE) if settings.profile == "prose" else pl.lit(0)
    return documents.select(
        "doc_id",
        lines_removed=removed.cast(pl.Int32),
        text=pl.when(removed > 0).then(pl.col("text").str.replace_all(_LINE, "")),
    ).to_arrow()

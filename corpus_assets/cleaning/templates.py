"""Mines the lines that a site puts on many of its pages.

A line is not a template just because it is frequent: the lines of a much-copied article are too, and dedup must still
see them. So a document vouches for a line only if a good part of its own text is much rarer than that line.
"""

from dataclasses import replace

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning.lexicon import word_hashes
from corpus_assets.cleaning.line_keys import LONGEST_LINE, keys_of
from corpus_assets.cleaning.stages import TemplateSettings
from corpus_assets.stage.sample import Sample
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table
from corpus_assets.text.words import EMPTY_HASH

_SAMPLE_BYTES = 1_000_000
_LEAST_DOCUMENTS, _LEAST_SAMPLE, _MOST_LINES = 10, 30, 2000
_SHINGLE, _OWN_PART, _RARER = 8, 0.3, 4
# A line of few words may be a heading, like "History", which an encyclopedia repeats and needs.
_FEW_WORDS, _SHARE_IF_SHORT = 6, 0.5
_STRUCTURE = r"^(\t|    |#|\||```)|[:：]\s*$"


def pin_templates(*, sample: Sample, settings: TemplateSettings) -> Output:
    if (
        not settings.mine
        or sum(shard.outputs["extracted"].stats["documents"] for shard in sample.shards) < _LEAST_SAMPLE
    ):
        return Output({})
    lines = frequent_lines(sample, least=_LEAST_DOCUMENTS, share=settings.share, most=_MOST_LINES)
    words = np.array([len(hashes) for hashes in word_hashes(lines["line"].to_list())], np.int64)
    lines = lines.filter(pl.Series(words >= _FEW_WORDS) | (pl.col("share") >= _SHARE_IF_SHORT))
    if lines.is_empty():
        return Output({})
    table = lines.select(pl.lit(sample.shards[0].source).alias("source"), pl.all()).to_arrow()
    return Output({"table": put_table(sample.store, table)}, {"lines": len(lines)})


def frequent_lines(sample: Sample, *, least: int, share: float, most: int) -> pl.DataFrame:
    """Each masked `line` that enough different documents hold, with their number and share, the commonest first."""
    # Only the lines found leave here, so only they are masked: that is a hundredth of the work.
    texts = replace(sample, mask=lambda texts: texts).documents(size=_SAMPLE_BYTES)["text"]
    lines = _shared_lines(texts, max(least, int(share * len(texts)))).head(most)
    return lines.with_columns(line=pl.Series(sample.mask(lines["line"].to_arrow()))) if len(lines) else lines


def _shared_lines(texts: pa.ChunkedArray, least: int) -> pl.DataFrame:
    lines = pl.DataFrame({"line": pl.Series(texts).str.split("\n")}).with_row_index("document").explode("line")
    fenced = pl.col("line").str.starts_with("```").cum_sum().over("document") % 2 == 1
    text = pl.col("line")
    lines = lines.filter(~fenced & text.str.len_bytes().is_between(2, LONGEST_LINE) & ~text.str.contains(_STRUCTURE))
    lines = lines.filter(text.str.contains(r"\p{L}") & ~text.str.contains("\x1e"))
    lines = lines.with_columns(key=keys_of(lines["line"].to_arrow())[0]).filter(pl.col("key") != int(EMPTY_HASH))
    lines = lines.unique(["document", "key"], keep="first", maintain_order=True)
    lines = lines.with_columns(held=pl.len().over("key")).filter(pl.col("held") >= least)
    if not lines.is_empty():
        copies = _copies(texts)[lines["document"].to_numpy()]
        lines = lines.filter(pl.Series(copies) <= (pl.col("held") // _RARER).clip(1))
    found = lines.group_by("key").agg(pl.col("line").min().str.strip_chars(), documents=pl.len().cast(pl.Int64))
    found = found.filter(pl.col("documents") >= least).sort("documents", "line", descending=[True, False])
    return found.select("line", "documents", share=(pl.col("documents") / max(len(texts), 1)).round(4))


def _copies(texts: pa.ChunkedArray) -> NDArray[np.int64]:
    """For each text, in how many texts the rarest three tenths of its shingles occur at most."""
    split = word_hashes(texts)
    words, sizes = np.concatenate(split), np.array([len(hashes) for hashes in split])
    document = np.repeat(np.arange(len(split)), sizes)
    shingle = np.zeros(len(words), np.uint64)
    for back in range(_SHINGLE):
        shingle = shingle * np.uint64(0x9E3779B97F4A7C15) + np.roll(words, back)
    whole = np.arange(len(words)) - np.repeat(np.cumsum(sizes) - sizes, sizes) >= _SHINGLE - 1
    shingles = pl.DataFrame({"document": document[whole], "shingle": shingle[whole]}).unique()
    held = shingles.with_columns(held=pl.len().over("shingle"))
    rare = held.group_by("document").agg(pl.col("held").quantile(_OWN_PART, "lower"))
    copies = np.full(len(split), len(split))
    copies[rare["document"].to_numpy()] = rare["held"].to_numpy()
    return copies

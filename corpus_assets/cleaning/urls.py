"""URL block lists. An entry is a host, which takes its subdomains with it, or a host and the start of a path."""

import functools

import polars as pl
import pyarrow as pa

from corpus_assets.cleaning.lists import given
from corpus_assets.recipe.cleaning import EntryList

_HOST_AND_PATH = (
    r"^(?:[a-z][a-z0-9+.-]*://|//)?(?:[^/@?#]*@)?(?:\*?\.|www\.)?(?<host>[^/:?#]+?)\.?(?::\d*)?(?<path>[/?#].*)?$"
)
_DEEPEST = 8


def blocked(urls: pa.ChunkedArray, entries: EntryList) -> pl.Series:
    listed, found = _parsed_list(entries), _parts(pl.Series(urls)).with_row_index("row")
    labels = pl.col("host").str.split(".")
    hosts = pl.concat_list("host", *(labels.list.tail(depth).list.join(".") for depth in range(1, _DEEPEST)))
    found = found.drop_nulls("host").with_columns(host=hosts.list.unique()).explode("host")
    start = pl.col("path_right")
    # `/bad` blocks `/bad/page` and `/bad?page`, and not `/badminton`.
    within = pl.col("path").str.starts_with(start) & ~pl.col("path").str.strip_prefix(start).str.contains(r"^[\w-]")
    rows = found.join(listed, on="host").filter(within)["row"]
    return pl.int_range(len(urls), dtype=pl.UInt32, eager=True).is_in(rows.implode())


@functools.lru_cache(maxsize=8)
def _parsed_list(entries: EntryList) -> pl.DataFrame:
    # Lists are often shared as hosts files or ad-blocker rules.
    lines = pl.Series(given(entries), dtype=pl.String).str.replace_all(
        r"^(0\.0\.0\.0|127\.0\.0\.1)\s+|^\|\||\^$|\s+#.*", ""
    )
    return _parts(lines).drop_nulls("host").with_columns(pl.col("path").str.strip_chars_end("/*"))


def _parts(urls: pl.Series) -> pl.DataFrame:
    parts = urls.str.strip_chars().str.to_lowercase().str.extract_groups(_HOST_AND_PATH).struct.unnest()
    return parts.with_columns(pl.col("path").fill_null(""))

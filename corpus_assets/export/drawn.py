"""The documents that a mixture draws, once each, in the order in which it first draws them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import pyarrow as pa

from corpus_assets.engine.catalog import attach
from corpus_assets.recipe.pii import Pii
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect, literal

_BATCH = 2048
_DRAWN = """
    CREATE TEMP TABLE drawn AS
    SELECT doc_id, split, domain, token_file, min(position) AS position FROM mixture WHERE mixture = ? GROUP BY ALL
"""
_STORED = """
    SELECT doc_id, token_start, tokens FROM selection UNION ALL SELECT doc_id, token_start, tokens FROM augmented
"""
_TOKENS = f"""
    SELECT token_file, token_start, coalesce(second, s.tokens) AS tokens, false AS marked
    FROM drawn JOIN ({_STORED}) s USING (doc_id) LEFT JOIN (SELECT doc_id, second FROM tokens) USING (doc_id)
    WHERE {{chosen}} ORDER BY position, doc_id
"""
_TEXTS = """
    SELECT doc_id AS id, turns AS text, roles, source, d.domain, language, date, parent {meta}
    FROM drawn d JOIN (
        SELECT * EXCLUDE (split, domain) FROM released UNION ALL BY NAME
        SELECT doc_id, text AS turns, source, language, parent FROM augmented
    ) USING (doc_id)
    WHERE {chosen} ORDER BY position, doc_id
"""
_VIEWS = ("mixture", "selection", "augmented", "tokens", "released")
_META = ("source_id", "url", "title", "label", "meta")


@dataclass(frozen=True)
class Written:
    path: str
    split: str
    domain: str
    documents: int
    weight: float
    """The domain's share of the training tokens."""


@dataclass(frozen=True)
class Drawn:
    store: Store
    snapshot: Snapshot
    name: str
    destination: Path
    """Where the folder being written will be."""
    meta: bool

    @property
    def mixture(self) -> Output:
        return self.snapshot.whole["mixture"][self.name]

    @property
    def tokenizer(self) -> Output:
        return self.snapshot.whole["tokenizer"][""]

    @property
    def card(self) -> bytes:
        return self.store.read(self.snapshot.releases[self.name].files["README.md"])

    def parts(self) -> list[tuple[str, str]]:
        """Each split and domain."""
        return self._db.sql("SELECT DISTINCT split, domain FROM drawn ORDER BY ALL").fetchall()

    def written(self, path: Path, folder: Path, part: tuple[str, str], documents: int) -> Written:
        weight = self.mixture.stats["domains"].get(part[1], {}).get("achieved", 0)
        return Written(path.relative_to(folder).as_posix(), *part, documents, weight)

    def tokens(self, part: tuple[str, str]) -> Iterator[pa.Table]:
        """Where each document's tokens are stored; of a pair, the chosen side's."""
        return self._batches(_TOKENS.format(chosen=_chosen(part, "")))

    def texts(self, part: tuple[str, str]) -> Iterator[pa.Table]:
        """A conversation's `text` has its turn breaks. Metadata is masked like text."""
        meta = "".join(f", {name}::VARCHAR AS {name}" for name in _META) if self.meta else ""
        for table in self._batches(_TEXTS.format(chosen=_chosen(part, "d."), meta=meta)):
            for name in _META if self.meta else ():
                masked = self._masked(table[name].fill_null(""), part[1]).cast(pa.string())
                table = table.set_column(table.schema.get_field_index(name), name, masked)
            yield table

    def _masked(self, texts: pa.ChunkedArray, domain: str) -> pa.ChunkedArray:
        from corpus_assets.privacy.masking import mask_texts, settings_of

        return mask_texts(texts, settings_of(Pii.model_validate(self.snapshot.recipe["domains"][domain]["pii"])))

    def _batches(self, query: str) -> Iterator[pa.Table]:
        return (pa.table(batch) for batch in self._db.sql(query).to_arrow_reader(_BATCH))

    @cached_property
    def _db(self) -> duckdb.DuckDBPyConnection:
        db = connect()
        attach(db, self.store, Snapshots(self.store).state(self.snapshot), only=_VIEWS)
        db.execute(_DRAWN, [self.name])
        return db


def _chosen(part: tuple[str, str], table: str) -> str:
    return f"{table}split = {literal(part[0])} AND {table}domain = {literal(part[1])}"

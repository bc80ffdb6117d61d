"""Finds a document by any of its names, and gathers its row from every stage of a snapshot."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import duckdb

from corpus_assets.errors import CorpusError
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.state import Partition
from corpus_assets.store.views import connect, rows, scan

_SHORTEST_PREFIX = 6
_NAMES = "doc_id, source, source_id, source_file, line"


@dataclass(frozen=True)
class Document:
    doc_id: str
    source: str


@dataclass(frozen=True)
class Trace:
    """A document in one snapshot."""

    partition: str
    rows: dict[str, dict[str, Any]]
    """By stage, in the order of the graph. A stage that the document did not reach is absent."""

    @property
    def fate(self) -> dict[str, Any]:
        return self.rows["selection"]

    @property
    def text(self) -> str:
        """After its last edit. It is masked only if the document reached `masked`."""
        return next(str(row["text"]) for row in reversed(self.rows.values()) if row.get("text") is not None)


@dataclass(frozen=True)
class Tracer:
    store: Store
    db: duckdb.DuckDBPyConnection = field(default_factory=connect)
    _rows: dict[tuple[str, str], dict[str, Any] | None] = field(default_factory=dict)
    _partitions: dict[str, Partition] = field(default_factory=dict)

    def history(self) -> Iterator[Snapshot]:
        """The snapshots that still have their data, newest first."""
        snapshots = Snapshots(self.store)
        retired = snapshots.refs().retired
        return (snapshot for snapshot in snapshots.history() if snapshot.id not in retired)

    def find(self, name: str) -> Document:
        """By `doc_id`, the start of one, `source_id` or `source:source_id`; in the latest snapshot that has it."""
        latest = self._tables(Snapshots(self.store).find())
        older = list({table for snapshot in self.history() for table in self._tables(snapshot)} - {*latest})
        exact = "doc_id = $1 OR source_id = $1 OR source || ':' || source_id = $1"
        begun = f"length($1) >= {_SHORTEST_PREFIX} AND starts_with(doc_id, $1)"
        for tables, test in ((latest, exact), (latest, begun), (older, f"{exact} OR {begun}")):
            query = f"SELECT DISTINCT ON (doc_id) {_NAMES} FROM {scan(self.store, tables)} WHERE {test} ORDER BY 1"
            found = rows(self.db, f"{query} LIMIT 10", name) if tables else []
            if len(found) > 1:
                raise CorpusError(f"`{name}` fits several documents. Give one of these ids:\n{_choices(found)}")
            if found:
                return Document(found[0]["doc_id"], found[0]["source"])
        alike = "greatest(jaro_winkler_similarity(doc_id, $1), jaro_winkler_similarity(source_id, $1))"
        query = f"SELECT {_NAMES} FROM {scan(self.store, latest)} ORDER BY {alike} DESC, doc_id LIMIT 5"
        raise CorpusError(f"No snapshot has a document `{name}`. The nearest:\n{_choices(rows(self.db, query, name))}")

    def trace(self, snapshot: Snapshot, document: Document) -> Trace | None:
        shards = [(part.key, shard) for part in self._of(snapshot, document.source) for shard in part.shards]
        if not shards:
            return None
        tables = [shard.outputs["extracted"].files["table"] for _, shard in shards]
        found = self._row(scan(self.store, tables), document.doc_id, "file_index")
        if not found:
            return None
        key, shard = shards[found["file_index"]]
        outputs = {name: scopes[""] for name, scopes in snapshot.whole.items() if "" in scopes} | shard.outputs
        stages = [name for name in snapshot.stages if name in outputs and "table" in outputs[name].files]
        held = {name: self._row(scan(self.store, [outputs[name].files["table"]]), document.doc_id) for name in stages}
        return Trace(key, {name: row for name, row in held.items() if row})

    def partner(self, snapshot: Snapshot, doc_id: str) -> Trace | None:
        """Another document of the same snapshot, such as the one that a duplicate matches."""
        fate = self._row(scan(self.store, [snapshot.whole["selection"][""].files["table"]]), doc_id)
        return self.trace(snapshot, Document(doc_id, fate["source"])) if fate else None

    def _row(self, tables: str, doc_id: str, columns: str = "*") -> dict[str, Any] | None:
        query = f"SELECT {columns} FROM {tables} WHERE doc_id = ? LIMIT 1"
        if (query, doc_id) not in self._rows:
            by_document = "doc_id" in self.db.sql(f"FROM {tables}").columns
            self._rows[query, doc_id] = next(iter(rows(self.db, query, doc_id)), None) if by_document else None
        return self._rows[query, doc_id]

    def _of(self, snapshot: Snapshot, source: str | None) -> Iterator[Partition]:
        for key, name in snapshot.partitions.items():
            if source is None or key.startswith(f"{source}|"):
                if name not in self._partitions:
                    self._partitions[name] = Snapshots(self.store).partition(name)
                yield self._partitions[name]

    def _tables(self, snapshot: Snapshot) -> list[str]:
        return [shard.outputs["extracted"].files["table"] for part in self._of(snapshot, None) for shard in part.shards]


def _choices(found: list[dict[str, Any]]) -> str:
    return "\n".join("  {doc_id}  {source}:{source_id}  ({source_file}, line {line})".format(**row) for row in found)

"""Finds a document by any of its names, and gathers its row from every stage of a snapshot."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import duckdb

from corpus_assets.errors import CorpusError
from corpus_assets.lineage.collect import living
from corpus_assets.stage.declare import EDITS
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.state import Partition
from corpus_assets.store.views import connect, literal, one_of, rows, scan

Row = dict[str, Any]

_NAMES = "doc_id, source, source_id, source_file, line"


@dataclass(frozen=True)
class Document:
    doc_id: str
    source: str


@dataclass(frozen=True)
class Trace:
    """A document in one snapshot. A table is read only once its row is asked for."""

    partition: str
    _tables: Mapping[str, str]
    _read: Callable[[str], Row]

    def row(self, stage: str) -> Row:
        """Empty if the document did not reach the stage, or the snapshot has no such stage."""
        return self._read(self._tables[stage]) if stage in self._tables else {}

    @cached_property
    def rows(self) -> dict[str, Row]:
        """Of every stage that it reached, in the order of the graph."""
        return {stage: row for stage in self._tables if (row := self.row(stage))}

    @property
    def fate(self) -> Row:
        return self.row("selection")

    @property
    def dropped_by(self) -> str | None:
        """The first asset that gave its drop reason."""
        reason = self.fate["drop_reason"]
        return next(stage for stage in self._tables if self.row(stage).get("drop_reason") == reason) if reason else None

    @property
    def texts(self) -> dict[str, str]:
        """As it was read, and after each stage that edited it."""
        return {stage: text for stage in ("extracted", *EDITS) if (text := self.row(stage).get("text")) is not None}

    @property
    def text(self) -> str:
        """After its last edit. It is masked only if the document reached `masked`."""
        return [*self.texts.values()][-1]


@dataclass(frozen=True)
class Tracer:
    store: Store
    db: duckdb.DuckDBPyConnection = field(default_factory=connect)
    _rows: dict[tuple[str, str], Row] = field(default_factory=dict)
    _partitions: dict[str, Partition] = field(default_factory=dict)
    _holds: dict[tuple[str, str], bool] = field(default_factory=dict)
    """Whether a table of `extracted` has a `doc_id`. Snapshots share most of these tables."""

    def find(self, name: str) -> Document:
        """By `doc_id` or its start, `source_id`, `source:source_id` or `file:line`; the latest snapshot first."""
        latest = self._tables(Snapshots(self.store).find())
        found = self._best(latest, name)
        if not found:
            older = {table for snapshot in living(self.store) for table in self._tables(snapshot)} - {*latest}
            found = self._best(sorted(older), name) if older else []
        if len(found) > 1:
            raise CorpusError(f"`{name}` fits several documents. Give one of these ids:\n{_choices(found)}")
        if found:
            self._holds[found[0]["table"], found[0]["doc_id"]] = True
            return Document(found[0]["doc_id"], found[0]["source"])
        known = "coalesce(source_id, source_file)"
        alike = f"greatest(jaro_winkler_similarity(doc_id, $1), jaro_winkler_similarity({known}, $1))"
        query = f"SELECT {_NAMES} FROM {scan(self.store, latest)} ORDER BY {alike} DESC, doc_id LIMIT 5"
        raise CorpusError(f"No snapshot has a document `{name}`. The nearest:\n{_choices(rows(self.db, query, name))}")

    def trace(self, snapshot: Snapshot, document: Document) -> Trace | None:
        shards = {
            shard.outputs["extracted"].files["table"]: (partition.key, shard)
            for partition in self._of(snapshot, document.source)
            for shard in partition.shards
        }
        if not (holder := self._holder(list(shards), document.doc_id)):
            return None
        key, shard = shards[holder]
        outputs = {name: scopes[""] for name, scopes in snapshot.whole.items() if "" in scopes} | shard.outputs
        stages = [name for name in snapshot.stages if name in outputs and "table" in outputs[name].files]
        return Trace(key, {name: outputs[name].files["table"] for name in stages}, partial(self._row, document.doc_id))

    def partner(self, snapshot: Snapshot, doc_id: str) -> Trace | None:
        """Another document of the same snapshot, such as the one that a duplicate matches."""
        fate = self._row(doc_id, snapshot.whole["selection"][""].files["table"])
        return self.trace(snapshot, Document(doc_id, fate["source"])) if fate else None

    def _best(self, tables: list[str], name: str) -> list[Row]:
        return next((found for test in _tests(name) if (found := self._matching(tables, test))), [])

    def _matching(self, tables: list[str], test: str) -> list[Row]:
        """The first ten documents, each with the table that holds it."""
        query = f"SELECT DISTINCT ON (doc_id) {_NAMES}, file_index FROM {scan(self.store, tables)} WHERE {test}"
        return [row | {"table": tables[row["file_index"]]} for row in rows(self.db, f"{query} ORDER BY 1 LIMIT 10")]

    def _holder(self, tables: list[str], doc_id: str) -> str | None:
        unread = [table for table in tables if (table, doc_id) not in self._holds]
        if unread and not any(self._holds.get((table, doc_id)) for table in tables):
            found = self._matching(unread, f"doc_id = {literal(doc_id)}")
            self._holds.update({(table, doc_id): any(row["table"] == table for row in found) for table in unread})
        return next((table for table in tables if self._holds.get((table, doc_id))), None)

    def _row(self, doc_id: str, table: str) -> Row:
        if (table, doc_id) not in self._rows:
            try:
                found = rows(self.db, f"FROM {scan(self.store, [table])} WHERE doc_id = {literal(doc_id)} LIMIT 1")
            except duckdb.BinderException:  # its rows are not of documents
                found = []
            self._rows[table, doc_id] = found[0] if found else {}
        return self._rows[table, doc_id]

    def _of(self, snapshot: Snapshot, source: str | None) -> Iterator[Partition]:
        for key, name in snapshot.partitions.items():
            if source is None or key.startswith(f"{source}|"):
                if name not in self._partitions:
                    self._partitions[name] = Snapshots(self.store).partition(name)
                yield self._partitions[name]

    def _tables(self, snapshot: Snapshot) -> list[str]:
        return [shard.outputs["extracted"].files["table"] for part in self._of(snapshot, None) for shard in part.shards]


def _tests(name: str) -> Iterator[str]:
    """The ways in which a name may fit, the surest first. Each begins with one column, so DuckDB skips the others."""
    if re.fullmatch(r"[0-9a-f]{24}", name):
        yield f"doc_id = '{name}'"
    own_ids = one_of([name, *(name[colon.end() :] for colon in re.finditer(":", name))])
    yield f"source_id IN {own_ids} AND {literal(name)} IN (source_id, source || ':' || source_id)"
    if re.fullmatch(r"[0-9a-f]{6,}", name):
        yield f"starts_with(doc_id, '{name}')"
    if place := re.fullmatch(r"(.+):([0-9]{1,18})", name):
        # Either may be the longer: a source's files are named from its folder, and users name them from anywhere.
        typed, stored = literal(f"/{place[1]}"), "'/' || source_file"
        at_line = f"line = {place[2]} AND (ends_with({stored}, {typed}) OR ends_with({typed}, {stored}))"
        yield f"{at_line} AND source IN {one_of(place[1].split('/')[:-1])}"
        yield at_line


def _choices(found: list[Row]) -> str:
    lines = (
        f"  {row['doc_id']}  {':'.join(filter(None, (row['source'], row['source_id'])))}  "
        f"({row['source_file']}:{row['line']})"
        for row in found
    )
    return "\n".join(lines)

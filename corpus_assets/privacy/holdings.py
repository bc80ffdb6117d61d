"""Which snapshots hold documents that the recipe takes down."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import pyarrow.compute as pc

from corpus_assets.privacy.listed import COLUMNS, extracted_tables, find_listed, gather_prints
from corpus_assets.recipe.compliance import Takedowns
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.tables import read_table
from corpus_assets.store.views import connect, scan


@dataclass(frozen=True)
class Holding:
    documents: list[str]
    """The `doc_id`s of the listed documents and their duplicates, in the raw copy or further on."""
    released: list[str]
    """Those of them that the snapshot kept for training."""


class Holdings:
    """Reads each stored shard once, however many snapshots share it."""

    def __init__(self, store: Store, takedowns: Takedowns) -> None:
        self._store = store
        self._takedowns = takedowns
        self.prints = gather_prints(store, takedowns)
        self._listed = functools.cache(self._read)

    def of(self, snapshot: Snapshot) -> Holding:
        listed = [
            doc_id for table in extracted_tables(Snapshots(self._store), snapshot) for doc_id in self._listed(table)
        ]
        if not listed:
            return Holding([], [])
        with connect() as db:
            fates = scan(self._store, [snapshot.whole["selection"][""].files["table"]])
            db.execute(f"CREATE VIEW fates AS FROM {fates}")
            db.execute("CREATE TABLE listed AS SELECT unnest(?) AS doc_id", [listed])
            held = db.sql("""
                SELECT doc_id, kept FROM fates WHERE doc_id IN (FROM listed)
                OR dup_id IN (SELECT dup_id FROM fates JOIN listed USING (doc_id)) ORDER BY doc_id
            """).fetchall()
        return Holding([doc_id for doc_id, _ in held], [doc_id for doc_id, kept in held if kept])

    def _read(self, table: str) -> list[str]:
        documents = read_table(self._store, table, ["doc_id", *COLUMNS, "text"])
        rows = find_listed(documents, self._takedowns, self.prints)
        return list(pc.take(documents["doc_id"], sorted(rows)).to_pylist()) if rows else []

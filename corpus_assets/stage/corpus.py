"""What a whole-corpus stage is handed: its declared inputs as DuckDB views and as shards, and compute to spread on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import duckdb
import pyarrow as pa

from corpus_assets.errors import CorpusError
from corpus_assets.stage.compute import Compute
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.state import Partition
from corpus_assets.store.tables import put_batches
from corpus_assets.store.views import scan

_LEAST_MEMORY, _THREAD_MEMORY, _DOCUMENT_MEMORY = 1 << 30, 256 << 20, 200
_PLACES = ", file_index::INTEGER AS shard, file_row_number::INTEGER AS row"

Connect = Callable[[], AbstractContextManager[duckdb.DuckDBPyConnection]]


@dataclass(frozen=True)
class Corpus:
    store: Store
    compute: Compute
    scope: str
    """The mixture, domain or source that this run is for; "" if the stage has one output."""
    outputs: Mapping[str, Output]
    """The declared inputs that are unpartitioned."""
    partitions: Sequence[Partition]
    """Their shards hold the declared inputs only."""
    process: Callable[[str, str, pa.Table], dict[str, Output]]
    """Takes new rows like `extracted`'s, of a source and a domain, through every shard stage."""
    _connect: Connect

    @cached_property
    def shards(self) -> list[Shard]:
        """Every shard, with the declared inputs. A view's `shard` column is a place in this list."""
        return [
            Shard(self.store, partition.source, shard.domain, shard.outputs)
            for partition in self.partitions
            for shard in partition.shards
        ]

    @contextmanager
    def database(self, **telling: Callable[[Mapping[str, Any]], object]) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection that spills to the store, with a view named for each declared input that has a table.

        The view of a partitioned input also has `shard` and `row`, the place of each row in `shards` and in its table.
        An input named in `telling` may leave out the shards whose stats fail that test, and has no `shard`.
        """
        with self.store.scratch() as spill, self._connect() as connection:
            connection.execute("SET temp_directory = ?", [str(spill)])
            for name in self.shards[0].outputs if self.shards else ():
                outputs = [shard.outputs[name] for shard in self.shards]
                if name in telling:  # the first gives the view its columns
                    outputs[1:] = [output for output in outputs[1:] if telling[name](output.stats)]
                self._add_view(connection, name, outputs, "" if name in telling else _PLACES)
            for name, output in self.outputs.items():
                if "table" in output.files:
                    self._add_view(connection, name, [output])
            try:
                yield connection
            except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
                raise CorpusError(f"{error}\nIf neither disk nor memory is short, run `corpus verify`.") from None

    def spill_early(self, db: duckdb.DuckDBPyConnection) -> None:
        """For joins and sorts of every document. DuckDB's own limit is most of the machine."""
        (threads,) = db.sql("SELECT current_setting('threads')").fetchall()[0]
        documents = sum(max(one.stats["documents"] for one in shard.outputs.values()) for shard in self.shards)
        machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        limit = min(max(_LEAST_MEMORY, _THREAD_MEMORY * threads, _DOCUMENT_MEMORY * documents), machine * 3 // 4)
        db.execute(f"SET memory_limit = '{limit}B'")

    def put(self, query: duckdb.DuckDBPyRelation) -> str:
        """Streams a query into the store. It must order its rows fully, or the bytes would vary between runs."""
        return put_batches(self.store, query.to_arrow_reader(1 << 17))

    def _add_view(self, db: duckdb.DuckDBPyConnection, name: str, outputs: Sequence[Output], more: str = "") -> None:
        tables = scan(self.store, [output.files["table"] for output in outputs])
        db.execute(f'CREATE VIEW "{name}" AS SELECT *{more} FROM {tables}')

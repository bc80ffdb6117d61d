"""Dagster's SQLite event log, able to write many events at once: a build has one for every asset of every partition."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy
from dagster._core.events import ASSET_CHECK_EVENTS, ASSET_EVENTS
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable
from dagster._core.storage.event_log.sqlite.consolidated_sqlite_event_log import ConsolidatedSqliteEventLogStorage

from corpus_assets.resources.sqlite import KeptOpen, create_once

_INSERT = SqlEventLogStorageTable.insert()


class EventLog(KeptOpen, ConsolidatedSqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        super().__init__(base_dir, inst_data)
        self._init_db()

    def _init_db(self) -> None:
        create_once(Path(self._base_dir, "event_log.db"), super()._init_db)

    def _connect(self) -> Any:
        return self.connect()

    def store_event(self, event: dg.EventLogEntry) -> None:
        self.store_event_batch([event])

    def store_event_batch(self, events: Sequence[dg.EventLogEntry]) -> None:
        with self.connect() as connection:
            stored = [(event, connection.execute(_INSERT, self._event_to_row(event)).lastrowid) for event in events]
            of_assets = [(event, place) for event, place in stored if event.dagster_event_type in ASSET_EVENTS]
            self._store_asset_event_tags(connection, [pair[0] for pair in of_assets], [pair[1] for pair in of_assets])
            # An asset's row holds only its last event of each type.
            last = {(e.get_dagster_event().asset_key, e.dagster_event_type): (e, place) for e, place in of_assets}
            for event, place in sorted(last.values(), key=lambda pair: pair[1]):
                self._store_asset_event(connection, event, place)
        for event, place in stored:
            if event.dagster_event_type in ASSET_CHECK_EVENTS:
                self.store_asset_check_event(event, place)

    @cached_property
    def _tables(self) -> list[str]:
        return sqlalchemy.inspect(self._engine).get_table_names()

    def has_table(self, table_name: str) -> bool:
        return table_name in self._tables

    def _has_asset_key_index_cols_on_connection(self, conn: sqlalchemy.Connection) -> bool:
        """Every Dagster that we run on creates them."""
        return True

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        """The parent watches the file, which an open connection leaves unchanged until a checkpoint."""
        return SqlPollingEventWatcher(self)

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        super().dispose()

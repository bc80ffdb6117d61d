"""Dagster's SQLite storage, without its costs for each start and each statement.

Dagster's own classes load every migration script whenever they are opened, and for each statement open a connection,
compile it anew and sync the disk. These keep the same files and tables.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy
from dagster._core.storage.runs.sqlite.sqlite_run_storage import SqliteRunStorage
from dagster._core.storage.schedules.sqlite.sqlite_schedule_storage import SqliteScheduleStorage
from dagster._core.storage.sqlite import create_db_conn_string


class KeptOpen:
    _conn_string: str

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self._conn_string, connect_args={"timeout": 60}, max_overflow=-1)
        # With a write-ahead log this can lose the last events to a power cut, and cannot damage the file.
        sqlalchemy.event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA synchronous = NORMAL"))
        return engine

    @contextmanager
    def connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def dispose(self) -> None:
        self._engine.dispose()


def create_once(path: Path, create: Callable[[], object]) -> None:
    """A database is marked when its tables are complete, so a process killed before that leaves it to the next."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as database:
        if database.execute("PRAGMA user_version").fetchone() == (0,):
            # While this connection is open, no other that closes has to sync the log into the file.
            database.executescript("PRAGMA journal_mode = WAL; SELECT count(*) FROM sqlite_master")
            create()
            database.execute("PRAGMA user_version = 1")


class _OneFile(KeptOpen):
    _database: str

    @classmethod
    def from_config_value(cls: Any, inst_data: Any, config_value: Any) -> Any:
        folder = config_value["base_dir"]
        create_once(Path(folder, f"{cls._database}.db"), lambda: cls.from_local(folder).dispose())
        return cls(create_db_conn_string(folder, cls._database), inst_data)


class Runs(_OneFile, SqliteRunStorage):
    _database = "runs"


class Ticks(_OneFile, SqliteScheduleStorage):
    _database = "schedules"

"""What the store keeps of each training run: a record, its losses, and tables that the catalog shows as views.

All of it lies under `runs/`, outside every fingerprint, so a run makes no snapshot and `gc` leaves it alone.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.store.objects import FORMAT, Store, digest, replacing, write_atomically


class Score(msgspec.Struct, frozen=True):
    value: float
    eval_version: str = ""
    prompts: str = ""
    scorer: str = ""
    lower_is_better: bool = False

    @property
    def terms(self) -> tuple[object, ...]:
        """Two scores compare only if these are equal."""
        return self.eval_version, self.prompts, self.scorer, self.lower_is_better


class Run(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    added: str
    snapshot: str
    mixture: str
    commit: str | None
    """Of the training code. It ends in `-dirty` if there were uncommitted changes."""
    evals: dict[str, str]
    """The version of each evaluation set that the snapshot was cleaned of."""
    batch_size: int | None
    log: str
    """Relative to the project if it lies inside."""
    log_size: int = 0
    log_head: str = ""
    """A hash of the log's start, which tells a log that grew from another run's log in the same place."""
    restarted: bool = False
    scores: dict[str, Score] = {}
    format: int = FORMAT


def log_files(path: Path) -> list[Path]:
    """A folder is TensorBoard's. Its files' names begin with the time, so they sort as they were written."""
    return sorted(path.rglob("*tfevents*"), key=lambda file: file.name) if path.is_dir() else [path]


def log_size(path: Path) -> int:
    return sum(file.stat().st_size for file in log_files(path) if file.exists())


def all_runs(store: Store) -> list[Run]:
    """Oldest first."""
    runs = []
    for path in (store.root / "runs" / "records").glob("*.json"):
        fields = msgspec.json.decode(path.read_bytes())
        if fields["format"] > FORMAT:
            raise CorpusError(f"The run in {path} was recorded by a newer corpus-assets. Upgrade to open it.")
        runs.append(msgspec.convert(fields, Run))
    return sorted(runs, key=lambda run: run.added)


def find_run(store: Store, name: str | None) -> Run:
    """Left out, the newest."""
    runs = {run.name: run for run in all_runs(store)}
    if not runs:
        raise CorpusError("No training run is recorded yet. Add one with `corpus runs add LOG --snapshot S`.")
    if name is not None and name not in runs:
        raise CorpusError(f"There is no run `{name}`. {nearest(name, runs)}")
    return runs[name or next(reversed(runs))]


def save_run(store: Store, run: Run) -> None:
    write_atomically(_path(store, "records", run.name, "json"), msgspec.json.format(msgspec.json.encode(run)))


def delete_run(store: Store, name: str) -> None:
    record = _path(store, "records", name, "json")
    record.unlink()
    for table in record.parent.parent.glob(f"*/{record.stem}.parquet"):
        table.unlink()


def save_table(store: Store, view: str, run: str, rows: Any, columns: Mapping[str, Any] | None = None) -> None:
    """`rows` is whatever Polars makes a table of."""
    import polars as pl

    table = pl.DataFrame(rows, columns)
    with replacing(_path(store, view, run)) as draft:
        table.with_columns(run=pl.lit(run)).select("run", *table.columns).write_parquet(draft, compression="lz4")


def read_rows(store: Store, view: str, runs: Sequence[Run]) -> list[dict[str, Any]]:
    import polars as pl

    return [row for run in runs for row in pl.read_parquet(_path(store, view, run.name), glob=False).to_dicts()]


def _path(store: Store, folder: str, run: str, suffix: str = "parquet") -> Path:
    return store.root / "runs" / folder / f"{digest(run)[:16]}.{suffix}"

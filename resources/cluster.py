"""Compute on a Dask scheduler. Its workers run the same functions as local ones, and see the store at the same path."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import corpus_assets
from corpus_assets.errors import CorpusError, listed
from corpus_assets.resources.progress import tracked
from corpus_assets.stage.compute import Result, Task
from corpus_assets.store.objects import Store

_PATIENCE = 30


class Cluster:
    def __init__(self, address: str, store: Store, *, progress: bool = False) -> None:
        self._address, self._store, self._progress = address, store, progress
        self._client: Any = None

    def __enter__(self) -> Cluster:
        try:
            from distributed import Client
        except ImportError:
            raise CorpusError('A `scheduler` needs the `cluster` extra: pip install "corpus-assets[cluster]"') from None
        try:
            self._client = Client(self._address, timeout=_PATIENCE, set_as_default=False)
            self._client.wait_for_workers(1, timeout=_PATIENCE)
            with self._store.scratch() as probe:
                probe.touch()
                seen = self._client.run(_surroundings, str(probe))
        except (OSError, ImportError, ValueError) as error:
            self.__exit__()
            raise CorpusError(f"The Dask scheduler at {self._address} cannot be used: {error}") from None
        if astray := [worker for worker, found in seen.items() if found != (corpus_assets.__version__, True)]:
            self.__exit__()
            raise CorpusError(
                f"Every worker needs corpus-assets {corpus_assets.__version__}, and the store mounted at "
                f"{self._store.root}. These lack one or the other: {listed(astray)}."
            )
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.close()

    def prepare(self, modules: Iterable[str], size: int) -> None:
        pass

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], *, label: str, sizes: Sequence[int]
    ) -> Iterator[Result]:
        """A dead worker's tasks go to another. A task may run twice, since it only adds to the store."""
        # Pickled here, or Dask would look inside each argument for tasks of its own.
        futures = {
            place: self._client.submit(_call, pickle.dumps((function, task)), pure=False, priority=sizes[place])
            for place, task in enumerate(tasks)
        }
        return tracked([partial(_result, futures, place) for place in futures], label, sizes, wanted=self._progress)


def _result(futures: dict[int, Any], place: int) -> Any:
    """The future is let go, so that its worker can forget the result."""
    from distributed import KilledWorker

    try:
        return futures.pop(place).result()
    except KilledWorker:
        raise CorpusError(
            "Several workers died on one shard, most likely for lack of memory. Finished shards are kept."
        ) from None


def _call(work: bytes) -> Any:
    function, task = pickle.loads(work)
    return function(task)


def _surroundings(probe: str) -> tuple[str, bool]:
    return corpus_assets.__version__, Path(probe).exists()

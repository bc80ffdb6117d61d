"""Local compute: worker processes, forked from one that has already imported what they need."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from corpus_assets.errors import CorpusError
from corpus_assets.resources.forkserver import FORKSERVER
from corpus_assets.resources.progress import progress_bar, tracked
from corpus_assets.stage.compute import Result, Task

# Less work than this is done sooner than workers would start.
_WORTH_WORKERS = 8 << 20
_DIED = (
    "A worker process died, most likely for lack of memory. Finished shards are kept: "
    "build again, with fewer `--workers` if it recurs."
)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, workers: int = 0, *, progress: bool = False) -> None:
        self._workers = workers or core_count()
        self._progress = progress
        self._preloaded: list[str] = []
        self._executor: ProcessPoolExecutor | None = None
        # Handing over the first task waits for the fork server, and the caller has better things to do.
        self._hand = ThreadPoolExecutor(1)

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error and self._executor:
            self._kill_workers(self._executor)
            FORKSERVER.leave(self)
        self._hand.shutdown(cancel_futures=True)
        if self._executor:
            if error:
                self._kill_workers(self._executor)  # one may have started since
            self._executor.shutdown(cancel_futures=True)
        if self._preloaded:
            FORKSERVER.leave(self)

    def prepare(self, modules: Iterable[str], size: int) -> None:
        if not self._preloaded and self._workers > 1 and size >= _WORTH_WORKERS:
            self._preloaded = [__name__, *modules]
            FORKSERVER.start(self._preloaded)

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], *, label: str, sizes: Sequence[int]
    ) -> Iterator[Result]:
        if len(tasks) > 1:
            self.prepare([function.__module__], sum(sizes))
        if not (tasks and self._preloaded):
            return tracked([partial(function, task) for task in tasks], label, sizes, wanted=self._progress)
        if not self._executor:
            FORKSERVER.start(self._preloaded, self)
            context = multiprocessing.get_context("forkserver")
            self._executor = ProcessPoolExecutor(self._workers, context, _set_up_worker)
        return self._results(self._hand.submit(_submit, self._executor, function, tasks, sizes), label, sizes)

    def _results(self, handed: Future[dict[int, Future[Result]]], label: str, sizes: Sequence[int]) -> Iterator[Result]:
        with progress_bar(label, sizes, wanted=self._progress) as done:
            try:
                futures = handed.result()
                for place, future in futures.items():
                    future.add_done_callback(lambda _, place=place: done(place))  # type: ignore[misc]
                for place in range(len(futures)):
                    yield futures.pop(place).result()
            except (BrokenProcessPool, MemoryError):
                raise CorpusError(_DIED) from None

    @staticmethod
    def _kill_workers(executor: ProcessPoolExecutor) -> None:
        """What a worker has not committed is scratch."""
        for worker in list(executor._processes.values()):
            worker.kill()


def _submit(
    executor: ProcessPoolExecutor, function: Callable[[Task], Result], tasks: Sequence[Task], sizes: Sequence[int]
) -> dict[int, Future[Result]]:
    longest_first = sorted(range(len(tasks)), key=lambda place: -sizes[place])
    try:
        return {place: executor.submit(function, tasks[place]) for place in longest_first}
    except (EOFError, ConnectionError):  # the fork server itself is gone
        raise CorpusError(_DIED) from None


def _set_up_worker() -> None:
    """Ends a worker when its build does, even by `kill -9`. Ctrl-C is the build's to handle."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(200_000, 20, 100)  # a shard's records all live until it is done
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()

"""Local compute: worker processes, forked from one that has already imported what they need."""

from __future__ import annotations

import gc
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial

from corpus_assets.errors import CorpusError
from corpus_assets.resources.progress import progress_bar, tracked
from corpus_assets.stage.compute import Result, Task

# Less work than this is done sooner than workers would start.
_WORTH_WORKERS = 8 << 20
# A worker is one core, so the libraries in it must not each start a thread for every core.
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# Every shard needs the same buffers again. Given back to the system in between, each page would be faulted in anew.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 29),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, workers: int = 0, *, progress: bool = False) -> None:
        self._workers = workers or core_count()
        self._progress = progress
        self._executor: ProcessPoolExecutor | None = None

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._executor:
            for worker in self._executor._processes.values() if error else ():
                worker.kill()  # what a worker has not committed is scratch
            self._executor.shutdown(cancel_futures=True)
            # Waited for, so that no process is left and its CPU time counts as ours.
            multiprocessing.forkserver._forkserver._stop()  # type: ignore[attr-defined]

    def prepare(self, modules: Iterable[str], size: int) -> None:
        if not self._executor and self._workers > 1 and size >= _WORTH_WORKERS:
            self._start(modules)

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], *, label: str, sizes: Sequence[int]
    ) -> Iterator[Result]:
        if not tasks:
            return iter(())
        if not self._executor and (self._workers == 1 or len(tasks) == 1 or sum(sizes) < _WORTH_WORKERS):
            return tracked([partial(function, task) for task in tasks], label, sizes, wanted=self._progress)
        executor = self._executor or self._start([function.__module__])
        with _deaths_explained():
            longest_first = sorted(range(len(tasks)), key=lambda place: -sizes[place])
            futures = {place: executor.submit(function, tasks[place]) for place in longest_first}
        return self._results(futures, label, sizes)

    def _results(self, futures: dict[int, Future[Result]], label: str, sizes: Sequence[int]) -> Iterator[Result]:
        with progress_bar(label, sizes, wanted=self._progress) as done, _deaths_explained():
            for place, future in futures.items():
                future.add_done_callback(lambda _, place=place: done(place))  # type: ignore[misc]
            for place in range(len(futures)):
                yield futures.pop(place).result()

    def _start(self, modules: Iterable[str]) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, *modules])
        ours = dict(os.environ)
        try:
            os.environ.update(_ONE_THREAD | _KEEP_MEMORY)
            multiprocessing.forkserver.ensure_running()
        finally:
            for name in _ONE_THREAD | _KEEP_MEMORY:
                del os.environ[name]
            os.environ.update(ours)
        self._executor = ProcessPoolExecutor(self._workers, context, _set_up_worker)
        return self._executor


@contextmanager
def _deaths_explained() -> Iterator[None]:
    try:
        yield
    except (BrokenProcessPool, MemoryError):
        raise CorpusError(
            "A worker process died, most likely for lack of memory. Finished shards are kept: "
            "build again, with fewer `--workers` if it recurs."
        ) from None


def _set_up_worker() -> None:
    """Ends a worker when its build does, even by `kill -9`. Ctrl-C is the build's to handle."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(200_000, 20, 100)  # a shard's records all live until it is done
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()

"""The process that workers are forked from. Python has one for a whole program, so pools share it."""

import multiprocessing
import multiprocessing.forkserver
import multiprocessing.resource_tracker
import os
import signal
import threading
from collections.abc import Iterable
from typing import Any

PRELOAD_VARIABLE = "CORPUS_PRELOAD"
# A worker is one core, so the libraries in it must not each start a thread for every core.
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# Every shard needs the same buffers again. Given back to the system in between, each page would be faulted in anew.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 29),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class _Shared:
    def __init__(self) -> None:
        self._server: Any = multiprocessing.forkserver._forkserver
        self._lock = threading.Lock()
        self._users: set[object] = set()
        self._ours: int | None = None
        """Its process id, unless the program that called us had started it."""

    def start(self, modules: Iterable[str], user: object | None = None) -> None:
        """It imports the modules in the background, and stays at least until `user` leaves."""
        with self._lock:
            self._users |= {user} - {None}
            if self._server._forkserver_pid is None:
                preload = {PRELOAD_VARIABLE: " ".join([str(os.getpid()), *modules])}
                self._launch(_ONE_THREAD | _KEEP_MEMORY | preload)
                self._ours = self._server._forkserver_pid

    def leave(self, user: object) -> None:
        """The last to leave ends it, even in the middle of compiling, and waits: no process is left behind."""
        with self._lock:
            self._users.discard(user)
            if self._ours and self._ours == self._server._forkserver_pid and not self._users:
                os.kill(self._ours, signal.SIGKILL)
                self._server._stop()

    def _launch(self, variables: dict[str, str]) -> None:
        multiprocessing.resource_tracker.ensure_running()  # first, since it unblocks SIGINT
        environment, modules = dict(os.environ), self._server._preload_modules
        # It inherits the block, and so do the workers: Ctrl-C is the build's to handle.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            os.environ.update(variables)
            self._server.set_forkserver_preload(["corpus_assets.resources.preload"])
            self._server.ensure_running()
        finally:
            self._server.set_forkserver_preload(modules)
            for name in variables:
                del os.environ[name]
            os.environ.update(environment)
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


FORKSERVER = _Shared()

"""What the fork server imports, and nothing else may. On a first run it compiles kernels, which takes a while."""

import contextlib
import importlib
import os
import signal

from corpus_assets.resources.forkserver import PRELOAD_VARIABLE

_parent, *_modules = os.environ.pop(PRELOAD_VARIABLE).split()


def _end_if_orphaned(*_: object) -> None:
    if os.getppid() != int(_parent):
        os._exit(1)


# A timer and no thread, since this process will fork.
signal.signal(signal.SIGALRM, _end_if_orphaned)
signal.siginterrupt(signal.SIGALRM, False)
signal.setitimer(signal.ITIMER_REAL, 0.5, 0.5)
with contextlib.suppress(Exception):  # a worker will meet the same error, and can report it
    for _module in _modules:
        importlib.import_module(_module)
signal.setitimer(signal.ITIMER_REAL, 0)

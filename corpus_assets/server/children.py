"""Processes that end when the web server does, however it ends."""

import os
import signal
import subprocess
import sys
import threading
from importlib import metadata
from pathlib import Path


def start(module: str, home: Path, *arguments: str) -> subprocess.Popen[bytes]:
    """Leaving its `with` block closes its standard input, and waits for it."""
    command = [sys.executable, "-m", f"{__package__}.{module}", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, cwd=home, start_new_session=True)


def become(command: str) -> None:
    """Runs one of Dagster's commands with this process's arguments, until standard input closes."""
    threading.Thread(target=_end_with_input, daemon=True).start()
    metadata.entry_points(group="console_scripts")[command].load()()


def _end_with_input() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGTERM)

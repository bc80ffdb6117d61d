"""Dagster's own storage, kept in the project so that terminal runs and the UI share one history."""

import os
from pathlib import Path

from corpus_assets.project import PRIVATE
from corpus_assets.store.objects import write_atomically

PROJECT_VARIABLE = "CORPUS_PROJECT"
_SETTINGS = """\
# Written once by corpus-assets; edit it as you like.
telemetry:
  enabled: false
nux:
  enabled: false
# Builds of one project take turns under its own lock, so a queue would only add waiting.
run_coordinator:
  module: dagster._core.run_coordinator
  class: DefaultRunCoordinator
python_logs:
  python_log_level: WARNING
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def dagster_home(root: Path) -> Path:
    home = root / PRIVATE / "dagster"
    if not (home / "dagster.yaml").exists():
        write_atomically(home / "dagster.yaml", _SETTINGS.encode())
        write_atomically(root / PRIVATE / ".gitignore", b"*\n")
    return home


def project_folder() -> Path:
    """The project that a Dagster process serves."""
    return Path(os.environ.get(PROJECT_VARIABLE, ".")).resolve()

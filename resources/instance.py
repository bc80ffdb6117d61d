"""Dagster's own storage, kept in the project so that terminal runs and the UI share one history."""

import json
import os
from pathlib import Path

import dagster as dg

from corpus_assets.errors import CorpusError
from corpus_assets.project import PRIVATE
from corpus_assets.store.objects import write_atomically

PROJECT_VARIABLE = "CORPUS_PROJECT"
_OURS = "# Written by corpus-assets. Remove this line to keep edits of your own.\n"
_POSTGRES = "It needs the `postgres` extra, a running server, and a URL that starts with postgresql+psycopg2://."
_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Builds of one project take turns under its own lock, so a queue would only add waiting.
run_coordinator:
  module: dagster._core.run_coordinator
  class: DefaultRunCoordinator
run_launcher:
  module: corpus_assets.resources.launcher
  class: Launcher
event_log_storage:
  module: corpus_assets.resources.event_log
  class: EventLog
  config:
    base_dir: {history}
run_storage:
  module: corpus_assets.resources.sqlite
  class: Runs
  config:
    base_dir: {history}
schedule_storage:
  module: corpus_assets.resources.sqlite
  class: Ticks
  config:
    base_dir: {schedules}
python_logs:
  python_log_level: WARNING
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def dagster_home(root: Path) -> Path:
    home = root / PRIVATE / "dagster"
    path = home / "dagster.yaml"
    folders = {name: json.dumps(str(home / name), ensure_ascii=False) for name in ("history", "schedules")}
    settings = _OURS + _SETTINGS.format(**folders)
    found = path.read_text(encoding="utf-8") if path.exists() else _OURS
    if found.startswith(_OURS) and found != settings:  # new, or moved with the project
        write_atomically(path, settings.encode())
        write_atomically(root / PRIVATE / ".gitignore", b"*\n")
    return home


def open_instance(root: Path) -> dg.DagsterInstance:
    settings = dagster_home(root) / "dagster.yaml"
    try:
        instance = dg.DagsterInstance.from_config(str(settings.parent))
    except Exception as error:  # each storage and each driver has errors of its own
        advice = f"\n{_POSTGRES}" if "postgres_url" in settings.read_text(encoding="utf-8") else ""
        cause = str(error.__cause__ or error).strip()
        raise CorpusError(f"{settings}: Dagster's history cannot be opened. {cause}{advice}") from None
    # PostgreSQL would otherwise get a new connection for each statement.
    instance.optimize_for_webserver(statement_timeout=0, pool_recycle=60, max_overflow=20)
    return instance


def project_folder() -> Path:
    """The project that a Dagster process serves."""
    return Path(os.environ.get(PROJECT_VARIABLE, ".")).resolve()

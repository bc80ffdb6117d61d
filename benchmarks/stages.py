"""Runs a few stages of a throw-away project in this process, so that their cost can be told from the rest."""

import json
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from corpus_assets.engine.build import Build
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.project import Project
from corpus_assets.recipe.rules import SENSITIVE
from corpus_assets.stage.compute import Inline
from corpus_assets.store.state import State
from corpus_assets.store.tables import read_table
from corpus_assets.store.views import connect


def write_records(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write_recipe(root: Path, profiles: Mapping[str, str], **more: Any) -> None:
    """A source `data/NAME` for each name, with only the rules that the gate demands."""
    sources = {name: {"path": f"data/{name}", "license": "own"} for name in profiles}
    domains: dict[str, Any] = {name: {"profile": profile} for name, profile in profiles.items()}
    recipe = {"sources": sources, "domains": domains, **more}
    (root / "corpus.yaml").write_text(json.dumps(recipe))
    for name, domain in Project.open(root).recipe.domains.items():
        domains[name]["rules"] = {rule: False for rule in domain.rules if rule not in SENSITIVE}
    (root / "corpus.yaml").write_text(json.dumps(recipe))


def make(root: Path, *assets: str) -> tuple[float, State]:
    """The CPU-seconds of making these assets and whatever they still lack."""
    project = Project.open(root)
    with project.store.locked():
        survey = Survey(project)
        started = time.process_time()
        Build(survey, Inline(), connect).run(Targets(assets))
        return time.process_time() - started, survey.state


def shard_tables(root: Path, state: State, stage: str, *columns: str) -> pa.Table:
    store = Project.open(root).store
    return pa.concat_tables(read_table(store, own.outputs[stage].files["table"], columns) for _, own in state.shards())

"""The user's keep and drop decisions: a table with the columns `doc`, `decision` and, if wanted, `source` and `note`."""

import csv
import functools
import io
from collections.abc import Iterable
from pathlib import Path

from corpus_assets.errors import CorpusError
from corpus_assets.project import Project
from corpus_assets.recipe.base import RecipeFile


@functools.lru_cache(maxsize=64)
def read_decisions(file: RecipeFile, source: str) -> dict[str, str]:
    """`keep` or `drop` for each `doc_id` or `source_id` that may be in this source. A later row wins."""
    decided = {}
    for line, row in enumerate(csv.DictReader(io.StringIO(file.read().decode("utf-8-sig"))), 2):
        decision = (row.get("decision") or "").strip().lower()
        if not row.get("doc") or decision not in ("keep", "drop"):
            raise CorpusError(f"{file.path}:{line}: a row needs a `doc` and a `decision` of keep or drop.")
        if row.get("source") in (None, "", source):
            decided[row["doc"].strip()] = decision
    return decided


def add_decisions(project: Project, doc_ids: Iterable[str], decision: str, note: str) -> Path:
    path = project.recipe.decisions.location if project.recipe.decisions else project.root / "decisions.csv"
    with path.open("a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        if not file.tell():
            writer.writerow(["doc", "decision", "source", "note"])
        writer.writerows([doc_id, decision, "", note] for doc_id in doc_ids)
    return path

"""The user's keep and drop decisions: a table with the columns `doc` and `decision`, and if wanted `source`."""

import csv
import functools
from collections.abc import Iterable
from pathlib import Path

from corpus_assets.errors import CorpusError
from corpus_assets.intake.fields import cell_text, folded
from corpus_assets.intake.readers import read_records, under
from corpus_assets.project import Project
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.store.objects import replacing

_DOC = tuple(map(folded, ("doc", "doc_id", "source_id", "id")))


@functools.lru_cache(maxsize=64)
def read_decisions(file: RecipeFile, source: str | None) -> dict[str, str]:
    """`keep` or `drop` for each `doc_id` or `source_id` that may be in this source, or in any. A later row wins."""
    rows = [row for row in _rows(file) if source is None or folded(row["source"]) in ("", folded(source))]
    return {row["doc"]: row["decision"] for row in rows}


def add_decisions(project: Project, doc_ids: Iterable[str], decision: str, note: str) -> Path:
    file = project.recipe.decisions
    path = file.location if file else project.root / "decisions.csv"
    if path.suffix.lower() != ".csv":
        raise CorpusError(f"{path.name} is not a CSV file, so add the rows yourself: {', '.join(doc_ids)}.")
    # A spreadsheet would run a cell that begins like a formula.
    note = f"'{note}" if note.lstrip().startswith(("=", "+", "-", "@")) else note
    rows = [*(_rows(file) if file else []), *({"doc": doc, "decision": decision, "note": note} for doc in doc_ids)]
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as out:
        writer = csv.DictWriter(out, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def _rows(file: RecipeFile) -> list[dict[str, str]]:
    rows = []
    for line, record in read_records(file.read(), file.path, under("doc", "decision")):
        named = {folded(name): name for name in record}
        cells = {name: cell_text(value) for name, value in record.items()}
        doc = next((cells.pop(named[name]) for name in _DOC if name in named), "")
        decision, source = (cells.pop(named.get(name, ""), "") for name in ("decision", "source"))
        if not doc or folded(decision) not in ("keep", "drop"):
            raise CorpusError(f"{file.path}:{line}: a row needs a `doc` and a `decision` of keep or drop.")
        rows.append({"doc": doc, "decision": folded(decision), "source": source} | cells)
    return rows

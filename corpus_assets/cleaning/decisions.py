"""The user's keep and drop decisions: a CSV file with the columns `doc`, `decision` and, if wanted, `source`."""

import csv
import functools
import io

from corpus_assets.errors import CorpusError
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

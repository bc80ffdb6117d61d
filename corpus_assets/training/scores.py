"""Evaluation scores, and which earlier run each may be compared with."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from corpus_assets.errors import CorpusError
from corpus_assets.store.snapshots import Finding
from corpus_assets.training.records import Run

MOST_FALL = 0.05
COLUMNS = {
    "skill": str,
    "score": float,
    "eval_version": str,
    "prompts": str,
    "scorer": str,
    "compared_with": str,
    "before": float,
    "change": float,
    "fell": bool,
    "note": str,
}


def read_scores(given: Iterable[str], root: Path) -> dict[str, float]:
    """Each is `SKILL=SCORE`, or a file: rows of `skill` and `score`, or one record with a field for each skill."""
    scores: dict[str, float] = {}
    for item in given:
        if (path := root / item).is_file():
            scores |= _scores_in(path)
        elif "=" in item.strip()[1:]:
            skill, _, value = item.rpartition("=")
            scores[skill.strip()] = _number(skill, value)
        else:
            raise CorpusError(f"`{item}` is neither a file nor a score. Write it like `gsm8k=0.41`.")
    return scores


def _scores_in(path: Path) -> dict[str, float]:
    from corpus_assets.intake.fields import cell_text, folded
    from corpus_assets.intake.readers import read_records, under

    scores: dict[str, float] = {}
    for line, record in read_records(path.read_bytes(), path.name, under("skill", "score")):
        fields = {folded(name): value for name, value in record.items()}
        long = "skill" in fields or "score" in fields
        for name, value in [(fields.get("skill"), fields.get("score"))] if long else record.items():
            if not (skill := cell_text(name)):
                raise CorpusError(f"{path.name}:{line}: a score needs its `skill`.")
            if scores.setdefault(skill, number := _number(skill, value)) != number:
                raise CorpusError(f"{path.name}:{line}: `{skill}` has a second score. Keep one.")
    if not scores:
        raise CorpusError(f"{path.name} holds no score. It needs the columns `skill` and `score`.")
    return scores


def _number(skill: str, value: object) -> float:
    # `1,234` could be either, so only other commas are decimal.
    text = re.sub(r"^(-?0),|,(?=\d\d? ?%?$)", r"\1.", unicodedata.normalize("NFKC", str(value)).strip())
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise CorpusError(f"The score of `{skill}` is not a number. Write it like 0.41 or 41%.")
    return number


def compare_scores(run: Run, earlier: Sequence[Run]) -> list[dict[str, Any]]:
    """Each score beside that of the latest earlier run with the same evaluation version, prompts and scorer."""
    rows = []
    for skill, score in run.scores.items():
        row: dict[str, Any] = dict.fromkeys(COLUMNS) | {"skill": skill, "score": score.value, "fell": False}
        row |= {"eval_version": score.eval_version, "prompts": score.prompts, "scorer": score.scorer}
        scored = [other for other in reversed(earlier) if skill in other.scores]
        if other := next((other for other in scored if other.scores[skill].terms == score.terms), None):
            before = other.scores[skill].value
            change = (score.value - before) / abs(before) if before else None
            fell = round((change or 0) * (1 if score.lower_is_better else -1), 9) > MOST_FALL
            row |= {"compared_with": other.name, "before": before, "change": change, "fell": fell}
            if fell and other.snapshot != run.snapshot:
                row["note"] = f"See `corpus diff {other.snapshot} {run.snapshot}`."
            elif fell:
                row["note"] = "Both runs used the same snapshot, so look at the training code."
        elif scored:
            row["note"] = f"Not compared: {scored[0].name} had another evaluation version, prompts or scorer."
        rows.append(row)
    return rows


def skills_hold(runs: Sequence[Run]) -> Finding:
    """The check on the newest of these runs that has scores."""
    scored = [run for run in runs if run.scores]
    rows = [row for run in scored[-1:] for row in compare_scores(run, scored[:-1]) if row["fell"]]
    told = [f"`{r['skill']}` is {abs(r['change']):.1%} worse than in {r['compared_with']}. {r['note']}" for r in rows]
    return Finding(not rows, " ".join(told) or f"No skill fell by over {MOST_FALL:.0%}.", rows)

"""Label Studio's JSON export, as one record a vote. Its CSV and JSON-MIN exports are in that form already."""

from collections.abc import Iterable, Iterator
from typing import Any

from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.intake.records import Record

_VOTES = ("choices", "rating", "taxonomy", "selected")


def is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)


def votes_of(tasks: Iterable[tuple[int, Record]], path: str, control: str | None) -> Iterator[tuple[int, Record]]:
    """A skipped task is a blank vote. Predictions and drafts are no votes."""
    controls: set[str] = set()
    for line, task in tasks:
        try:
            for annotation in task["annotations"]:
                chosen = {} if annotation.get("was_cancelled") else dict(_choices(annotation.get("result") or ()))
                controls.update(chosen)
                who = annotation.get("completed_by")
                vote = {
                    "annotator": who.get("email") or who.get("id") if isinstance(who, dict) else who,
                    "time": annotation.get("updated_at") or annotation.get("created_at"),
                    control or "label": chosen.get(control) if control else next(iter(chosen.values()), None),
                }
                yield line, {"id": task.get("id"), **task["data"], **vote}
        except (AttributeError, KeyError, TypeError):
            raise CorpusError(f"{path}:{line}: this is not a task as Label Studio exports it. Export again.") from None
    if not controls:
        raise CorpusError(f"{path} holds no choices or ratings. Spans and free text cannot be compared as labels.")
    if control and control not in controls:
        raise CorpusError(f"{path} has no control `{control}`. {nearest(control, controls)}")
    if not control and len(controls) > 1:
        raise CorpusError(f"{path} has the controls {listed(sorted(controls))}. Name one as `columns.label`.")


def _choices(results: Iterable[Record]) -> Iterator[tuple[str, Any]]:
    for result in results:
        value = result.get("value") or {}
        for kind in _VOTES:
            if kind in value and "start" not in value:
                chosen = [" > ".join(path) for path in value[kind]] if kind == "taxonomy" else value[kind]
                yield str(result.get("from_name")), chosen

"""What a classifier learns from: a file of labels, a label set, or a good and a bad source."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.cleaning.linear import Numbers
from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.intake.fields import cell_text, folded
from corpus_assets.intake.readers import read_records
from corpus_assets.intake.records import Record
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.cleaning import Classifier
from corpus_assets.stage.sample import Sample

_SIDE_BYTES, _LONGEST = 4_000_000, 2000
_IDS = ("doc", "doc_id", "item", "source_id", "id")
_YES, _NO = {"1", "true", "yes"}, {"0", "false", "no"}


def examples(name: str, classifier: Classifier, sample: Sample) -> tuple[list[str], Numbers]:
    """Texts, and for each the share of its votes that went to the label."""
    if classifier.labels:
        file = classifier.labels
        return _labelled(name, file, read_records(file.read(), file.path), classifier.label, sample)
    if given := classifier.label_set:
        from corpus_assets.labeling.task import Task

        own = replace(sample, shards=[shard for shard in sample.shards if given.source in (None, shard.source)])
        return _labelled(name, given.path[0], Task(name, given).examples(), classifier.label, own)
    good, bad = (_drawn(name, sources, sample) for sources in (classifier.good, classifier.bad))
    # Sides of like size, or the larger source would win by weight alone.
    good, bad = good[: 2 * len(bad)], bad[: 2 * len(good)]
    return [*good, *bad], np.repeat([1.0, 0.0], [len(good), len(bad)])


def _drawn(name: str, sources: tuple[str, ...], sample: Sample) -> list[str]:
    known = {shard.source for shard in sample.shards}
    if missing := [source for source in sources if source not in known]:
        raise CorpusError(f"Classifier `{name}`: no source `{missing[0]}` has documents. {nearest(missing[0], known)}")
    side = replace(sample, shards=[shard for shard in sample.shards if shard.source in sources])
    texts: list[str] = side.documents(size=_SIDE_BYTES, longest=_LONGEST)["text"].to_pylist()
    return texts


def _labelled(
    name: str, file: RecipeFile, records: Iterable[tuple[int, Record]], wanted: str | None, sample: Sample
) -> tuple[list[str], Numbers]:
    by_text: dict[str, list[str]] = defaultdict(list)
    by_id: dict[str, list[str]] = defaultdict(list)
    for line, record in records:
        cells = {folded(key): cell_text(value) for key, value in record.items()}
        doc = next((cells[key] for key in _IDS if cells.get(key)), None)
        if not cells.get("text") and not doc:
            raise CorpusError(f"{file.path}:{line}: a row needs `label`, and `text` or a document's id in `doc`.")
        if label := _spelled(cells.get("label", "")):  # one with none is yet to be labelled
            (by_text[cells["text"]] if cells.get("text") else by_id[doc or ""]).append(label)
    for doc, text in _texts_of(list(by_id), sample).items():
        by_text[text] += by_id[doc]
    if not by_text:
        fault = "names no document of the corpus" if by_id else "has no row with a `label`"
        raise CorpusError(f"Classifier `{name}`: {file.path} {fault}.")
    labels = {label for votes in by_text.values() for label in votes}
    chosen = {_spelled(wanted)} if wanted else _YES if labels <= _YES | _NO else set()
    if not chosen & labels:
        raise CorpusError(
            f"Classifier `{name}`: set `label` to the one to score. {file.path} has {listed(sorted(labels))}."
        )
    return list(by_text), np.array([sum(vote in chosen for vote in votes) / len(votes) for votes in by_text.values()])


def _spelled(label: str) -> str:
    """Whatever its case or width; and `1.0` is `1`, since tools write either."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", label).lower())


def _texts_of(ids: list[str], sample: Sample) -> dict[str, str]:
    found: dict[str, str] = {}
    for shard in sample.shards if ids else ():
        for column in ("doc_id", "source_id"):
            rows = pc.is_in(shard.table("extracted", "source_id")[column], pa.array(ids, pa.string()))
            if pc.any(rows).as_py():
                table = shard.documents("source_id").filter(rows)
                found |= zip(table[column].to_pylist(), sample.mask(table["text"]).to_pylist(), strict=True)
        shard.held.clear()
    return dict(sorted(found.items()))

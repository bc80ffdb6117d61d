"""Trains and pins a domain's classifiers, with figures from examples that training did not see."""

import functools
import zlib
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from corpus_assets.cleaning import hub
from corpus_assets.cleaning.examples import examples
from corpus_assets.cleaning.linear import LinearModel, Numbers
from corpus_assets.cleaning.stages import ClassifierSettings
from corpus_assets.errors import CorpusError
from corpus_assets.recipe.cleaning import Classifier
from corpus_assets.stage.sample import Sample
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.tables import put_table

_LEAST_OF_EACH, _HELD_OUT = 10, 5
_FIGURES = pa.schema(
    {"classifier": pa.string(), "examples": pa.int64(), "held_out": pa.int64()}
    | dict.fromkeys(("accuracy", "precision", "recall", "f1"), pa.float64())
)


def pin_classifiers(*, sample: Sample, settings: ClassifierSettings) -> Output:
    if not settings.classifiers:
        return Output({})
    files: dict[str, str] = {}
    facts: dict[str, dict[str, Any]] = {}
    for name, classifier in sorted(settings.classifiers.items()):
        if classifier.model:
            revision = hub.revision_of(classifier.model)
            facts[name] = {"revision": revision, "place": hub.label_place(classifier.model, revision, classifier.label)}
        else:
            trained, facts[name] = train(name, *examples(name, classifier, sample))
            files[f"{name}.weights"] = sample.store.put(zlib.compress(trained.weights.astype("<f2").tobytes()))
    figures = pa.Table.from_pylist([{"classifier": name} | found for name, found in facts.items()], _FIGURES)
    return Output(files | {"table": put_table(sample.store, figures)}, {"classifiers": facts})


def train(name: str, texts: list[str], targets: Numbers) -> tuple[LinearModel, dict[str, Any]]:
    """A model of all the examples, and the figures of one that was trained without a fifth of them."""
    ones = int((targets > 0.5).sum())
    if min(ones, len(targets) - ones) < _LEAST_OF_EACH:
        raise CorpusError(
            f"Classifier `{name}` has {ones} examples of what it should score high and {len(targets) - ones} of the "
            f"rest. It needs {_LEAST_OF_EACH} of each, and does better with hundreds."
        )
    column = pa.chunked_array([pa.array(texts, pa.large_string())])
    # By content, so that a repeated text is on one side only.
    held = np.array([xxhash.xxh3_64_intdigest(text.encode()) % _HELD_OUT == 0 for text in texts])
    figures: dict[str, Any] = {"examples": len(texts), "held_out": int(held.sum())}
    if 0 < held.sum() < len(held):
        scores = LinearModel.fit(column.filter(~held), targets[~held]).score(column.filter(held))
        figures |= judged(scores, targets[held])
    return LinearModel.fit(column, targets), figures


def judged(scores: Numbers, targets: Numbers) -> dict[str, float]:
    said, true = scores > 0.5, targets > 0.5
    hits = (said & true).sum()
    figures = {
        "accuracy": (said == true).mean(),
        "precision": hits / max(said.sum(), 1),
        "recall": hits / max(true.sum(), 1),
        "f1": 2 * hits / max(said.sum() + true.sum(), 1),
    }
    return {name: round(float(value), 4) for name, value in figures.items()}


def classifier_scores(store: Store, pin: Output, name: str, classifier: Classifier, texts: pa.ChunkedArray) -> Numbers:
    facts = pin.stats["classifiers"][name]
    if classifier.model:
        return hub.label_scores(classifier.model, facts["revision"], facts["place"], texts)
    return _model(store, pin.files[f"{name}.weights"]).score(texts)


@functools.lru_cache(maxsize=8)
def _model(store: Store, name: str) -> LinearModel:
    return LinearModel(np.frombuffer(zlib.decompress(store.read(name)), "<f2"))

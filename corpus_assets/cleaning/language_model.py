"""py3langid's model, run by a compiled kernel.

Unpacking the model takes half a second, so it is done once and kept in the user's cache folder, from where every
process maps the same pages.
"""

import contextlib
import functools
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.recipe.languages import UNKNOWN
from corpus_assets.store.objects import replacing
from corpus_assets.text.buffers import Bytes, Offsets, kernel, utf8

_PARTS = ("weights", "priors", "labels", "moves", "rows", "features")
_SCALE = 1024
_SAME = {"wuu": "zh", "yue": "zh", "zxx": UNKNOWN}


def classify(samples: pa.Array) -> tuple[NDArray[np.str_], NDArray[np.float64], NDArray[np.float64]]:
    """Each sample's language, its probability, and its lead over the median language in nats per byte."""
    weights, priors, labels, moves, rows, features = _model()
    data, offsets = utf8(samples)
    sizes = np.maximum(np.diff(offsets), 1)
    evidence = np.zeros((len(samples), len(labels)), np.float32)
    _weigh(data, offsets, weights, moves, rows, features, np.zeros(len(weights), np.int32), evidence)
    scores = evidence / _SCALE + priors
    best = scores.max(axis=1)
    odds = np.exp((scores - best[:, None]) / np.sqrt(sizes)[:, None])
    names = np.array([_SAME.get(label, label) for label in labels.tolist()])
    chosen = names[odds.argmax(axis=1)]
    probability = (odds * (names == chosen[:, None])).sum(axis=1) / odds.sum(axis=1)
    return chosen, probability, (best - np.median(scores, axis=1)) / sizes


@kernel
def _weigh(
    data: Bytes,
    offsets: Offsets,
    weights: NDArray[np.int16],
    moves: NDArray[np.uint32],
    rows: NDArray[np.uint32],
    features: NDArray[np.int32],
    counts: NDArray[np.int32],
    evidence: NDArray[np.float32],
) -> None:
    """Naive Bayes over the byte n-grams that the model's automaton finds, each weighted by log(1 + its count)."""
    found = np.empty(len(counts), np.int32)
    for row in range(len(evidence)):
        state = distinct = 0
        for at in range(offsets[row], offsets[row + 1]):
            state = moves[np.int64(rows[state]) * 256 + data[at]]
            feature = features[state]
            if feature >= 0:
                if counts[feature] == 0:
                    found[distinct] = feature
                    distinct += 1
                counts[feature] += 1
        total = evidence[row]
        for place in range(distinct):
            times, weight = np.float32(np.log1p(counts[found[place]])), weights[found[place]]
            counts[found[place]] = 0
            for language in range(len(total)):
                total[language] += times * np.float32(weight[language])


@functools.cache
def _model() -> list[NDArray[Any]]:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    paths = [cache / "corpus-assets" / f"py3langid-{version('py3langid')}" / f"{part}.npy" for part in _PARTS]
    with contextlib.suppress(OSError, ValueError, EOFError):
        return [np.asarray(np.load(path, mmap_mode="r")) for path in paths]
    parts = _unpacked()
    with contextlib.suppress(OSError):
        for path, part in zip(paths, parts, strict=True):
            with replacing(path) as draft, draft.open("wb") as file:
                np.save(file, part)
    return parts


def _unpacked() -> list[NDArray[Any]]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    parts = [
        np.rint(model.nb_ptc.astype(np.float32) * _SCALE).astype(np.int16),
        np.array(model.nb_pc, np.float32),
        np.array(model.nb_classes),
        np.asarray(model.tk_nextmove, np.uint32),
        np.asarray(model.tk_row, np.uint32),
        np.array(model.tk_output, np.int32),
    ]
    for part in parts:
        part.flags.writeable = False  # as when mapped, so that the kernel compiles once
    return parts

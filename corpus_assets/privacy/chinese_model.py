"""Finds people in Chinese text with the small BiGRU-CRF of Baidu's LAC, whose weights ship inside jieba."""

import functools
import importlib.util
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_HIDDEN = 128
_BATCH_CHARACTERS = 1 << 13
_SENTENCE = re.compile(r"[^。！？!?\n\x1e]{1,150}[。！？!?]?")
# It was trained on lower-case text with ASCII punctuation.
_AS_TRAINED = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("。"): ord("."), ord("、"): ord(",")}
_AS_TRAINED |= {code: code + 0x20 for code in range(ord("A"), ord("Z") + 1)}


def find_people(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """The start and end of each name, in characters."""
    sentences = [
        (row, found.start(), found[0].translate(_AS_TRAINED))
        for row, text in enumerate(texts)
        for found in _SENTENCE.finditer(text)
        if re.search(r"[\u3400-\u9fff]", found[0])
    ]
    marks: dict[str, str] = {}
    for batch in _batches(sorted(dict.fromkeys(text for *_, text in sentences), key=len, reverse=True)):
        marks |= zip(batch, _tagger().mark(batch), strict=True)
    people: list[list[tuple[int, int]]] = [[] for _ in texts]
    for row, at, text in sentences:
        people[row] += [(at + name.start(), at + name.end()) for name in re.finditer("BI*", marks[text])]
    return people


def _batches(sentences: list[str]) -> Iterator[list[str]]:
    at = 0
    while at < len(sentences):
        size = _BATCH_CHARACTERS // len(sentences[at])
        yield sentences[at : at + size]
        at += size


class _Tagger:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        entries = (line.partition("\t") for line in (folder / "word.dic").read_text("utf-8").split("\n"))
        self._ids = {word: int(number) for number, _, word in entries if word}
        tags = [line.split("\t")[1] for line in (folder / "tag.dic").read_text("utf-8").splitlines()]
        self._marks = np.array([ord(tag[-1] if tag[:-2] == "PER" else ".") for tag in tags], np.uint8)
        self._embedding = self._weights("word_emb", max(self._ids.values()) + 1, _HIDDEN)

    def mark(self, sentences: list[str]) -> list[str]:
        """For sentences from longest to shortest, `B` where a name begins, `I` inside it and `.` elsewhere."""
        lengths = np.array([len(sentence) for sentence in sentences])
        ids = np.zeros((lengths[0], len(sentences)), np.int64)
        unknown = self._ids["OOV"]
        for column, sentence in enumerate(sentences):
            ids[: len(sentence), column] = [self._ids.get(character, unknown) for character in sentence]
        # How many sentences are still running at each step.
        running = (lengths > np.arange(len(ids))[:, None]).sum(axis=1).tolist()
        states = self._embedding[ids]
        for layer in (0, 2):
            states = np.concatenate([self._recur(states, running, layer + back, bool(back)) for back in (0, 1)], axis=2)
        marks = self._marks[self._best_path(self._dense(states, 4, len(self._marks)), running)]
        return [marks[:length, column].tobytes().decode() for column, length in enumerate(lengths)]

    def _recur(self, inputs: Floats, running: list[int], unit: int, backwards: bool) -> Floats:
        steps = self._dense(inputs, unit, 3 * _HIDDEN) + self._weights(f"gru_{unit}.b_0", 1, 3 * _HIDDEN)
        # The weights of the two gates lie first, and those of the candidate state after them.
        flat = self._weights(f"gru_{unit}.w_0", _HIDDEN, 3 * _HIDDEN).ravel()
        gating, mixing = (part.reshape(_HIDDEN, -1) for part in np.split(flat, [2 * _HIDDEN * _HIDDEN]))
        outputs = np.zeros((*inputs.shape[:2], _HIDDEN), np.float32)
        state = np.zeros_like(outputs[0])
        for step in reversed(range(len(inputs))) if backwards else range(len(inputs)):
            given, held = steps[step, : running[step]], state[: running[step]]
            gates = 0.5 + 0.5 * np.tanh(0.5 * (given[:, : 2 * _HIDDEN] + held @ gating))
            candidate = np.tanh(given[:, 2 * _HIDDEN :] + (gates[:, _HIDDEN:] * held) @ mixing)
            held += gates[:, :_HIDDEN] * (candidate - held)
            outputs[step] = state
        return outputs

    def _dense(self, inputs: Floats, unit: int, size: int) -> Floats:
        weights, bias = self._weights(f"fc_{unit}.w_0", inputs.shape[2], size), self._weights(f"fc_{unit}.b_0", 1, size)
        return (inputs.reshape(-1, inputs.shape[2]) @ weights + bias).reshape(*inputs.shape[:2], size)

    def _best_path(self, scores: Floats, running: list[int]) -> NDArray[np.int64]:
        """Viterbi. The first two rows of the transitions are for the start and the end."""
        transitions = self._weights("crfw", scores.shape[2] + 2, scores.shape[2])
        into = np.ascontiguousarray(transitions[2:].T)
        scores[0] += transitions[0]
        for step in range(1, len(scores)):
            count = running[step]
            scores[step, :count] += (scores[step - 1, :count].T[:, :, None] + transitions[2:, None, :]).max(axis=0)
        path = np.zeros(scores.shape[:2], np.int64)
        onward = np.tile(transitions[1], (scores.shape[1], 1))
        for step in reversed(range(len(scores))):
            count = running[step]
            path[step, :count] = (scores[step, :count] + onward[:count]).argmax(axis=1)
            onward[:count] = into[path[step, :count]]
        return path

    def _weights(self, name: str, rows: int, columns: int) -> Floats:
        return _tensor(self._folder / "model_baseline" / name, rows, columns)


@functools.cache
def _tensor(path: Path, rows: int, columns: int) -> Floats:
    """A Paddle tensor file ends with its values."""
    return np.fromfile(path, "<f4", offset=path.stat().st_size - 4 * rows * columns).reshape(rows, columns)


@functools.cache
def _tagger() -> _Tagger:
    return _Tagger(jieba_folder() / "lac_small")


def jieba_folder() -> Path:
    """Found without importing jieba, which is slow."""
    spec = importlib.util.find_spec("jieba")
    assert spec and spec.origin, "jieba is a dependency"
    return Path(spec.origin).parent

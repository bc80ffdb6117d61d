"""Measures every signal of a shard in one compiled pass over its text."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.shard import Shard
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, longest, utf8
from corpus_assets.text.characters import CLASS_COUNT, HAN, KANA, LETTER, NEWLINE, SPACE, class_of, decode
from corpus_assets.text.words import EMPTY_HASH, absorb, ngram, split_words

# Columns of the counts, after one for each class of character.
_WORDS, _REPEATED_LINES, _LOOPED = range(CLASS_COUNT, CLASS_COUNT + 3)


def measure(*, shard: Shard, settings: NoSettings) -> pa.Table:
    documents = shard.documents()
    counts = _count(*utf8(documents["text"])).T
    visible = np.maximum(counts[:CLASS_COUNT].sum(axis=0) - counts[SPACE] - counts[NEWLINE], 1)
    return pa.table(
        {
            "doc_id": documents["doc_id"],
            "words": counts[_WORDS],
            "letter_share": (counts[LETTER] + counts[HAN] + counts[KANA]) / visible,
            "repeated_line_share": counts[_REPEATED_LINES] / visible,
            "loop_share": counts[_LOOPED] / np.maximum(counts[_WORDS], 1),
        }
    )


@kernel
def _count(data: Bytes, offsets: Offsets) -> NDArray[np.int64]:
    counts = np.zeros((len(offsets) - 1, _LOOPED + 1), np.int64)
    words = np.empty(longest(offsets) // 2 + 1, np.uint64)
    for row in range(len(counts)):
        at, end = offsets[row], offsets[row + 1]
        counts[row, _WORDS] = split_words(data, at, end, words)
        counts[row, _LOOPED] = _looped(words[: counts[row, _WORDS]])
        lines = {EMPTY_HASH}
        while at < end:
            line, size = EMPTY_HASH, 0
            while at < end:
                code, at = decode(data, at)
                kind = class_of(code)
                counts[row, kind] += 1
                if kind == NEWLINE:
                    break
                if kind != SPACE:
                    line, size = absorb(line, code), size + 1
            counts[row, _REPEATED_LINES] += size * (line in lines)
            lines.add(line)
    return counts


@kernel
def _looped(words: Hashes) -> int:
    """How many words repeat, back to back, a phrase that has already come twice."""
    last = np.zeros(1 << 10, np.int64)
    looped = period = run = 0
    for place in range(2, len(words)):
        slot = ngram(words, place - 2, 3) >> np.uint64(54)
        if period and words[place] == words[place - period]:
            run += 1
            looped += run > period
        else:
            period, run = place - last[slot] if last[slot] else 0, 0
        last[slot] = place
    return looped

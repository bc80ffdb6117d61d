"""The language of each document. Code is set apart first, and a model sees only what counting leaves open."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.cleaning.alternation import alternation
from corpus_assets.cleaning.language_model import classify
from corpus_assets.cleaning.lexicon import ONLY_ENGLISH, WordTable, function_words, look_up
from corpus_assets.cleaning.windows import WINDOWS, window
from corpus_assets.recipe.languages import CODE, UNKNOWN
from corpus_assets.recipe.rules import Profile
from corpus_assets.text.buffers import Bytes, Offsets, kernel, lean, utf8
from corpus_assets.text.characters import HAN, KANA, LETTER, class_of, decode, fold
from corpus_assets.text.words import EMPTY_HASH, absorb

_COUNTED_BYTES, _MODEL_BYTES, _MODEL_BATCH = 2400, 600, 4096
_HAN, _KANA, _STOPS, _WORDS, _FOREIGN, _ENGLISH, _LINES, _CODE_LINES, _NAMES, _PARALLEL = range(10)
# Below this lead of the likeliest language, in nats per byte, letters are in no language's order.
_LEAST_LEAD = 0.6


def identify_languages(texts: pa.ChunkedArray, profile: Profile) -> pa.Table:
    """`language` (an ISO 639 code, `code`, or `und` for none), `language_score` from 0 to 1, and `parallel`."""
    if profile == "code":
        return _table(np.full(len(texts), CODE), np.ones(len(texts)), np.zeros(len(texts), bool))
    data, offsets = utf8(texts)
    counts = np.zeros((len(texts), _PARALLEL + 1), np.int64)
    _survey(data, offsets, function_words(), counts)
    han, kana, stops, words, foreign, english, lines, code_lines, names, parallel = counts.T
    code = (code_lines >= 3) & (code_lines >= 0.6 * lines)
    japanese = (kana >= 2) & (kana >= 0.15 * (han + kana)) & (han + kana >= words)
    # Terms and listings do not make a page English; its function words do, and they are a fifth of English prose.
    prose = np.maximum(5 * english, 2 * foreign)
    chinese = (han > 0) & ((han >= 1.5 * words) | ((han >= prose) & (han >= 4) & ((stops > 0) | (2 * han >= words))))
    chinese &= (kana < 0.15 * han) & (han >= 0.02 * words)
    is_english = (english >= 3) & (english >= 0.1 * words) & (foreign <= 0.03 * words)
    settled = [code, japanese, chinese, is_english, han + kana + words == 0]
    languages = np.select(settled, [CODE, "ja", "zh", "en", UNKNOWN], "")
    shares: list[Any] = [code_lines / np.maximum(lines, 1), 1.0, han / np.maximum(han + prose, 1)]
    scores = np.select(settled[:4], [*shares, words / np.maximum(words + foreign + han, 1)], 0.0)
    open_rows = np.flatnonzero(languages == "")
    for first in range(0, len(open_rows), _MODEL_BATCH):
        rows = open_rows[first : first + _MODEL_BATCH]
        found, probability, lead = classify(_samples(data, offsets, rows))
        # English with few sentences, such as a table or an index, is easily taken for a rare language.
        plain = (english[rows] >= 2) & (english[rows] >= 0.015 * words[rows]) & (foreign[rows] <= 0.01 * words[rows])
        plain &= (found == UNKNOWN) | (probability < 0.5) | (found == "pcm")
        noise = ((lead < _LEAST_LEAD) & (probability < 0.9) | (found == UNKNOWN)) & (words[rows] >= 15)
        # Names and identifiers fit no language either, but their capitals are where capitals go.
        orderly = (names[rows] >= 4) | (english[rows] >= np.maximum(4, 0.02 * words[rows]))
        plain |= noise & orderly & (foreign[rows] <= 0.05 * words[rows])
        languages[rows] = np.select([plain, noise], ["en", UNKNOWN], found)
        scores[rows] = np.where(plain, 0.5, probability)
    return _table(languages, np.where(languages == UNKNOWN, 0.0, scores), (parallel > 0) & ~code)


def _table(languages: NDArray[np.str_], scores: NDArray[np.float64], parallel: NDArray[np.bool_]) -> pa.Table:
    return pa.table(
        {"language": pa.array(languages, pa.string()), "language_score": scores.round(3), "parallel": parallel}
    )


def _samples(data: Bytes, offsets: Offsets, rows: Offsets) -> pa.Array:
    content, ends = np.empty(len(rows) * (_MODEL_BYTES + 4 * WINDOWS), np.uint8), np.zeros(len(rows) + 1, np.int64)
    _copy_windows(data, offsets, rows, content, ends)
    samples = pa.LargeStringArray.from_buffers(len(rows), pa.py_buffer(ends), pa.py_buffer(content))
    return pc.if_else(pc.utf8_is_upper(samples), pc.utf8_lower(samples), samples)


@kernel
def _copy_windows(data: Bytes, offsets: Offsets, rows: Offsets, content: Bytes, ends: Offsets) -> None:
    size = 0
    for number, row in enumerate(rows):
        for place in range(WINDOWS):
            first, last = window(data, offsets[row], offsets[row + 1], place, _MODEL_BYTES)
            for at in range(first, last):
                content[size] = data[at]
                size += 1
        ends[number + 1] = size


@lean
def _survey(data: Bytes, offsets: Offsets, function: WordTable, counts: NDArray[np.int64]) -> None:
    for row in range(len(counts)):
        start, end, found = offsets[row], offsets[row + 1], counts[row]
        for place in range(WINDOWS):
            first, last = window(data, start, end, place, _COUNTED_BYTES)
            _count(data, first, last, function, found)
        clear = found[_HAN] > 8 * found[_WORDS] or (found[_HAN] == 0 and 10 * found[_ENGLISH] > found[_WORDS])
        if end - start > _COUNTED_BYTES and (not clear or 2 * found[_CODE_LINES] > found[_LINES]):
            found[:] = 0
            _count(data, start, end, function, found)
        if found[_HAN] >= 4 and found[_ENGLISH] and 60 * found[_ENGLISH] >= found[_HAN]:
            chinese, english, switches, mixed = alternation(data, start, end)
            balanced = 2 * min(chinese, english) >= max(chinese, english, 1)
            found[_PARALLEL] = balanced and 2 * mixed < switches


@lean
def _count(data: Bytes, at: int, end: int, function: WordTable, found: NDArray[np.int64]) -> None:
    """Adds to the counts. Fenced code is left out, and marks the text as one that is about code, not code itself."""
    fenced = False
    while at < end:
        while at < end and data[at] <= 0x20:
            at += 1
        if at == end:
            break
        first, opener = at, data[at]
        if opener == 0x60 and at + 2 < end and data[at + 1] == 0x60 and data[at + 2] == 0x60:
            fenced = not fenced
            found[_LINES] += 1 << 20
        han = kana = stops = words = foreign = english = names = closer = last = 0
        word, inside, accented, assigns = EMPTY_HASH, False, False, False
        while True:
            code = 0x0A
            if at < end:
                code, at = decode(data, at)
            kind = class_of(code)
            if 0x41 <= code <= 0x5A:
                names += 1 if not inside else -2 * (last >= 0x61)
            last = code
            if kind == LETTER:
                word, inside, accented = absorb(word, fold(code)), True, accented or 0x7F < code < 0xFF00
            else:
                if inside:
                    words += 1
                    foreign += accented
                    english += look_up(function, word) == ONLY_ENGLISH
                    word, inside, accented = EMPTY_HASH, False, False
                if code == 0x0A or code == 0x1E:
                    break
                han += kind == HAN
                kana += kind == KANA
                stops += code == 0x3002 or code == 0xFF0C or code == 0xFF0E or code == 0xFF1A
                assigns = assigns or (code == 0x3D and closer != 0x3D and at - first > 2)
            closer = code if code > 0x20 else closer
        found[_HAN] += han
        found[_KANA] += kana
        found[_STOPS] += stops
        if not fenced:
            found[_WORDS] += words
            found[_NAMES] += names
            found[_FOREIGN] += foreign
            found[_ENGLISH] += english
        if opener != 0x23 and opener != 0x2F and opener != 0x2A:  # not a comment
            indented = first > 1 and (data[first - 1] == 0x09 or data[first - 1] == data[first - 2] == 0x20)
            ends_so = closer == 0x3B or closer == 0x7B or closer == 0x7D or closer == 0x29 or closer == 0x3A
            tight = _has_call(data, first, at)
            like_code = closer == 0x7B or (words == 0 and ends_so) or (ends_so and (tight or indented))
            like_code = like_code or (closer != 0x2E and (assigns or tight) and indented)
            found[_LINES] += 1 + words // 16
            found[_CODE_LINES] += (like_code or (assigns and ends_so)) and english < 3 and han < 4


@lean
def _has_call(data: Bytes, first: int, last: int) -> bool:
    """Whether an opening bracket touches the name before it, near the start of a line."""
    for at in range(first + 1, min(last, first + 60)):  # noqa: SIM110
        if data[at] == 0x28 and 0x61 <= data[at - 1] | 0x20 <= 0x7A:
            return True
    return False

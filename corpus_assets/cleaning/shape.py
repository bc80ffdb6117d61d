"""The signals that every document gets, counted by compiled passes that take time linear in its length."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning import sensitive
from corpus_assets.cleaning.alternation import alternation
from corpus_assets.cleaning.lexicon import WordTable, function_words, look_up
from corpus_assets.cleaning.mojibake import RARE_HAN, REPLACEMENT, TELLTALE, misread, mojibake_share, suspects
from corpus_assets.cleaning.repetition import CONTENT, IN_HAN, LOOSE, Places, cleared, copied_words, keyword_words
from corpus_assets.cleaning.sensitive import Keywords, find_keywords
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, inlined, kernel, utf8
from corpus_assets.text.characters import (
    CLASS_COUNT,
    CONTROL,
    DIGIT,
    HAN,
    KANA,
    LETTER,
    NEWLINE,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    class_of,
    decode,
)
from corpus_assets.text.words import EMPTY_HASH, absorb, split_words

# Columns of the counts, after one for each class of character.
_WORDS, _NON_ASCII, _DAMAGED, _RARE, _BLOB, _IN_SENTENCES, _IN_REPEATED_LINES = range(CLASS_COUNT, CLASS_COUNT + 7)
_COPIED, _LOOPED, _KEYWORDS, _TOP, _SENTENCES, _MIXED, _COLUMNS = range(CLASS_COUNT + 7, CLASS_COUNT + 14)
_BLOB_RUN, _LONGEST_SENTENCE = 32, 70

# What a character does beside its class.
_END_MARK, _BAR, _COMMA, _LIST_MARK = range(1, 5)
_ROLES = np.zeros(1 << 16, np.uint8)
for _role, _characters in enumerate((".!?;。！？；．…।؟۔։።។", "|｜»›>·•\t", "，,", "、"), _END_MARK):
    _ROLES[list(map(ord, _characters))] = _role


def shape_signals(texts: pa.ChunkedArray, keywords: Keywords) -> dict[str, NDArray[np.generic] | pa.Array]:
    data, offsets = utf8(texts)
    counts = np.zeros((len(texts), _COLUMNS), np.int64)
    found = np.zeros((len(texts), sensitive.TOPICS + 1), np.int64)
    room = int(np.diff(offsets).max(initial=0)) // 2 + 2
    scratch = np.empty(room, np.uint64), np.empty(room, np.uint8), np.empty(1 << max(16, room.bit_length()), np.int32)
    lexicon = keywords.starts, keywords.keys, keywords.bits, np.full(len(keywords.keys), -1)
    _measure(data, offsets, function_words(), suspects(), *lexicon, *scratch, counts, found)
    count = counts.T
    characters = count[:CLASS_COUNT].sum(axis=0)
    visible, words = np.maximum(characters - count[SPACE] - count[NEWLINE], 1), np.maximum(count[_WORDS], 1)
    letters = (count[LETTER] + count[HAN] + count[KANA]) / visible
    return {
        "words": count[_WORDS],
        "characters": characters,
        "letter_share": letters,
        "han_share": count[HAN] / visible,
        "digit_share": count[DIGIT] / visible,
        "punctuation_share": count[PUNCTUATION] / visible,
        "symbol_share": count[SYMBOL] / visible,
        "control_share": count[CONTROL] / np.maximum(characters, 1),
        "mojibake_share": mojibake_share(
            damaged=count[_DAMAGED],
            rare=count[_RARE],
            han=count[HAN],
            non_ascii=count[_NON_ASCII],
            characters=characters,
        ),
        "blob_share": count[_BLOB] / visible,
        "repeated_line_share": count[_IN_REPEATED_LINES] / words,
        "repeated_ngram_share": count[_COPIED] / words,
        "loop_share": count[_LOOPED] / words,
        "sentence_share": count[_IN_SENTENCES] / words,
        "keyword_share": np.where(count[_KEYWORDS] >= 20, count[_KEYWORDS] / words, 0),
        "top_word_share": np.minimum(count[_TOP] / words, 1),
        "alternation_share": np.where(count[_SENTENCES] >= 6, count[_MIXED] / np.maximum(count[_SENTENCES], 1), 0),
        "spam_share": sensitive.spam_share(found, words),
        "sensitive": sensitive.topics_found(found, keywords.topics),
    }


@kernel
def _measure(
    data: Bytes,
    offsets: Offsets,
    function: WordTable,
    suspect: Bytes,
    starts: Bytes,
    keys: Hashes,
    bits: Offsets,
    seen: Offsets,
    words: Hashes,
    kinds: Bytes,
    table: Places,
    counts: NDArray[np.int64],
    found: NDArray[np.int64],
) -> None:
    for row in range(len(counts)):
        start, end, count = offsets[row], offsets[row + 1], counts[row]
        size = _read(data, start, end, function, suspect, words, kinds, table, count)
        count[_WORDS] = size
        count[_BLOB] = _blob_bytes(data, start, end)
        count[_COPIED], count[_LOOPED] = copied_words(words, size, table)
        count[_KEYWORDS], count[_TOP] = keyword_words(words, size, kinds, table)
        find_keywords(words, size, starts, keys, bits, seen, row, found[row])
        if 10 * count[HAN] > count[LETTER] > count[HAN] // 2:
            chinese, english, _, count[_MIXED] = alternation(data, start, end)
            count[_SENTENCES] = chinese + english


@kernel
def _read(
    data: Bytes,
    at: int,
    end: int,
    function: WordTable,
    suspect: Bytes,
    words: Hashes,
    kinds: Bytes,
    lines: Places,
    count: Offsets,
) -> int:
    """Counts characters, sentences and repeated lines, span by span, and leaves the words in `words` and `kinds`.

    A span runs to an end mark or the end of its line.
    """
    shift = cleared(lines, (end - at) // 16)
    size = line_start = 0
    line = EMPTY_HASH
    while at < end:
        first = at
        letters = han = spaces = bars = commas = listed = others = kind = role = wide = rare = sign = before = 0
        while at < end:
            code, at = decode(data, at)
            if 0x61 <= code <= 0x7A or code == 0x20:
                letters += code != 0x20
                spaces += code == 0x20
                continue
            kind, role = class_of(code), 0
            if code >= 0x80:
                wide += 1
                sign = int(suspect[np.uint64(code)]) if code < 0x10000 else 0
                rare += sign == RARE_HAN and code != before
                before = code
                if sign > RARE_HAN:
                    count[_DAMAGED] += (sign == REPLACEMENT) + 3 * (sign == TELLTALE)
                    count[_DAMAGED] += misread(data, at, end, sign, suspect) if sign >= 0xC0 else 0
            if kind == HAN:
                han += 1
            elif kind == LETTER:
                letters += 1
            else:
                count[kind] += 1
                role = int(_ROLES[np.uint64(code)]) if code < 0x10000 else 0
                if role == _END_MARK and code < 0x80 and at < end and 0x2F < data[at] < 0x80:
                    role = 0  # inside a number, a name or an address
                bars += role == _BAR
                commas += role == _COMMA
                listed += role == _LIST_MARK
                others += role == 0 and kind != SPACE and kind != NEWLINE and kind != KANA
                if kind == NEWLINE or role == _END_MARK:
                    break
        count[LETTER] += letters
        count[HAN] += han
        count[SPACE] += spaces
        count[_NON_ASCII] += wide
        count[_RARE] += rare
        added = split_words(data, first, at, words[size:])
        glue = 0
        for place in range(size, size + added):
            word = words[np.uint64(place)]
            line = absorb(line, word)
            content = look_up(function, word) == 0
            glue += not content
            kinds[np.uint64(place)] = content
        chinese = 2 * han > added
        whole = _is_sentence(added, glue, bars, commas, spaces, chinese, role == _END_MARK)
        # In a script whose function words and end marks we may not know, any long span passes.
        whole = whole or (
            added >= 6 and bars == 0 and 2 * (wide - han - commas - listed) > added + 2 * spaces * chinese
        )
        count[_IN_SENTENCES] += added * whole
        endless = added > _LONGEST_SENTENCE and (not chinese or not commas or added < 7 * (commas + listed + spaces))
        # Code, tables and formulas repeat their names too, but have far more punctuation and digits than a list.
        plain = 20 * others <= letters + 3 * han and spaces <= 2 * added and data[first] != 0x7C
        loose = plain and (endless or not whole)
        marks = IN_HAN * chinese + CONTENT * (loose and chinese) + LOOSE * loose
        for place in range(size, size + added):
            kinds[np.uint64(place)] = kinds[np.uint64(place)] * CONTENT | marks
        size += added
        if (kind == NEWLINE or at == end) and size > line_start:
            check = np.int32(line & np.uint64(0x3FFFFFFF)) + 1
            count[_IN_REPEATED_LINES] += (size - line_start) * (lines[line >> shift] == check)
            lines[line >> shift] = check
            line, line_start = EMPTY_HASH, size
    return size


@inlined
def _is_sentence(words: int, glue: int, bars: int, commas: int, spaces: int, chinese: bool, ended: bool) -> bool:
    """Forum posts often have no end marks, and other languages have other function words, so either will do."""
    if 6 * bars > words and bars > 1:
        return False
    if chinese:
        clauses = commas + glue > 0 and words >= 6 * (commas + spaces + 1)
        return (ended and 4 <= words <= _LONGEST_SENTENCE) or (words >= 8 and (16 * glue >= words or clauses))
    return (ended and 3 <= words <= _LONGEST_SENTENCE) or (words >= 5 and 6 * glue >= words)


@kernel
def _blob_bytes(data: Bytes, at: int, end: int) -> int:
    """The bytes in long runs of ASCII in which digits, capitals and small letters keep changing places."""
    total, floor = 0, at
    at += _BLOB_RUN - 1
    while at < end:
        # Any long run covers one of the bytes probed, so most of a text is never looked at.
        first = at
        while first >= floor and _in_blob(data[first]):
            first -= 1
        if at - first < _BLOB_RUN:
            floor, at = first + 1, first + _BLOB_RUN
            continue
        while at < end and _in_blob(data[at]):
            at += 1
        changes = 0
        for place in range(first + 2, at):
            left, right = data[place - 1], data[place]
            changes += left >> 5 != right >> 5 and _is_alphanumeric(left) and _is_alphanumeric(right)
        total += (at - first - 1) * (4 * changes >= at - first)
        floor, at = at + 1, at + _BLOB_RUN
    return total


@inlined
def _in_blob(byte: int) -> bool:
    return _is_alphanumeric(byte) or byte in (0x25, 0x2B, 0x2D, 0x2F, 0x5C, 0x5F)


@inlined
def _is_alphanumeric(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A or 0x30 <= byte <= 0x39

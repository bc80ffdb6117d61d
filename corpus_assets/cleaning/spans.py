"""Reads a document span by span, counting its characters, sentences and repeated lines.

A span runs to an end mark or to the end of its line.
"""

import functools

import numpy as np

from corpus_assets.cleaning.lexicon import WordTable, look_up
from corpus_assets.cleaning.mojibake import RARE_HAN, REPLACEMENT, TELLTALE, misread, suspects
from corpus_assets.cleaning.repetition import CONTENT, IN_HAN, LOOSE, Places, cleared
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, inlined, kernel, lean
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

# What is counted: the classes of character, with some parts of them set apart, and then other things.
OTHER_SCRIPT, END_MARK, BAR, SYMBOL_BAR, COMMA, LIST_MARK, _ROLES = range(CLASS_COUNT, CLASS_COUNT + 7)
NON_ASCII, DAMAGED, RARE, IN_SENTENCES, IN_LISTS, IN_REPEATED_LINES, ENGLISH, COUNTS = range(_ROLES, _ROLES + 8)
_WATCHED = 0x80
_LONGEST_SENTENCE = 70


@functools.cache
def roles() -> Bytes:
    """The count that each character of the basic plane adds to, with `_WATCHED` added if it needs a closer look."""
    table = np.empty(1 << 16, np.uint8)
    _classes(table)
    table[0x250:][table[0x250:] == LETTER] = OTHER_SCRIPT
    marks = {END_MARK: ".!?;。！？；．…।؟۔։።។", BAR: "»›·•", SYMBOL_BAR: "|｜>", COMMA: "，,", LIST_MARK: "、"}
    for role, characters in marks.items():
        table[list(map(ord, characters))] = role
    signs = suspects()
    table[(table == END_MARK) | (table == NEWLINE) | (signs >= 0xC0) | ((signs >= RARE_HAN) & (signs <= TELLTALE))] |= (
        _WATCHED
    )
    return table


@kernel
def _classes(table: Bytes) -> None:
    for code in range(len(table)):
        table[code] = class_of(code)


@lean
def read_spans(
    data: Bytes,
    at: int,
    end: int,
    role_of: Bytes,
    suspect: Bytes,
    function: WordTable,
    words: Hashes,
    kinds: Bytes,
    lines: Places,
    span: Offsets,
    count: Offsets,
) -> int:
    """Adds to `count`, leaves the words in `words` and `kinds`, and returns how many there are."""
    shift = cleared(lines, (end - at) // 64)
    size = line_start = last_rare = wide = 0
    line = EMPTY_HASH
    while at < end:
        first, role = at, 0
        while at < end:
            code, at = decode(data, at)
            wide += code >= 0x80
            role = role_of[np.uint64(code)] + 0 if code < 0x10000 else class_of(code)
            span[np.uint64(role & ~_WATCHED)] += 1
            if role < _WATCHED:
                continue
            if role == NEWLINE | _WATCHED:
                break
            if role == END_MARK | _WATCHED:
                if code >= 0x80 or at == end or not 0x2F < data[at] < 0x80:
                    break
                role = 0  # inside a number, a name or an address
                continue
            sign = int(suspect[code])
            count[RARE] += sign == RARE_HAN and code != last_rare
            count[DAMAGED] += (sign == REPLACEMENT) + 3 * (sign == TELLTALE)
            count[DAMAGED] += misread(data, at, end, sign, suspect) if sign >= 0xC0 else 0
            last_rare = code
        added = split_words(data, first, at, words[size:]) if at - first > 1 or role < _WATCHED else 0
        glue = 0
        for place in range(size, size + added):
            word = words[np.uint64(place)]
            line = absorb(line, word)
            content = look_up(function, word) == 0
            glue += not content
            kinds[np.uint64(place)] = content * CONTENT
        chinese, ended = 2 * span[HAN] > added, role == END_MARK | _WATCHED
        whole = _is_sentence(span, added, glue, chinese, ended)
        loose = data[first] != 0x7C and _is_list(span, added, chinese, whole)
        count[IN_SENTENCES] += added * whole
        count[IN_LISTS] += added * loose
        count[ENGLISH] += ended and added >= 3 and span[HAN] == 0
        marks = IN_HAN * chinese + CONTENT * (loose and chinese) + LOOSE * loose
        for place in range(size, size + added * (marks != 0)):
            kinds[np.uint64(place)] |= marks
        for place in range(_ROLES):
            count[place] += span[place]
            span[place] = 0
        size += added
        if (role == NEWLINE | _WATCHED or at == end) and size > line_start:
            check = np.int32(line & np.uint64(0x3FFFFFFF)) + 1
            count[IN_REPEATED_LINES] += (size - line_start) * (lines[line >> shift] == check)
            lines[line >> shift] = check
            line, line_start = EMPTY_HASH, size
    count[NON_ASCII] = wide
    return size


@inlined
def _is_sentence(span: Offsets, words: int, glue: int, chinese: bool, ended: bool) -> bool:
    """Forum posts often have no end marks, and other languages have other function words, so either will do."""
    bars = span[BAR] + span[SYMBOL_BAR]
    if 6 * bars > words and bars > 1:
        return False
    if _in_other_script(span) and words >= 6:
        return True
    if chinese:
        clauses = span[COMMA] + glue > 0 and words >= 6 * (span[COMMA] + span[SPACE] + 1)
        return (ended and 4 <= words <= _LONGEST_SENTENCE) or (words >= 8 and (16 * glue >= words or clauses))
    return (ended and 3 <= words <= _LONGEST_SENTENCE) or (words >= 5 and 6 * glue >= words)


@inlined
def _is_list(span: Offsets, words: int, chinese: bool, sentence: bool) -> bool:
    """Bare words that make no sentence. Code, tables and formulas have far more punctuation and digits."""
    letters = span[LETTER] + span[OTHER_SCRIPT] + 3 * (span[HAN] + span[KANA])
    others = span[DIGIT] + span[PUNCTUATION] + span[SYMBOL] + span[CONTROL] + max(span[END_MARK] - 1, 0)
    if 20 * others > letters or span[SPACE] > 2 * words:
        return False
    terse = not chinese or not span[COMMA] or words < 7 * (span[COMMA] + span[LIST_MARK] + span[SPACE])
    return not sentence or (words > _LONGEST_SENTENCE and terse and not _in_other_script(span))


@inlined
def _in_other_script(span: Offsets) -> bool:
    """One whose function words and end marks we may not know."""
    return span[OTHER_SCRIPT] + 2 * span[KANA] > span[LETTER] + span[HAN]  # type: ignore[no-any-return]

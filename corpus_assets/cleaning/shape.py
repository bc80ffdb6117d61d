"""The signals that every document gets, counted by compiled passes that take time linear in its length."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning import sensitive, spans
from corpus_assets.cleaning.alternation import alternation
from corpus_assets.cleaning.blobs import blob_bytes
from corpus_assets.cleaning.lexicon import WordTable, function_words
from corpus_assets.cleaning.mojibake import mojibake_share, suspects
from corpus_assets.cleaning.repetition import Places, copied_words, keyword_words
from corpus_assets.cleaning.sensitive import Keywords, find_keywords
from corpus_assets.cleaning.spans import COUNTS, ENGLISH, IN_LISTS, read_spans
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, lean, utf8
from corpus_assets.text.characters import CONTROL, DIGIT, HAN, KANA, LETTER, NEWLINE, PUNCTUATION, SPACE, SYMBOL

_WORDS, _BLOB, _COPIED, _LOOPED, _KEYWORDS, _TOP, _SENTENCES, _MIXED, _COLUMNS = range(COUNTS, COUNTS + 9)
_HEAD_WORDS = 600
# Fewer than these make no pattern, whatever their share.
_LEAST_KEYWORDS, _LEAST_SENTENCES = 20, 6


def shape_signals(texts: pa.ChunkedArray, keywords: Keywords) -> dict[str, NDArray[np.generic] | pa.Array]:
    data, offsets = utf8(texts)
    counts = np.zeros((len(texts), _COLUMNS), np.int64)
    found = np.zeros((len(texts), sensitive.TOPICS + 1), np.int64)
    room = int(np.diff(offsets).max(initial=0)) // 2 + 2
    scratch = np.empty(room, np.uint64), np.empty(room, np.uint8), np.empty(max(4 * room, 1 << 14), np.int32)
    lexicon = keywords.starts, keywords.keys, keywords.bits, np.full(len(keywords.keys), -1)
    tables = spans.roles(), suspects(), function_words(), *lexicon
    _measure(data, offsets, *tables, *scratch, np.zeros(COUNTS, np.int64), counts, found)
    count = counts.T
    characters = count[: spans.NON_ASCII].sum(axis=0)
    visible, words = np.maximum(characters - count[SPACE] - count[NEWLINE], 1), np.maximum(count[_WORDS], 1)
    return {
        "words": count[_WORDS],
        "characters": characters,
        "letter_share": count[[LETTER, spans.OTHER_SCRIPT, HAN, KANA]].sum(axis=0) / visible,
        "han_share": count[HAN] / visible,
        "digit_share": count[DIGIT] / visible,
        "punctuation_share": count[[PUNCTUATION, spans.END_MARK, spans.BAR, spans.COMMA, spans.LIST_MARK]].sum(axis=0)
        / visible,
        "symbol_share": (count[SYMBOL] + count[spans.SYMBOL_BAR]) / visible,
        "control_share": count[CONTROL] / np.maximum(characters, 1),
        "mojibake_share": mojibake_share(
            damaged=count[spans.DAMAGED],
            rare=count[spans.RARE],
            han=count[HAN],
            non_ascii=count[spans.NON_ASCII],
            characters=characters,
        ),
        "blob_share": count[_BLOB] / visible,
        "repeated_line_share": count[spans.IN_REPEATED_LINES] / words,
        "repeated_ngram_share": count[_COPIED] / words,
        "loop_share": count[_LOOPED] / words,
        "sentence_share": count[spans.IN_SENTENCES] / words,
        "keyword_share": count[_KEYWORDS] * (count[_KEYWORDS] >= _LEAST_KEYWORDS) / words,
        "top_word_share": np.minimum(count[_TOP] / np.minimum(words, _HEAD_WORDS), 1),
        "alternation_share": count[_MIXED] * (count[_SENTENCES] >= _LEAST_SENTENCES) / np.maximum(count[_SENTENCES], 1),
        "spam_share": sensitive.spam_share(found, words),
        "sensitive": sensitive.topics_found(found, keywords.topics),
    }


@lean
def _measure(
    data: Bytes,
    offsets: Offsets,
    role_of: Bytes,
    suspect: Bytes,
    function: WordTable,
    starts: Bytes,
    keys: Hashes,
    bits: Offsets,
    seen: Offsets,
    words: Hashes,
    kinds: Bytes,
    table: Places,
    span: Offsets,
    counts: NDArray[np.int64],
    found: NDArray[np.int64],
) -> None:
    for row in range(len(counts)):
        start, end, count = offsets[row], offsets[row + 1], counts[row]
        size = read_spans(data, start, end, role_of, suspect, function, words, kinds, table, span, count)
        count[_WORDS] = size
        count[_BLOB] = blob_bytes(data, start, end)
        count[_COPIED], count[_LOOPED] = copied_words(words, size, table)
        count[_KEYWORDS], count[_TOP] = keyword_words(words, min(size, _HEAD_WORDS), kinds, table)
        if size > _HEAD_WORDS and 8 * count[IN_LISTS] > size:
            count[_KEYWORDS], _ = keyword_words(words, size, kinds, table)
        find_keywords(words, size, starts, keys, bits, seen, row, found[row])
        if count[HAN] and count[ENGLISH] >= 2 and 200 * count[ENGLISH] > count[HAN]:
            chinese, english, _, count[_MIXED] = alternation(data, start, end)
            count[_SENTENCES] = chinese + english

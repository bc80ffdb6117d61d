"""Sensitive content, in two levels. Keywords only select a document; what stands around them decides."""

import functools
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning.lexicon import place_of, word_hashes
from corpus_assets.cleaning.lists import built_in, given
from corpus_assets.errors import CorpusError
from corpus_assets.recipe.cleaning import EntryList
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, lean
from corpus_assets.text.words import EMPTY_HASH, absorb

_ADVERTISED = ("gambling", "sexual", "fraud")
_LONGEST, _MOST_TOPICS = 16, 56
# A keyword's bits: its part in telling an advert, and then one for each topic.
_ADVERT, _LURE, _CONTEXT, _FIRST_TOPIC = 1, 2, 4, 8
_FILTER_BITS = 18
# What is counted of a document: words in advert keywords and lures, then distinct keywords of each kind.
SPAM_WORDS, ADVERTS, LURES, CONTEXTS, TOPICS = range(5)


@dataclass(frozen=True)
class Keywords:
    topics: list[str]
    starts: Bytes
    """By hash: bit 0 marks a keyword of one word, and bit 1 the first two words of a longer one."""
    keys: Hashes
    """Sorted: every keyword, and every start of one."""
    bits: Offsets


@functools.lru_cache(maxsize=16)
def keywords(own: tuple[tuple[str, EntryList], ...]) -> Keywords:
    lists = built_in("sensitive")
    topics = sorted({*lists, *dict(own)} - {"lure", "context"} | set(dict(own)))
    if len(topics) > _MOST_TOPICS:
        raise CorpusError(f"`sensitive.keywords` gives {len(topics)} topics; join some, to leave {_MOST_TOPICS}.")
    flags = {topic: _FIRST_TOPIC << place for place, topic in enumerate(topics)}
    parts = {topic: flags[topic] | _ADVERT for topic in _ADVERTISED} | {"lure": _LURE, "context": _CONTEXT}
    groups = [(parts.get(name) or flags[name], entries) for name, entries in lists.items()]
    groups += [(flags[name], given(entries)) for name, entries in own]
    starts = np.zeros(1 << _FILTER_BITS, np.uint8)
    found: dict[int, int] = {}
    for bits, entries in groups:
        for words in word_hashes(entries):
            states = _states(words[:_LONGEST]).tolist()
            for state in states:
                found[state] = found.get(state, 0) | (bits if state == states[-1] else 0)
            if states:
                starts[states[:2][-1] >> 64 - _FILTER_BITS] |= min(len(states), 2)
    keys = sorted(found)
    return Keywords(topics, starts, np.array(keys, np.uint64), np.array([found[key] for key in keys], np.int64))


@kernel
def _states(words: Hashes) -> Hashes:
    """The key of each start of a phrase. That of one word is its own hash."""
    states = words.copy()
    for place in range(1, len(words)):
        states[place] = absorb(states[place - 1], words[place])
    return states


@lean
def find_keywords(
    words: Hashes, count: int, starts: Bytes, keys: Hashes, bits: Offsets, seen: Offsets, row: int, found: Offsets
) -> None:
    """Fills `found` for a document. `seen` holds the last row in which each keyword occurred."""
    shift = np.uint64(64 - _FILTER_BITS)
    words[count] = EMPTY_HASH
    covered = 0
    for place in range(count):
        key = words[np.uint64(place)]
        if not (starts[key >> shift] & 1 | starts[absorb(key, words[np.uint64(place + 1)]) >> shift] & 2):
            continue
        for end in range(place + 1, count + 1):
            entry = place_of(keys, key)
            if entry < 0:
                break
            if bits[entry] & (_ADVERT | _LURE) and end > covered:
                found[SPAM_WORDS] += end - max(place, covered)
                covered = end
            if seen[entry] != row:
                seen[entry] = row
                found[ADVERTS] += bits[entry] & _ADVERT != 0
                found[LURES] += bits[entry] & _LURE != 0
                found[CONTEXTS] += bits[entry] & _CONTEXT != 0
                found[TOPICS] |= bits[entry]
            key = absorb(key, words[end])


def spam_share(found: NDArray[np.int64], words: NDArray[np.int64]) -> NDArray[np.float64]:
    """An advert names its trade more than once, holds out a lure, and has few words of a report or a warning."""
    adverts, lures, contexts = found[:, ADVERTS], found[:, LURES], found[:, CONTEXTS]
    advert = (adverts >= 2) & (lures >= 1) & (adverts + lures >= 4) & (8 * contexts <= adverts + lures)
    return np.where(advert, found[:, SPAM_WORDS] / np.maximum(words, 1), 0.0)


def topics_found(found: NDArray[np.int64], topics: list[str]) -> pa.Array:
    rows, places = np.nonzero(found[:, TOPICS, None] & _FIRST_TOPIC << np.arange(len(topics)))
    ends = np.searchsorted(rows, np.arange(len(found) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(ends, pa.array(topics).take(places))

"""Finds and removes the passages of a document that stand in a protected work."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from corpus_assets.dedup.grams import Arrays, filter_of, find, grams_at, put_arrays, read_arrays, split_units, units_of
from corpus_assets.dedup.groups import firsts, ranges
from corpus_assets.errors import CorpusError, listed
from corpus_assets.intake.fields import folded
from corpus_assets.intake.normalise import normalise
from corpus_assets.intake.readers import read_records
from corpus_assets.recipe.dedup import ProtectedWorks
from corpus_assets.stage.shard import TURN_BREAK, Shard
from corpus_assets.store.objects import Output, Store
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, longest, utf8
from corpus_assets.text.words import ngram

PROTECTED = "protected"
_GRAM = 8
# N-grams this close belong to one passage, so that a changed word or an inserted phrase does not part it.
_GAP = 2 * _GRAM + 4
_MOST_BYTES = 256 << 20
_LEAST_LEFT = 0.1
# What opens the text after a passage is not the passage's to take.
_OPENING = re.compile(r"[\s“‘「『《(（\[<#*$-]*\Z")


@dataclass(frozen=True)
class Cut:
    text: str
    drop_reason: str | None
    works: list[str]
    bytes_cut: int


def build_index(store: Store, lists: Mapping[str, ProtectedWorks]) -> Output:
    names = sorted(lists)
    works = [_read_works(name, lists[name]) for name in names]
    texts = [text for own in works for text in own]
    if sum(len(text.encode()) for text in texts) > _MOST_BYTES:
        raise CorpusError(f"The works under `protected` are over the limit of {_MOST_BYTES >> 20} MB of text.")
    units, bounds = units_of(texts)
    counts = np.maximum(np.diff(bounds) - _GRAM + 1, 0)
    lists_of = np.arange(len(names)).repeat([len(own) for own in works])
    usable = np.bincount(lists_of[counts > 0], minlength=len(names))
    for name in np.array(names)[usable == 0]:
        raise CorpusError(f"`protected.{name}` holds no work of {_GRAM} words or more, so nothing would be removed.")
    shortest = np.minimum(np.array([lists[name].min_words for name in names])[lists_of], np.diff(bounds))
    grams, owners = grams_at(units, ranges(bounds[:-1], counts), _GRAM)[0], np.arange(len(texts)).repeat(counts)
    order = np.lexsort((shortest[owners], grams))
    order = order[firsts(grams[order])]
    arrays: Arrays = {"grams": grams[order], "bits": filter_of(grams), "owners": owners[order].astype(np.int32)}
    files = put_arrays(store, {**arrays, "shortest": shortest, "lists": lists_of})
    return Output(files, {"works": dict(zip(names, usable.tolist(), strict=True))})


def _read_works(name: str, works: ProtectedWorks) -> list[str]:
    records = [record for _, record in read_records(works.path.read(), works.path.path)]
    texts = [value for record in records for field, value in record.items() if folded(field) == folded(works.field)]
    if records and not texts:
        raise CorpusError(
            f"{works.path.path} has no field `{works.field}`; it has {listed(records[0])}. "
            f"Name the one with the works in `protected.{name}.field`."
        )
    return [normalise(text) for text in texts if isinstance(text, str)]


def find_cuts(shard: Shard) -> dict[int, Cut]:
    """By row, for the documents that have any."""
    output = shard.outputs["protected_index"]
    index, names = read_arrays(shard.store, output), sorted(output.stats["works"])
    data, offsets = utf8(shard.documents()["text"])
    hits = np.array(_hits(data, offsets, index["grams"], index["bits"]), np.int64).reshape(-1, 5)
    passages = defaultdict(list)
    apart = firsts(hits[:, 0]) | (np.diff(hits[:, 1], prepend=0) > _GAP)
    for run in np.split(hits, np.flatnonzero(apart))[1:]:
        rows, places, entries, starts, ends = run.T
        owners = index["owners"][entries]
        shortest = index["shortest"][owners].min()
        # Distinct n-grams, since a row of zeros in a work must not match every longer row of zeros.
        if places[-1] - places[0] + _GRAM >= shortest and 3 * len(set(entries)) > shortest - _GRAM:
            passages[int(rows[0])].append((starts[0], ends[-1], {names[place] for place in index["lists"][owners]}))
    cuts = {}
    for row, found in passages.items():
        parts, at = [], offsets[row]
        for start, end, _ in found:
            passage = data[start:end].tobytes().decode()
            opening = next(_OPENING.finditer(passage[-20:]))[0].replace(TURN_BREAK, "")
            parts += [data[at:start].tobytes().decode(), TURN_BREAK * passage.count(TURN_BREAK), opening]
            at = end
        text = "".join([*parts, data[at : offsets[row + 1]].tobytes().decode()])
        left, size = len(text.encode()), int(offsets[row + 1] - offsets[row])
        spent = left < _LEAST_LEFT * size or _blank_turns(text) > _blank_turns(
            data[offsets[row] : offsets[row + 1]].tobytes().decode()
        )
        cuts[row] = Cut(
            text, PROTECTED if spent else None, sorted(set().union(*(own for *_, own in found))), size - left
        )
    return cuts


def _blank_turns(text: str) -> int:
    return sum(not re.search(r"\w", turn) for turn in text.split(TURN_BREAK))


@kernel
def _hits(data: Bytes, offsets: Offsets, grams: Hashes, bits: Bytes) -> list[tuple[int, int, int, int, int]]:
    """For each n-gram that is in the index: its text, place and entry, its first byte, and that of the next unit."""
    hits = []
    units, starts = np.empty(longest(offsets) + 1, np.uint64), np.empty(longest(offsets) + 1, np.int64)
    for row in range(len(offsets) - 1):
        count = split_units(data, offsets[row], offsets[row + 1], units, starts)
        starts[count] = offsets[row + 1]
        for at in range(count - _GRAM + 1):
            entry = find(grams, bits, ngram(units, at, _GRAM))
            if entry < len(grams):
                hits.append((row, at, entry, starts[at], starts[at + _GRAM]))
    return hits

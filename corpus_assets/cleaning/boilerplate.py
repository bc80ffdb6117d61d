"""Removes whole lines of boilerplate. A sentence that merely holds one of the phrases stays, and so does code."""

import functools
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.cleaning.lexicon import place_of
from corpus_assets.cleaning.line_keys import LONGEST_LINE, keys_of, line_key, masked_keys, opening, openings
from corpus_assets.cleaning.lists import built_in, given
from corpus_assets.cleaning.stages import TextSettings
from corpus_assets.recipe.cleaning import EntryList
from corpus_assets.stage.shard import Shard
from corpus_assets.store.tables import read_table
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, lean, utf8
from corpus_assets.text.words import EMPTY_HASH

# What may follow a phrase's `: *`, and the room left for marks around a phrase, in bytes.
_TAIL, _MARKS = 120, 24


class Unwanted(NamedTuple):
    """Sorted keys of the lines to remove, one array for each kind of key, and of the lines to spare."""

    exact: Hashes
    loose: Hashes
    labels: Hashes
    spared: Hashes
    openings: Bytes
    longest: int


def remove_boilerplate(*, shard: Shard, settings: TextSettings) -> pa.Table:
    documents = shard.documents()
    pinned = shard.outputs["templates"].files
    mined = read_table(shard.store, pinned["table"])["line"].to_pylist() if settings.mine and pinned else []
    sections = ("anywhere", "prose")[: 1 + settings.prose] if settings.built_in else ()
    lines = unwanted(sections, settings.phrases, settings.keep, tuple(mined))
    table = without_lines(documents["text"], lines)
    if settings.presets:
        from corpus_assets.cleaning.presets import without_c4_lines

        table = without_c4_lines(documents["text"], table, ended_only="c4" in settings.presets)
    return table.add_column(0, "doc_id", documents["doc_id"])


@functools.lru_cache(maxsize=32)
def unwanted(sections: tuple[str, ...], phrases: EntryList, keep: EntryList, mined: tuple[str, ...]) -> Unwanted:
    entries = [*(entry for section in sections for entry in built_in("boilerplate")[section]), *given(phrases)]
    labels = [entry for entry in entries if _is_label(entry)]
    whole = [entry for entry in entries if not _is_label(entry)]
    exact, loose = masked_keys([*whole, *mined])
    sizes = [
        *(2 * len(line.encode()) + _MARKS for line in (*whole, *mined)),
        *(len(x.encode()) + _TAIL for x in labels),
    ]
    longest = min(max(sizes, default=0), max([LONGEST_LINE, *(len(line.encode()) + _MARKS for line in whole)]))
    keys = (exact, loose, keys_of(labels)[0], keys_of(given(keep))[0])
    exact, loose, starts, spared = (np.unique(part[part != EMPTY_HASH]) for part in keys)
    return Unwanted(exact, loose, starts, spared, openings([*entries, *mined]), longest)


def _is_label(entry: str) -> bool:
    return entry.endswith("*") and entry[:-1].rstrip().endswith((":", "："))


def without_lines(texts: pa.ChunkedArray, lines: Unwanted) -> pa.Table:
    """How many lines and what share of the bytes went from each text, and the text, which is null if none did."""
    data, offsets = utf8(texts)
    removed, ends = np.zeros(len(texts), np.int32), np.zeros(len(texts) + 1, np.int64)
    content = np.empty(offsets[-1] - offsets[0] if lines.longest else 0, np.uint8)
    if lines.longest:
        breaks = offsets[0] + np.flatnonzero(data[offsets[0] : offsets[-1]] == 0x0A)
        _remove(data, offsets, np.append(breaks, len(data)), *lines, removed, content, ends)
    left = pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(content[: ends[-1]]))
    share = np.where(removed > 0, 1 - np.diff(ends) / np.maximum(np.diff(offsets), 1), 0)
    text = pc.if_else(removed > 0, left, pa.scalar(None, pa.large_string()))
    return pa.table({"lines_removed": removed, "template_share": share, "text": text})


@lean
def _remove(
    data: Bytes,
    offsets: Offsets,
    breaks: Offsets,
    exact: Hashes,
    loose: Hashes,
    labels: Hashes,
    spared: Hashes,
    opened: Bytes,
    longest: int,
    removed: NDArray[np.int32],
    content: Bytes,
    ends: Offsets,
) -> None:
    """Copies each text that loses a line into `content`. A removed line takes the blank lines after it along."""
    size = line = 0
    for row in range(len(removed)):
        at = kept = offsets[row]
        end, fenced = offsets[row + 1], False
        while at < end:
            while breaks[line] < at:
                line += 1
            first, last = at, min(breaks[line], end)
            at = min(last + 1, end)
            if last - first >= 3 and data[first] == 0x60 and data[first + 1] == 0x60 and data[first + 2] == 0x60:
                fenced = not fenced
            if fenced or not 2 <= last - first <= longest or not opened[opening(data, first, last)]:
                continue
            if not _is_unwanted(data, first, last, exact, loose, labels, spared):
                continue
            # A title that is underlined, as in reStructuredText.
            if at + 2 < end and data[at] == data[at + 1] == data[at + 2] and (data[at] == 0x3D or data[at] == 0x2D):
                continue
            removed[row] += 1
            size = _copy(data, kept, first, content, size)
            while at < end and data[at] == 0x0A and (size - ends[row] < 2 or content[size - 2] == 0x0A):
                at += 1
            kept = at
        if removed[row]:
            size = _copy(data, kept, end, content, size)
            while kept == end and size > ends[row] and content[size - 1] == 0x0A:
                size -= 1
        ends[row + 1] = size


@lean
def _is_unwanted(
    data: Bytes, first: int, last: int, exact: Hashes, loose: Hashes, labels: Hashes, spared: Hashes
) -> bool:
    opener = data[first]
    # Indented code, a heading, a row of a table and a line of dialogue belong to the text, whatever they say.
    if opener == 0x09 or opener == 0x23 or opener == 0x7C or opener == 0x22:
        return False
    if last - first > 4 and opener == data[first + 1] == data[first + 2] == data[first + 3] == 0x20:
        return False
    if last - first > 3 and opener == 0xE2 and data[first + 1] == 0x80 and data[first + 2] == 0x9C:
        return False
    key, masked, label = line_key(data, first, last)
    found = place_of(exact, key) >= 0 or (masked != key and place_of(loose, masked) >= 0)
    if not found and (label == EMPTY_HASH or last - first > _TAIL + _MARKS or place_of(labels, label) < 0):
        return False
    for at in range(first, last):
        if data[at] == 0x1E:  # the break between two turns of a conversation
            return False
    return place_of(spared, key) < 0


@lean
def _copy(data: Bytes, first: int, last: int, content: Bytes, size: int) -> int:
    for at in range(first, last):
        content[size + at - first] = data[at]
    return size + last - first

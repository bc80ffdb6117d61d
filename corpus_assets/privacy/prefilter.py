"""Finds the few places in a text that could hold an identifier, so that Presidio need not read the rest.

One pass of an Aho-Corasick automaton finds every trigger's cues, and the first digit of every number.
"""

import functools
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus_assets.text.buffers import Bytes, Offsets, inlined, kernel, lean
from corpus_assets.text.characters import decode, fold

Ranges = NDArray[np.int64]

DIGITS = "0123456789"
SPELLED_DIGITS = dict(
    zip("〇零一幺壹二贰三叁四肆五伍六陆七柒八捌九玖⓪①②③④⑤⑥⑦⑧⑨", "001112233445566778899" + DIGITS, strict=True)
)
# Zero-width characters are among them, since they are put into numbers to hide them.
SEPARATORS = " -._/()·\u00a0\u3000\u2010\u2011\u2012\u2013\u2014\u2212\u200b\u200c\u200d\u2060\ufeff"


@dataclass(frozen=True, eq=False)
class Trigger:
    """A reason to look closer. Distances are in bytes, from the end of the cue."""

    cues: str
    """Parted by `|`, and matched in either case."""
    before: int
    after: int
    needs: str = ""
    """Characters of which `count` must stand within `near`, a range of distances."""
    count: int = 0
    near: tuple[int, int] = (0, 0)
    whole: bool = False
    """No letter may follow a cue that ends in one."""


# These four fire on the shape of a number instead of a cue.
LONG_NUMBER = Trigger("", 14, 20)
DOTTED_NUMBER = Trigger("", 10, 10)
LETTERED_NUMBER = Trigger("", 14, 48)
COLON_NUMBER = Trigger("", 10, 48)
_BY_SHAPE = (LONG_NUMBER, DOTTED_NUMBER, LETTERED_NUMBER, COLON_NUMBER)
_FEWEST_DIGITS = 9
# Windows are kept short so that no match can run into Presidio's time limit, at which it skips the text.
_LONGEST_WINDOW = 1 << 14
_OVERLAP = 128
_BLOCK = 1 << 13
_DIGIT, _SEPARATOR = 1, 2


def find_windows(data: Bytes, offsets: Offsets, triggers: tuple[Trigger, ...]) -> dict[Trigger, Ranges]:
    """For each trigger that fires, the row, first byte and end of its windows. Windows that touch are joined."""
    ordered, moves, fires, lead, limits, classes = _compiled(triggers)
    found = np.empty((int(offsets[-1] - offsets[0]) // 256 + 64, 4), np.int64)
    while (count := _scan(data, offsets, moves, fires, lead, limits, classes, found)) < 0:
        found = np.empty((8 * len(found), 4), np.int64)
    found = found[:count]
    return {ordered[place]: found[found[:, 0] == place, 1:] for place in np.unique(found[:, 0])}


@functools.cache
def _compiled(triggers: tuple[Trigger, ...]) -> tuple[Any, ...]:
    ordered = list(dict.fromkeys([*_BY_SHAPE, *triggers]))
    digits = DIGITS + "０１２３４５６７８９" + "".join(SPELLED_DIGITS)
    # Bit 0 and 1 class a character for numbers; the bit of a trigger with cues says that it needs the character.
    classes = np.zeros(1 << 16, np.int64)
    classes[[*map(ord, digits)]], classes[[*map(ord, SEPARATORS)]] = _DIGIT, _SEPARATOR
    cues = [(digit, 1) for digit in digits]
    for place, trigger in enumerate(ordered):
        cues += [(cue, 1 << place) for cue in trigger.cues.split("|") if cue]
        classes[[*map(ord, trigger.needs)]] |= 1 << place
    limits = np.array([(t.before, t.after, t.count, *t.near, t.whole) for t in ordered], np.int64)
    return ordered, *_automaton(cues), max(len(cue.encode()) for cue, _ in cues), limits, classes


def _automaton(cues: list[tuple[str, int]]) -> tuple[NDArray[np.uint16], NDArray[np.int64]]:
    """The next state for each state and byte, and the bits of the cues that end at each state."""
    children: list[dict[int, int]] = [{}]
    fires = [0]
    for cue, bit in cues:
        state = 0
        for byte in cue.encode().lower():
            state = children[state].setdefault(byte, len(children))
            if state == len(children):
                children.append({})
                fires.append(0)
        fires[state] |= bit
    moves = np.zeros((len(children), 256), np.uint16)
    queue = deque([(0, 0)])
    while queue:
        state, fallback = queue.popleft()
        moves[state] = moves[fallback]
        fires[state] |= fires[fallback]
        for byte, child in children[state].items():
            queue.append((child, int(moves[state, byte])))
            moves[state, byte] = child
    moves[:, ord("A") : ord("Z") + 1] = moves[:, ord("a") : ord("z") + 1]
    return moves.ravel(), np.array(fires, np.int64)


@inlined
def _is_letter(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A


@lean
def _number(data: Bytes, start: int, at: int, end: int, classes: NDArray[np.int64]) -> tuple[int, int]:
    """Where the number at `at` ends, and the bits of the triggers that its shape fires."""
    first = last = at
    digits = dots = gap = 0
    while at < end and gap <= 3 and at - first < _LONGEST_WINDOW:
        code, at = decode(data, at)
        code = fold(code)
        kind = classes[min(code, 0xFFFF)]
        if kind & _DIGIT:
            dots += gap == 1 and (data[last] == 0x2E or data[last] == 0xEF)
            digits, gap, last = digits + 1, 0, at
        elif kind & _SEPARATOR:
            gap += 1
        else:
            break
    earlier = data[first - 1] if first > start else 0
    capitals = 0x41 <= earlier <= 0x5A
    account = capitals and digits >= 2 and first - start >= 2 and 0x41 <= data[first - 2] <= 0x5A
    account = account and (first - start == 2 or not _is_letter(data[first - 3]))
    account = account and (digits > 6 or (last + 1 < end and 0x41 <= data[last + (data[last] == 0x20)] <= 0x5A))
    hexadecimal = digits == 1 and data[first] == 0x30 and last < end and data[last] == 0x78
    if hexadecimal:
        last += 1
        while last < end and (0x30 <= data[last] <= 0x39 or 0x61 <= data[last] | 0x20 <= 0x66):
            last += 1
    colon = data[first] == 0x32 and first + 6 < end and data[first + 4] == 0x3A and not _is_letter(earlier)
    fired = int(digits >= _FEWEST_DIGITS) | int(dots >= 3) << 1 | int(account or (capitals and 7 <= digits <= 8)) << 2
    return last, fired | int(colon) << 3


@lean
def _count(data: Bytes, at: int, end: int, classes: NDArray[np.int64], bit: int) -> int:
    count = 0
    while at < end:
        if data[at] & 0xC0 == 0x80:
            at += 1
        else:
            code, at = decode(data, at)
            count += classes[min(fold(code), 0xFFFF)] >> bit & 1
    return count


@inlined
def _move(moves: NDArray[np.uint16], state: np.uint64, data: Bytes, at: int) -> np.uint64:
    return np.uint64(moves[state << np.uint64(8) | np.uint64(data[np.uint64(at)])])


@lean
def _run(
    data: Bytes, start: int, first: int, end: int, moves: NDArray[np.uint16], lead: int, states: NDArray[np.uint16]
) -> None:
    """Writes the state after each byte of `data[first:end]`, in a text that begins at `start`.

    Each move waits for the one before, so four quarters are run side by side. A state depends on the last `lead`
    bytes only.
    """
    size = (end - first) // 4 * (end - first >= 4 * lead)
    a = b = c = d = np.uint64(0)
    for at in range(max(first - lead, start), first):
        a = _move(moves, a, data, at)
    for at in range(first - lead, first) if size else range(0):
        b = _move(moves, b, data, at + size)
        c = _move(moves, c, data, at + 2 * size)
        d = _move(moves, d, data, at + 3 * size)
    for place in range(size):
        at = first + place
        a, b = _move(moves, a, data, at), _move(moves, b, data, at + size)
        c, d = _move(moves, c, data, at + 2 * size), _move(moves, d, data, at + 3 * size)
        states[np.uint64(place)], states[np.uint64(place + size)] = a, b
        states[np.uint64(place + 2 * size)], states[np.uint64(place + 3 * size)] = c, d
    state = d if size else a
    for place in range(4 * size, end - first):
        states[np.uint64(place)] = state = _move(moves, state, data, first + place)


@kernel
def _scan(
    data: Bytes,
    offsets: Offsets,
    moves: NDArray[np.uint16],
    fires: NDArray[np.int64],
    lead: int,
    limits: Ranges,
    classes: NDArray[np.int64],
    found: Ranges,
) -> int:
    """Fills `found` with the trigger, row, first byte and end of each window, and returns how many; -1 if too many."""
    count = 0
    latest, states = np.full(len(limits), -1), np.empty(_BLOCK, np.uint16)
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        at = read = block = block_end = start
        while at < end:
            if at == block_end:
                block, block_end = at, min(at + _BLOCK, end)
                _run(data, start, block, block_end, moves, lead, states)
            fired = 0
            while at < block_end and not fired:
                fired = fires[states[np.uint64(at - block)]]
                at += 1
            first = last = at
            if fired & 1:
                fired -= 1
                if at > read:
                    first = at - (1 if data[at - 1] < 0x80 else 3)
                    last, shape = _number(data, start, first, end, classes)
                    read = last - _OVERLAP if last - first >= _LONGEST_WINDOW - 16 else last
                    fired |= shape
            trigger = -1
            while fired >> trigger + 1:
                trigger += 1
                if not fired >> trigger & 1:
                    continue
                if limits[trigger, 5] and at < end and _is_letter(data[at - 1]) and _is_letter(data[at]):
                    continue
                low, high = max(at + limits[trigger, 3], start), min(at + limits[trigger, 4], end)
                if _count(data, low, high, classes, trigger) < limits[trigger, 2]:
                    continue
                low, high = max(first - limits[trigger, 0], start), min(last + limits[trigger, 1], end)
                place = latest[trigger]
                touches = place >= 0 and found[place, 1] == row and low <= found[place, 3]
                if touches and low - found[place, 2] < _LONGEST_WINDOW:
                    found[place, 3] = max(high, found[place, 3])
                    continue
                if count == len(found):
                    return -1
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = trigger, row, low, high
                latest[trigger] = count
                count += 1
    return count

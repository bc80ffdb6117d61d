"""Which domain fills each sample: by deficit, so that each is within one sample of its schedule at every point.

This is Tijdeman's answer to the chairman assignment problem. A domain's next sample may come once the domain is owed
a little of it, and of those that may come, the one that falls due first does.
"""

import heapq
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from corpus_assets.mixing.quotas import Stretch

Times = NDArray[np.float64]


def interleave(schedule: Sequence[Stretch], names: Sequence[str], count: int) -> NDArray[np.uint16]:
    """For each sample, a place in `names`."""
    totals = [owed(schedule, name, count, np.array([count]))[0] for name in names]
    slack = 1 / max(2 * (int(np.count_nonzero(totals)) - 1), 2)
    turns = [np.arange(int(total) + 2, dtype=np.float64) for total in totals]
    may = [_when(schedule, name, count, turn + slack - 1e-7).data for name, turn in zip(names, turns, strict=True)]
    due = [_when(schedule, name, count, turn + 1 - slack).data for name, turn in zip(names, turns, strict=True)]
    order = np.empty(count, np.uint16)
    given = [0] * len(names)
    waiting = sorted((times[0], domain) for domain, times in enumerate(may))
    ready: list[tuple[float, int]] = []
    for place in range(count):
        while waiting and (waiting[0][0] <= place + 1 or not ready):
            domain = heapq.heappop(waiting)[1]
            heapq.heappush(ready, (due[domain][given[domain]], domain))
        order[place] = domain = heapq.heappop(ready)[1]
        given[domain] += 1
        heapq.heappush(waiting, (may[domain][given[domain]], domain))
    return order


def owed(schedule: Sequence[Stretch], name: str, count: int, times: NDArray[np.int64]) -> Times:
    """How many of the first samples the schedule gives a domain."""
    total, begun = np.zeros(len(times)), 0.0
    for length, start, end in _lines(schedule, name, count):
        within = np.clip(times - begun, 0, length)
        total += within * (start + (end - start) * within / (2 * length))
        begun += length
    return total


def _when(schedule: Sequence[Stretch], name: str, count: int, amounts: Times) -> Times:
    """The inverse of `owed`; infinite for an amount that is never owed."""
    times, begun, before = np.full(len(amounts), np.inf), 0.0, 0.0
    for length, start, end in _lines(schedule, name, count):
        after = before + length * (start + end) / 2
        inside = (amounts > before) & (amounts <= after)
        rest = amounts[inside] - before
        times[inside] = begun + 2 * rest / (start + np.sqrt(np.abs(start**2 + 2 * (end - start) * rest / length)))
        begun, before = begun + length, after
    return times


def _lines(schedule: Sequence[Stretch], name: str, count: int) -> list[tuple[float, float, float]]:
    return [(float(s.length * count), float(s.start.get(name, 0)), float(s.end.get(name, 0))) for s in schedule]

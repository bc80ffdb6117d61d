"""Which domain fills each sample."""

import heapq
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def interleave(samples: Sequence[int]) -> NDArray[np.uint16]:
    """Earliest deadline first, which keeps every domain within one sample of its share at every point.

    A domain's k-th sample may come once the domain is owed more than k - 1, and is due when it is owed k.
    """
    count = sum(samples)
    order = np.empty(count, np.uint16)
    given = [0] * len(samples)
    waiting = [(0, domain) for domain, quota in enumerate(samples) if quota]
    ready: list[tuple[float, int]] = []
    for place in range(count):
        while waiting and waiting[0][0] <= place:
            domain = heapq.heappop(waiting)[1]
            heapq.heappush(ready, ((given[domain] + 1) / samples[domain], domain))
        order[place] = domain = heapq.heappop(ready)[1]
        given[domain] += 1
        if given[domain] < samples[domain]:
            heapq.heappush(waiting, (given[domain] * count // samples[domain], domain))
    return order

"""Whether one candidate beats the others by more than seeds differ."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from corpus_assets.training.tuning.trial import Losses


def contest(results: Mapping[str, Sequence[Losses]], goal: Losses, challenger: str) -> list[dict[str, Any]]:
    """A row for each candidate, from its losses under each seed. `gain` is how much lower the challenger's loss is.

    `noise` is the standard deviation between seeds, of whichever of the two varies more.
    """
    totals = {name: [sum(goal[part] * one[part] for part in goal) for one in seeds] for name, seeds in results.items()}
    rows = []
    for name, seeds in totals.items():
        gain, noise = fmean(seeds) - fmean(totals[challenger]), max(stdev(seeds), stdev(totals[challenger]))
        sets = {part: fmean(one[part] for one in results[name]) for part in results[name][0]}
        row = {"candidate": name, "loss": fmean(seeds), "seeds": seeds, "sets": sets}
        rows.append(row if name == challenger else row | {"gain": gain, "noise": noise, "beaten": gain > noise})
    return rows

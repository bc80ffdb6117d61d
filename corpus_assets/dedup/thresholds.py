"""The similarity at which one document gives way to another."""

from dataclasses import dataclass

import numpy as np

from corpus_assets.dedup.groups import Numbers, Scores
from corpus_assets.dedup.roster import Roster
from corpus_assets.recipe.dedup import NEAR

# Equal texts score above any Jaccard similarity, so that "exact only" and "never" are thresholds like the others.
EQUAL, EXACT_ONLY, NEVER = 2.0, 1.5, 3.0


@dataclass(frozen=True)
class Thresholds:
    roster: Roster
    by_domains: Scores
    """By the domain of the document that would go, then of the one that would stay."""

    @classmethod
    def of(cls, roster: Roster) -> "Thresholds":
        across = roster.settings.across
        own = {name: roster.settings.dedup[name].near for name in roster.domains}

        def between(loser: str, keeper: str) -> float:
            if loser == keeper or not own[loser]:
                return own[loser] or EXACT_ONLY
            return max(own[loser], own[keeper]) if across is None else across or EXACT_ONLY

        return cls(roster, np.array([[between(loser, keeper) for keeper in own] for loser in own]))

    @property
    def lowest(self) -> float:
        return min(float(self.by_domains.min()), NEAR if self.roster.member.any() else NEVER)

    def to_remove(self, losers: Numbers, keepers: Numbers) -> Scores:
        roster = self.roster
        limits = self.by_domains[roster.domain(losers), roster.domain(keepers)]
        return np.where(roster.conversation[losers] & ~roster.conversation[keepers], NEVER, limits)

    def to_matter(self, first: Numbers, second: Numbers) -> Scores:
        """From which a pair has any effect: a near-copy of validation data is withheld, even if it is not removed."""
        limits = np.minimum(self.to_remove(first, second), self.to_remove(second, first))
        return np.where(self.roster.member[first] | self.roster.member[second], np.minimum(limits, NEAR), limits)

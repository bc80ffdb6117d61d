"""Two searches for the weights with the lowest loss. Both are seeded, so a rerun asks for the same trials."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus_assets.training.tuning.trial import Losses, Weights

IDLE_ROUNDS = 3
Vector = NDArray[np.float64]

_LEAST_SHARE = 0.005
# A gain in nats below this is rounding.
_LEAST_GAIN = 1e-3
_FOLDS, _CANDIDATES, _BEST = 5, 20_000, 100
_PENALTY = 0.01


@dataclass(frozen=True)
class Problem:
    start: Weights
    caps: Weights
    """The largest share of each domain that keeps within `max_epochs` at the real budget."""
    goal: Losses
    """The weight of each validation set. They add up to 1."""
    measure: Callable[[Weights], Losses]

    def vector(self, weights: Weights) -> Vector:
        return np.array([weights.get(name, 0.0) for name in self.caps])

    def weights(self, shares: Vector) -> Weights:
        """Rounded down, so that they still fit once they are written into a recipe."""
        return dict(zip(self.caps, (np.floor(shares * 1e4 + 1e-6) / 1e4).tolist(), strict=True))

    def fitted(self, shares: Vector) -> Vector:
        """Each row scaled to add up to 1, with what is over a cap shared among the other domains."""
        caps = self.vector(self.caps)
        shares = np.maximum(shares / shares.sum(-1, keepdims=True), _LEAST_SHARE)
        full = np.zeros(shares.shape, bool)
        for _ in caps:
            free = np.where(full, 0, shares)
            left = 1 - (full * caps).sum(-1, keepdims=True)
            scaled = free * left / np.maximum(free.sum(-1, keepdims=True), 1e-12)
            full |= scaled > caps
        return np.where(full, caps, scaled)

    def losses(self, shares: Vector) -> Vector:
        found = self.measure(self.weights(shares))
        return np.array([found[name] for name in self.goal])

    def total(self, losses: Vector) -> Vector:
        return np.asarray(losses @ np.array(list(self.goal.values())))


@dataclass(frozen=True)
class Found:
    weights: Weights
    rounds: list[dict[str, Any]]
    """For each round, the best loss so far and what the round gained."""
    rank_correlation: float | None = None
    """Spearman's, between the regression and the measured loss of mixtures that it was not fitted on."""

    @property
    def stalled(self) -> bool:
        return len(self.rounds) >= IDLE_ROUNDS and not any(one["gain"] for one in self.rounds[-IDLE_ROUNDS:])


class _Best:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.shares = problem, problem.fitted(problem.vector(problem.start))
        self.loss = self._reported = float(problem.total(problem.losses(self.shares)))
        self.rounds: list[dict[str, Any]] = []

    def offer(self, shares: Vector) -> bool:
        loss = float(self.problem.total(self.problem.losses(shares)))
        if better := loss < self.loss - _LEAST_GAIN:
            self.shares, self.loss = shares, loss
        return better

    def end_round(self) -> Found:
        self.rounds.append({"round": len(self.rounds) + 1, "loss": self.loss, "gain": self._reported - self.loss})
        self._reported = self.loss
        return Found(self.problem.weights(self.shares), self.rounds)


def coordinate_search(problem: Problem, rounds: int) -> Found:
    """A round tries more and then less of each domain in turn. After a round with no gain, the steps are smaller."""
    best, factor = _Best(problem), 2.0
    while True:
        for place in range(len(best.shares)):
            for change in (factor, 1 / factor):
                moved = problem.fitted(best.shares * np.where(np.arange(len(best.shares)) == place, change, 1))
                if not np.allclose(moved, best.shares, atol=1e-3) and best.offer(moved):
                    break
        found = best.end_round()
        if found.stalled or len(found.rounds) == rounds:
            return found
        factor **= 1 if found.rounds[-1]["gain"] else 0.5


def regression_search(problem: Problem, rounds: int, mixtures: int) -> Found:
    """As in RegMix: fit loss to sampled mixtures. A round tries the fit's best mixture, which then joins the fit."""
    best, draw = _Best(problem), np.random.default_rng(0)
    count = len(best.shares)
    centre = (best.shares + 2 / count) / 3
    shares = problem.fitted(draw.dirichlet(centre * count * 3, mixtures))
    losses = np.array([problem.losses(one) for one in shares])
    correlation = _rank_correlation(problem, shares, losses)
    while True:
        predict, guess = _fit(problem, shares, losses), centre
        for spread in (2, 20, 200):
            candidates = problem.fitted(draw.dirichlet(guess * count * spread, _CANDIDATES))
            guess = candidates[np.argsort(predict(candidates))[:_BEST]].mean(0)
        best.offer(guess)
        found = best.end_round()
        if found.stalled or len(found.rounds) == rounds:
            return Found(found.weights, found.rounds, correlation)
        shares, losses = np.vstack([shares, guess]), np.vstack([losses, problem.losses(guess)])


def _fit(problem: Problem, shares: Vector, losses: Vector) -> Callable[[Vector], Vector]:
    """A ridge regression for each set: a curve in its own domain's share, and a line in every other's."""

    def features(rows: Vector, name: str) -> Vector:
        own = rows[:, [domain == name.partition("/")[0] for domain in problem.caps]]
        return np.hstack([np.full((len(rows), 1), 100.0), np.log(own + 0.02), np.sqrt(own), rows])

    fits = []
    for name, measured in zip(problem.goal, losses.T, strict=True):
        x = features(shares, name)
        fits.append((name, np.linalg.solve(x.T @ x + _PENALTY * np.eye(x.shape[1]), x.T @ measured)))
    return lambda rows: problem.total(np.stack([features(rows, name) @ fit for name, fit in fits], axis=1))


def _rank_correlation(problem: Problem, shares: Vector, losses: Vector) -> float | None:
    from scipy.stats import spearmanr  # half a second, which the UI's start would pay

    predicted, measured = np.empty(len(shares)), problem.total(losses)
    for fold in range(_FOLDS):
        unseen = np.arange(len(shares)) % _FOLDS == fold
        predicted[unseen] = _fit(problem, shares[~unseen], losses[~unseen])(shares[unseen])
    if np.ptp(measured) < _LEAST_GAIN:
        return None
    return float(spearmanr(predicted, measured).statistic)

"""A whole experiment: the search, the final comparison on fresh seeds and unseen validation data, and the proposal."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.project import Project
from corpus_assets.recipe.base import Count
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.training.keys import mixture_key
from corpus_assets.training.tuning.options import Options
from corpus_assets.training.tuning.pools import caps_of, draw_pools, mixture_of
from corpus_assets.training.tuning.search import IDLE_ROUNDS, Found, Problem, coordinate_search, regression_search
from corpus_assets.training.tuning.trainers import Trials, require_trainer
from corpus_assets.training.tuning.trial import Losses, Pool, Weights
from corpus_assets.training.tuning.verdict import contest

_MOST_TOKENS = 500_000_000
_SEARCH_SEED = 0


class Experiment:
    def __init__(self, project: Project, options: Options, tell: Callable[[str], object] = lambda _: None) -> None:
        require_trainer(options)
        snapshots = Snapshots(project.store)
        self.project, self.options, self.snapshot = project, options, snapshots.find(options.snapshot)
        self.other = snapshots.find(options.against) if options.against else None
        self.mixture = self.snapshot.mixture(options.mixture)
        if self.other and self.other.id == self.snapshot.id:
            raise CorpusError(f"Both names are {self.snapshot.id}. `corpus log` lists the snapshots.")
        if self.other:
            self.other.mixture(self.mixture)
        self.stats = self.snapshot.whole["mixture"][self.mixture].stats
        self.budget = _count("budget", options.budget) if options.budget else self.stats["tokens"]
        self.trials = Trials(project, self.snapshot, options, tell)

    @cached_property
    def pools(self) -> list[Pool]:
        options, snapshots = self.options, [one for one in (self.other, self.snapshot) if one]
        tokens, scored = _count("tokens", options.tokens), _count("scored", options.scored)
        if tokens > _MOST_TOKENS:
            raise CorpusError(f"A trial is held in memory, so `tokens` is at most {_MOST_TOKENS:,}.")
        return draw_pools(
            self.project.store, snapshots, self.mixture, tokens=tokens, scored=scored, length=options.length
        )

    @cached_property
    def goal(self) -> Losses:
        sizes = {name: len(rows) for name, rows in self.pools[0].validation["select"].items()}
        return goal_weights(sizes, self.options.goal)

    @cached_property
    def caps(self) -> Weights:
        caps = caps_of(self.snapshot, self.mixture, self.budget)
        if len(caps) < 2:
            raise CorpusError("The mixture has one domain, so there are no weights to tune.")
        if sum(caps.values()) < 1:
            raise CorpusError(
                f"Within `max_epochs` the domains fill only {sum(caps.values()):.1%} of {self.budget:,} tokens, which "
                "leaves no choice of weights. Lower `--budget`, or raise `max_epochs` and build."
            )
        return caps

    def search(self) -> Found:
        options, caps = self.options, self.caps

        def measure(weights: Weights) -> Losses:
            return self.trials(self.pools[0].trial(weights, options.size, _SEARCH_SEED, "select"))

        problem = Problem(self._weights(self.snapshot), caps, self.goal, measure)
        if options.search == "coordinate":
            return coordinate_search(problem, options.rounds)
        return regression_search(problem, options.rounds, options.mixtures)

    def result(self) -> dict[str, Any]:
        found = self._compared(self.other) if self.other else self._tuned(self.search())
        head = {"snapshot": self.snapshot.id, "mixture": self.mixture, "goal": self.goal}
        return head | found | {"trials": len(self.trials.seen), "trained": self.trials.trained}

    def _tuned(self, found: Found) -> dict[str, Any]:
        sizes = {name: self.stats["domains"][name]["available"] for name in self.caps}
        candidates = {
            "tuned": found.weights,
            "current": self._weights(self.snapshot),
            "natural": {name: size / sum(sizes.values()) for name, size in sizes.items()},
            "uniform": dict.fromkeys(sizes, 1 / len(sizes)),
        }
        rows = self._contest({name: (self.pools[0], weights) for name, weights in candidates.items()}, "tuned")
        for row in rows:
            row["fits"] = all(share <= self.caps[name] * 1.003 for name, share in candidates[row["candidate"]].items())
        gained = all(row["beaten"] or not row["fits"] for row in rows if row["candidate"] == "current")
        advice = ["Apply the patch." if gained else "The gain is within the noise: keep the current weights."]
        if better := {row["candidate"] for row in rows if row["fits"] and row.get("gain", 0) < -row.get("noise", 0)}:
            advice.append(
                f"The search fell short of {listed(sorted(better))}: give it more `--mixtures` or `--tokens`."
            )
        if found.stalled:
            advice.append(f"{IDLE_ROUNDS} rounds gained nothing: for more, look at cleaning and sources.")
        if unscored := sorted(set(sizes) - {name.partition("/")[0] for name in self.goal}):
            advice.append(f"The goal leaves out {listed(unscored)}, for want of validation data or of a weight.")
        return {
            "weights": found.weights,
            "candidates": candidates,
            "epochs": {name: share * self.budget / sizes[name] for name, share in found.weights.items()},
            "rounds": found.rounds,
            "rank_correlation": found.rank_correlation,
            "comparison": rows,
            "patch": self._patch(found.weights) if gained else None,
            "advice": " ".join(advice),
        }

    def _compared(self, other: Snapshot) -> dict[str, Any]:
        pairs = zip((other, self.snapshot), self.pools, strict=True)
        rows = self._contest({one.id: (pool, self._weights(one)) for one, pool in pairs}, self.snapshot.id)
        judged = [row for row in rows if "gain" in row]
        if all(row["beaten"] for row in judged):
            advice = f"{self.snapshot.id} is better."
        elif all(-row["gain"] > row["noise"] for row in judged):
            advice = f"{other.id} is better: see `corpus diff {other.id} {self.snapshot.id}`."
        else:
            advice = "The difference is within the noise."
        return {"against": other.id, "comparison": rows, "advice": advice}

    def _contest(self, candidates: Mapping[str, tuple[Pool, Weights]], challenger: str) -> list[dict[str, Any]]:
        rows = []
        seeds = range(_SEARCH_SEED + 1, _SEARCH_SEED + 1 + self.options.seeds)
        first, larger = self.options.size, self.options.confirm
        for size in dict.fromkeys((first, first if larger == "none" else larger)):
            results = {
                name: [self.trials(pool.trial(weights, size, seed, "report")) for seed in seeds]
                for name, (pool, weights) in candidates.items()
            }
            rows += [{"model": size} | row for row in contest(results, self.goal, challenger)]
        return rows

    def _weights(self, snapshot: Snapshot) -> Weights:
        domains = snapshot.whole["mixture"][self.mixture].stats["domains"]
        return {name: row["target"] for name, row in domains.items() if row["target"]}

    def _patch(self, weights: Weights) -> str:
        """YAML to merge into the recipe. An empty key takes back one that would contradict the weights."""
        mixture = mixture_of(self.snapshot, self.mixture)
        left_out = {name: 0 for name, weight in (mixture.weights or {}).items() if not weight}
        lines = [f"weights: {json.dumps(weights | left_out, ensure_ascii=False)}"]
        cleared = ["targets", "groups", "end_weights", "schedule"]
        if self.budget != mixture.budget:
            lines.append(f"tokens: {self.budget}")
            cleared += ["steps", "model_size"]
        lines += [f"{name}:" for name in cleared if getattr(mixture, name)]
        path = mixture_key(self.snapshot, self.mixture).split(".", 1)
        head = ["  " * depth + f"{key}:" for depth, key in enumerate(path)]
        return "\n".join([*head, *("  " * len(path) + line for line in lines)]) + "\n"


def goal_weights(sizes: Mapping[str, int], given: Sequence[str]) -> Losses:
    """Domains count alike, and a domain's languages by their samples. Each `NAME=WEIGHT` multiplies what it names."""
    totals: Counter[str] = Counter()
    for name, size in sizes.items():
        totals[name.partition("/")[0]] += size
    goal = {name: size / totals[name.partition("/")[0]] for name, size in sizes.items()}
    for pair in (pair for text in given for pair in text.replace("，", ",").split(",")):
        target, _, number = (part.strip() for part in pair.partition("="))
        if not number.replace(".", "", 1).isdecimal():
            raise CorpusError(f"`{pair}` is no goal. Write it like `code=2`.")
        for name in _sets_named(target, sizes):
            goal[name] *= float(number)
    if not (whole := sum(goal.values())):
        raise CorpusError("Every weight of the goal is 0.")
    return {name: weight / whole for name, weight in goal.items() if weight}


def _sets_named(target: str, sets: Collection[str]) -> list[str]:
    """A name is a set, else a domain, else a language."""
    for place in (slice(None), slice(0, 1), slice(1, 2)):
        if found := [name for name in sets if "/".join(name.split("/")[place]) == target]:
            return found
    known = {part for name in sets for part in (name, *name.split("/"))}
    raise CorpusError(f"There is no validation data of `{target}`. {nearest(target, known)}")


def _count(name: str, text: str) -> int:
    try:
        count: int = TypeAdapter(Count).validate_python(text)
    except ValueError:
        raise CorpusError(f"`{name}` is `{text}`, which is no count. Write it like 50000, 50M or 1.5B.") from None
    return count

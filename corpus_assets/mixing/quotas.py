"""How many samples a mixture has, and each domain's share of them over time. Counts are all it needs, so it is instant.

A stream is a domain, or one source or language of a domain that `within` shares out. Each has its own order and epochs.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

from corpus_assets.errors import CorpusError, listed
from corpus_assets.mixing.targets import Shares, normalised, target_shares, unimax
from corpus_assets.recipe.mixtures import Mixture

Stream = tuple[str, str]
"""A domain and its part, which is "" for a domain that is not shared out."""
Supply = Mapping[Stream, int]
"""The tokens in one epoch, with their separators or padding."""


@dataclass(frozen=True)
class Stretch:
    """Part of training, over which the shares move linearly."""

    length: Fraction
    start: Shares
    end: Shares

    @classmethod
    def steady(cls, shares: Shares) -> list[Stretch]:
        return [cls(Fraction(1), shares, shares)]


@dataclass(frozen=True)
class Quotas:
    mixture: Mixture
    supply: Supply
    samples: int
    schedule: list[Stretch]
    parts: dict[str, Shares]
    """For each domain, the shares of its streams."""
    once: bool = False
    """Every document is drawn once, and separators fill each stream's last sample."""

    @property
    def shares(self) -> Shares:
        return _mean(self.schedule)

    def expected(self) -> dict[Stream, int]:
        """The samples of each stream, to within one."""
        shares = self.shares
        return {(d, p): round(self.samples * shares.get(d, 0) * self.parts[d].get(p, 0)) for d, p in self.supply}

    def drawn(self, stream: Stream, samples: int) -> int:
        """The tokens of a stream that this many samples take."""
        taken = samples * stride(self.mixture) + self.mixture.overlap if samples else 0
        return min(taken, self.supply[stream]) if self.once else taken

    def table(self, samples: Mapping[Stream, int]) -> dict[str, dict[str, Any]]:
        """By domain. `sampling_weight` is how much more often its text is drawn than at natural shares."""
        length, whole, shares = self.mixture.sequence_length, sum(self.supply.values()), self.shares
        rows = {}
        for domain in self.parts:
            streams = [stream for stream in self.supply if stream[0] == domain]
            available, count = (sum(sizes[stream] for stream in streams) for sizes in (self.supply, samples))
            drawn = {stream: self.drawn(stream, samples[stream]) for stream in streams}
            target = available / whole if self.once else float(shares.get(domain, 0))
            rows[domain] = {
                "target": target,
                "achieved": count / self.samples,
                "available": available,
                "epochs": max(drawn[stream] / self.supply[stream] for stream in streams),
                "tokens": count * length,
                "samples": count,
                "sampling_weight": target * whole / available,
                "unused": sum(max(self.supply[stream] - drawn[stream], 0) for stream in streams),
            }
        return rows


def stride(mixture: Mixture) -> int:
    """How far a stream moves from one sample to its next."""
    return mixture.sequence_length - mixture.overlap


def whole_samples(mixture: Mixture, tokens: int) -> int:
    """The samples that hold all of these tokens."""
    return max(math.ceil(Fraction(tokens - mixture.overlap, stride(mixture))), 1)


def plan_quotas(mixture: Mixture, supply: Supply, profiles: Mapping[str, str]) -> Quotas:
    """Raises if the mixture cannot be met, saying what would fit."""
    supply = dict(sorted(supply.items()))
    _require_supply(mixture, supply)
    sizes = {domain: sum(supply[stream] for stream in supply if stream[0] == domain) for domain, _ in supply}
    parts = {d: normalised(mixture.within[d].weights if d in mixture.within else {"": 1}) for d in sizes}
    budget, length = mixture.budget, mixture.sequence_length
    if not (budget or mixture.weights or mixture.targets or mixture.within or mixture.end_weights or mixture.schedule):
        counts = {domain: whole_samples(mixture, size) for domain, size in sizes.items()}
        return Quotas(mixture, supply, sum(counts.values()), Stretch.steady(normalised(counts)), parts, once=True)
    epochs = Fraction(str(mixture.max_epochs if budget else min(mixture.max_epochs, 1)))
    held = {stream: max(int(size * epochs) - mixture.overlap, 0) // stride(mixture) for stream, size in supply.items()}
    room = {d: min(int(held[d, part] / share) for part, share in parts[d].items()) for d in sizes}
    first = unimax(budget // length, room) if budget and mixture.targets == "unimax" else None
    schedule = _schedule(mixture, first or target_shares(mixture, sizes, profiles))
    shares = _mean(schedule)
    limiting = min(shares, key=lambda name: room[name] / shares[name])
    most = int(room[limiting] / shares[limiting])
    quotas = Quotas(mixture, supply, budget // length if budget else most, schedule, parts)
    if quotas.samples > most:
        _refuse(quotas, limiting, room[limiting], most)
    if not quotas.samples:
        raise CorpusError(
            f"{'The budget' if budget else f'Domain `{limiting}`'} does not fill one sample of {length:,} tokens. "
            "Lower `sequence_length`, or raise `tokens`."
        )
    usable = sum(supply[domain, part] for domain in shares for part in parts[domain]) * epochs
    if not budget and (used := most * stride(mixture)) < usable / 2:
        raise CorpusError(
            f"Domain `{limiting}` limits the mixture to {most * length:,} tokens, which leaves "
            f"{float(1 - used / usable):.0%} of the corpus unused. Lower its weight, or set `tokens`: "
            f"{most * length} accepts this, and more repeats `{limiting}`."
        )
    return quotas


def _require_supply(mixture: Mixture, supply: Supply) -> None:
    what = {"pretrain": "kept text", "sft": "conversation that fits a sample", "preference": "pair that fits a sample"}
    advice = "`corpus preview` shows what the rules drop" + "; a longer `sequence_length` fits more" * (
        mixture.kind != "pretrain"
    )
    if not supply:
        raise CorpusError(f"There is no {what[mixture.kind]} to train on. {advice}.")
    for domain, key in mixture.named_domains():
        if key[0] != "groups" and not any(stream[0] == domain for stream in supply):
            raise CorpusError(
                f"Domain `{domain}` has a weight but no {what[mixture.kind]}. Remove its weight. {advice}."
            )
    for domain, within in mixture.within.items():
        for part in normalised(within.weights):
            if (domain, part) not in supply:
                known = listed(other for name, other in supply if name == domain)
                raise CorpusError(f"`within` gives `{part}` a weight, but domain `{domain}` has only {known}.")


def _schedule(mixture: Mixture, shares: Shares) -> list[Stretch]:
    if not mixture.schedule:
        return [Stretch(Fraction(1), shares, normalised(mixture.end_weights) if mixture.end_weights else shares)]
    lengths = [Fraction(str(phase.share)) for phase in mixture.schedule]
    schedule = []
    for phase, length in zip(mixture.schedule, lengths, strict=True):
        start = normalised(phase.weights) if phase.weights else shares
        shares = normalised(phase.end_weights) if phase.end_weights else start
        schedule.append(Stretch(length / sum(lengths), start, shares))
    return schedule


def mean_shares(mixture: Mixture, first: Shares) -> Shares:
    """Over the whole of its schedule."""
    return _mean(_schedule(mixture, first))


def _mean(schedule: list[Stretch]) -> Shares:
    names = {name for stretch in schedule for name in stretch.start | stretch.end}
    return normalised({n: sum(s.length * (s.start.get(n, 0) + s.end.get(n, 0)) for s in schedule) for n in names})


def _refuse(quotas: Quotas, domain: str, room: int, most: int) -> NoReturn:
    mixture, share = quotas.mixture, quotas.shares[domain]
    part = max(quotas.parts[domain], key=lambda part: quotas.parts[domain][part] / quotas.supply[domain, part])
    size = quotas.supply[domain, part]
    needed = share * quotas.parts[domain][part] * quotas.samples * stride(mixture) / size
    raise CorpusError(
        f"Domain `{domain}` has {size:,} tokens{f' in `{part}`' if part else ''}, so {float(share):.1%} of "
        f"{quotas.samples * mixture.sequence_length:,} would take {float(needed):,.2f} epochs; `max_epochs` is "
        f"{mixture.max_epochs:g}. The largest share that fits is {floored(room / quotas.samples)}; at this share the "
        f"largest `tokens` is {most * mixture.sequence_length:,}."
    )


def floored(share: float) -> str:
    """To three figures, and never rounded up, so that the share as printed fits."""
    places = max(2 - math.floor(math.log10(100 * share)), 0) if share else 0
    return f"{math.floor(100 * share * 10**places) / 10**places:.{places}f}%"

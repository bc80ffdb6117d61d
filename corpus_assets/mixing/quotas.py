"""How many samples each domain fills. It needs counts alone, so a plan of any size is instant."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from corpus_assets.errors import CorpusError
from corpus_assets.recipe.mixtures import Mixture


@dataclass(frozen=True)
class Quota:
    target: float
    """The share asked for."""
    available: int
    """Training tokens in one epoch, separators included."""
    samples: int
    drawn: int
    """Tokens taken from documents. Separators fill what this leaves of the last sample."""


def plan_quotas(mixture: Mixture, available: Mapping[str, int]) -> dict[str, Quota]:
    """By domain, in order of name. Raises if the mixture cannot be met, saying what would fit."""
    length, whole = mixture.sequence_length, sum(available.values())
    if not whole:
        raise CorpusError("No document is left to train on. `corpus preview` shows which rules drop them.")
    if mixture.weights is None and mixture.tokens is None:
        return {name: Quota(size / whole, size, -(-size // length), size) for name, size in sorted(available.items())}
    weights = {name: Fraction(str(weight)) for name, weight in (mixture.weights or available).items() if weight}
    shares = {name: weights[name] / sum(weights.values()) for name in sorted(weights)}
    for name in shares:
        if not available.get(name):
            raise CorpusError(
                f"Domain `{name}` has a weight but no kept text. Remove its weight, or see what drops its documents "
                "with `corpus preview`."
            )
    epochs = Fraction(str(mixture.max_epochs if mixture.tokens else min(mixture.max_epochs, 1)))
    room = {name: int(available[name] * epochs) // length for name in shares}
    limiting = min(shares, key=lambda name: room[name] / shares[name])
    most = int(room[limiting] / shares[limiting])
    count = mixture.tokens // length if mixture.tokens else most
    if count > most:
        needed = shares[limiting] * count * length / available[limiting]
        raise CorpusError(
            f"Domain `{limiting}` has {available[limiting]:,} tokens, so {float(shares[limiting]):.1%} of "
            f"{count * length:,} would take {float(needed):,.1f} epochs; `max_epochs` is {mixture.max_epochs:g}. "
            f"The largest share that fits is {room[limiting] / count:.2%}; at this share the largest `tokens` is "
            f"{most * length:,}."
        )
    if not count:
        raise CorpusError(
            f"{'`tokens`' if mixture.tokens else f'Domain `{limiting}`'} does not fill one sample of {length:,} "
            "tokens. Lower `sequence_length`, or raise `tokens`."
        )
    weighted = sum(available[name] for name in shares)
    if not mixture.tokens and count * length < weighted * epochs / 2:
        raise CorpusError(
            f"Domain `{limiting}` limits the mixture to {count * length:,} tokens, which leaves "
            f"{1 - count * length / weighted:.0%} of the corpus unused. Lower its weight, or set `tokens`: "
            f"{count * length} accepts this, and more repeats `{limiting}`."
        )
    samples = apportion(count, shares)
    return {
        name: Quota(float(shares.get(name, 0)), size, samples.get(name, 0), samples.get(name, 0) * length)
        for name, size in sorted(available.items())
    }


def apportion(count: int, shares: Mapping[str, Fraction]) -> dict[str, int]:
    """Whole numbers that add up to `count`, by largest remainder."""
    parts = {name: int(count * share) for name, share in shares.items()}
    for name in sorted(shares, key=lambda name: -(count * shares[name] % 1))[: count - sum(parts.values())]:
        parts[name] += 1
    return parts

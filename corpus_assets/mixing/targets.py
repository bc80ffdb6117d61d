"""Shares of tokens for each domain: as the user wrote them, or worked out from the domains' sizes."""

from collections.abc import Mapping
from fractions import Fraction

from corpus_assets.recipe.mixtures import PRESETS, Mixture

Shares = dict[str, Fraction]

# The group of a preset that a domain joins by its profile, in order of preference.
_GROUPS = {
    "prose": ("web", "general"),
    "none": ("other", "general"),
    "code": ("code", "general"),
    "math": ("maths", "general"),
    "chat": ("qa", "instructions"),
    "technical": ("other", "domain"),
    "legal": ("other", "domain"),
}


def normalised(weights: Mapping[str, float | Fraction]) -> Shares:
    exact = {name: Fraction(str(weights[name])) for name in sorted(weights) if weights[name]}
    whole = sum(exact.values())
    return {name: weight / whole for name, weight in exact.items()}


def target_shares(mixture: Mixture, sizes: Mapping[str, int], profiles: Mapping[str, str]) -> Shares:
    """For every way but UniMax, which needs the budget."""
    if mixture.weights:
        return normalised(mixture.weights)
    if mixture.targets == "temperature":
        largest = max(sizes.values())
        return normalised({name: (size / largest) ** (1 / mixture.temperature) for name, size in sizes.items()})
    if mixture.targets not in PRESETS:
        return normalised(sizes)
    preset = PRESETS[mixture.targets]
    given = {name: group for group, names in mixture.groups.items() for name in names}
    groups = {
        name: given.get(name) or next(group for group in (name, *_GROUPS[profiles[name]]) if group in preset)
        for name in sizes
    }
    totals = {group: sum(sizes[name] for name in sizes if groups[name] == group) for group in preset}
    return normalised({name: Fraction(preset[group] * sizes[name], totals[group]) for name, group in groups.items()})


def unimax(count: int, room: Mapping[str, int]) -> Shares:
    """As even as each domain's room allows. If all the room is too little, in proportion to it."""
    given = {}
    for place, name in enumerate(sorted(room, key=lambda name: (room[name], name))):
        given[name] = min(room[name], count // (len(room) - place))
        count -= given[name]
    return normalised(given if any(given.values()) else dict.fromkeys(room, 1))

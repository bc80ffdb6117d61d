"""The manual's tables of rules, presets and signals, made from their declarations."""

from collections.abc import Iterable, Sequence
from typing import get_args

from corpus_assets.recipe.rules import PRESETS, RULES, Bounds, Profile
from corpus_assets.recipe.signals import SIGNALS


def rule_tables() -> list[str]:
    profiles = [profile for profile in get_args(Profile) if profile != "none"]
    rules = [
        [f"`{rule.name}`", rule.catches, f"`{rule.signal}`", rule.bound]
        + [f"{rule.limits[profile]:g}" if profile in rule.limits else "" for profile in profiles]
        for rule in RULES.values()
        if rule.catches
    ]
    names = dict.fromkeys(name for preset in PRESETS.values() for name in preset)
    presets = [[f"`{name}`", *(_range(preset.get(name, {})) for preset in PRESETS.values())] for name in names]
    signals = [[f"`{name}`", signal.group, signal.help] for name, signal in SIGNALS.items()]
    return [
        _table(["Rule", "Catches", "Signal", "Limit", *profiles], rules),
        _table(["Rule", *PRESETS], presets),
        _table(["Signal", "Group", "Meaning"], signals),
    ]


def _range(bounds: Bounds) -> str:
    return ", ".join(f"{bound} {value:g}" for bound, value in bounds.items())


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *rows))


if __name__ == "__main__":
    print(*rule_tables(), sep="\n\n")

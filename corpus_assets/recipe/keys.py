"""Dotted keys into a resolved recipe, such as `domains.web.rules.too_short.min`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

MAIN_MIXTURE = "main"


@dataclass(frozen=True)
class Change:
    key: str
    before: Any
    after: Any


def pick(tree: Any, path: Sequence[str]) -> Any:
    """The value at a path of a recipe or of its JSON form. `*` takes every entry of a section, by name."""
    if not path or tree is None:
        return tree
    if path[0] == "*":
        return {name: pick(child, path[1:]) for name, child in tree.items()}
    return pick(tree.get(path[0]) if isinstance(tree, Mapping) else getattr(tree, path[0]), path[1:])


def changes(before: Any, after: Any, within: Sequence[str] = ()) -> list[Change]:
    """The keys at which two recipes in JSON form differ, under the path `within`, as a user would write them."""
    return [Change(_spelled(path), old, new) for path, old, new in _differences(before, after, (), tuple(within))]


def _differences(
    old: Any, new: Any, path: tuple[str, ...], within: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    if old == new:
        return
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        if not within or pick(old, within) != pick(new, within):
            yield path, old, new
        return
    for name in old | new if not within or within[0] == "*" else [within[0]]:  # type: ignore[operator]
        yield from _differences(old.get(name), new.get(name), (*path, name), within[1:])


def _spelled(path: tuple[str, ...]) -> str:
    return ".".join(("mixture", *path[2:]) if path[:2] == ("mixtures", MAIN_MIXTURE) else path)

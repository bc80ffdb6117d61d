"""Markdown in which users' text stays text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any


def escape(value: Any) -> str:
    """A value for one line or one table cell. Nothing in it can become a tag, a link, an image or a new cell."""
    text = re.sub(r"[\s\x00-\x1f]+", " ", shown(value))
    # An underscore inside a word is no emphasis, and a colon or a dot matters only where it would make a link.
    return re.sub(r"[\\`*\[\]<>|&!~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", text)


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value))
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"
    return "" if value is None else str(value)


def table(rows: Sequence[Mapping[str, Any]], *, most: int | None = None) -> str:
    if not rows:
        return "None."
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [map(escape, columns), ["---"] * len(columns)]
    cells += [[escape(row.get(column)) for column in columns] for row in rows[:most]]
    rest = f"\n\nAnd {len(rows) - most:,} more." if most and len(rows) > most else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) + rest

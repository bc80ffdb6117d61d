"""The one error type for mistakes that the user can mend."""

import difflib
from collections.abc import Iterable


class CorpusError(Exception):
    """Shown without a traceback, so its message gives the cause and the fix."""


class RecipeError(CorpusError):
    """One that a recipe key mends. A stage knows no line numbers, so the build adds the key's."""

    def __init__(self, message: str, *key: str) -> None:
        super().__init__(message)
        self.key = key


def nearest(word: str, known: Iterable[str], *, most: int = 1) -> str:
    """A sentence that offers the known names closest to a mistyped one."""
    names = sorted(known)
    if close := difflib.get_close_matches(word.lower(), names, n=most, cutoff=0.5):
        return f"Did you mean {' or '.join(f'`{name}`' for name in close)}?"
    return f"Known: {listed(names, most=20)}." if names else "There are none yet."


def listed(names: Iterable[str], *, most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    items = list(names)
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")

"""Lists of words and phrases: the built-in ones beside this file, and the user's."""

import functools
from importlib.resources import files

from corpus_assets.intake.decoding import decode
from corpus_assets.recipe.cleaning import EntryList


@functools.cache
def built_in(name: str) -> dict[str, list[str]]:
    """The entries under each `[heading]` of a built-in list."""
    sections: dict[str, list[str]] = {}
    entries: list[str] = []
    for line in _entries((files(__package__) / "wordlists" / f"{name}.txt").read_text("utf-8")):
        if line.startswith("["):
            entries = sections.setdefault(line.strip("[]"), [])
        else:
            entries.append(line)
    return sections


def given(entries: EntryList) -> list[str]:
    filed = (line for file in entries.files for line in _entries(decode(file.read(), file.path)))
    return [*filter(None, map(str.strip, entries.items)), *filed]


def _entries(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]

"""Lists of words and phrases: the built-in ones beside this file, and the user's."""

import csv
import functools
from importlib.resources import files

from corpus_assets.errors import CorpusError
from corpus_assets.intake.decoding import decode
from corpus_assets.recipe.base import RecipeFile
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
    return [*filter(None, map(str.strip, entries.items)), *(entry for file in entries.files for entry in _read(file))]


def _read(file: RecipeFile) -> list[str]:
    text = decode(file.read(), file.path)
    if file.location.suffix.lower() != ".csv":
        return _entries(text)
    # A spreadsheet quotes some entries, and pads its rows with empty cells.
    cells = []
    for number, line in enumerate(text.splitlines(), 1):
        row = [] if line.startswith(("#", "sep=")) else next(csv.reader([line.rstrip(";")], skipinitialspace=True), [])
        if len(filled := [cell for cell in row if cell.strip()]) > 1:
            raise CorpusError(f"{file.path}:{number} has several cells. Keep one column, or save the list as .txt.")
        cells += filled
    return _entries("\n".join(cells))


def _entries(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]

"""The chance behind one document's look-alikes."""

import re
import string
from collections.abc import Sequence
from random import Random

from corpus_assets.privacy.common_names import GIVEN_CHARACTERS

_MOST_TRIES = 8


class Draws:
    """Each is seeded by the document's id and by how many values came before.

    The real value only says whether it came before, so no list of guesses can be tested against the result.
    """

    def __init__(self, doc_id: str) -> None:
        self._doc_id = doc_id
        self._places: dict[tuple[str, str], int] = {}
        self._picks: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    def random(self, kind: str, value: str) -> Random:
        """In the same state for the same value."""
        place = self._places.setdefault((kind, value), len(self._places))
        return Random(f"{self._doc_id} {kind} {place}")

    def pick(self, kind: str, value: str, choices: Sequence[str]) -> str:
        """The same for the same value and, while the choices last, another for another."""
        if not self.has(kind, value):
            tries = self.random(kind, value).choices(choices, k=_MOST_TRIES)
            self._picks[kind, value] = next((choice for choice in tries if choice not in self._taken), tries[0])
            self._taken.add(self._picks[kind, value])
        return self._picks[kind, value]

    def has(self, kind: str, value: str) -> bool:
        return (kind, value) in self._picks


def same_shape(value: str, draw: Random) -> str:
    def other(old: re.Match[str]) -> str:
        if old[0].isdigit():
            return draw.choice(string.digits if old.start() else string.digits[1:])
        if not old[0].isascii():
            return draw.choice(GIVEN_CHARACTERS)
        return draw.choice(string.ascii_uppercase if old[0].isupper() else string.ascii_lowercase)

    return re.sub(r"[^\W_]", other, value)

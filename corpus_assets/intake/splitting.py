"""Guesses, for `init`, what one document of a source's `.txt` files is: the file, a line or a block."""

import re
from collections.abc import Sequence
from itertools import islice

from corpus_assets.intake.deliveries import Found, suffix_of
from corpus_assets.intake.readers import read_batches
from corpus_assets.intake.records import Batch
from corpus_assets.recipe.reading import Reading

# A file larger than any book is a collection.
_COLLECTION = 5 << 20
_FEWEST_LINES, _MOST_LINES = 100, 2000
_MOST_COHESION = 1.5
_TERMS = re.compile(r"(?=([\u3040-\u9fff]{2}|\b[^\W\u3040-\u9fff]{4,}))")


def split_of(files: Sequence[Found]) -> tuple[str, str]:
    """The value of `split`, and what to tell the user of it, if anything."""
    by_size = sorted(files, key=lambda file: file.size)
    largest, usual = by_size[-1], by_size[len(files) // 2]
    if suffix_of(largest.path) != "txt":
        return "file", ""
    lines = _first_lines(largest)
    if largest.size >= _COLLECTION:
        split = "block" if _has_blanks(lines) else "line"
    elif _stand_alone(lines) and (usual is largest or _stand_alone(_first_lines(usual))):
        split = "line"
    else:
        few = len(files) < 10 and len(lines) >= _FEWEST_LINES
        return "file", "each file is one document. If it holds many, set `split` to `line` or `block`." * few
    return split, f"each {split} is taken for a document. If each file is one, remove `split`."


def _first_lines(file: Found) -> dict[int, str]:
    """Those that are not blank, by number."""
    with open(file.location, "rb") as content:
        batch = next(read_batches(content, file.path, file.size, Reading(split="line")))
        records = islice(batch.records(), _MOST_LINES) if isinstance(batch, Batch) else ()
        return {number: record.get("text", "") for number, record in records if isinstance(record, dict)}


def _has_blanks(lines: dict[int, str]) -> bool:
    return max(lines, default=0) > 1.01 * len(lines) + 1


def _stand_alone(lines: dict[int, str]) -> bool:
    """In running text, a line shares many more terms with the next than with one far away."""
    indented = sum(line[0].isspace() for line in lines.values())  # as a book's paragraphs are
    if len(lines) < _FEWEST_LINES or _has_blanks(lines) or 4 * indented > len(lines):
        return False
    terms = [set(_TERMS.findall(line[:500].lower())) for line in lines.values()]

    def shared(apart: int) -> int:
        return sum(len(own & terms[place - apart]) for place, own in enumerate(terms))

    far = sum(shared(len(terms) * fifths // 5) for fifths in (1, 2)) / 2
    return shared(1) < _MOST_COHESION * far

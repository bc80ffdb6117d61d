"""Finds people's names: those that stand with a cue or an identifier, or all."""

import re
from collections.abc import Iterator, Mapping, Sequence

from corpus_assets.privacy import chinese_model, hub_model
from corpus_assets.privacy.chinese_names import chinese_names, mended
from corpus_assets.privacy.detection import Hit
from corpus_assets.privacy.latin_names import latin_names
from corpus_assets.privacy.name_shapes import GIVEN, LATIN_NAME
from corpus_assets.privacy.recognisers.declare import HAN
from corpus_assets.privacy.recognisers.people import CUE
from corpus_assets.privacy.sides import sides


def contact_names(texts: Mapping[int, bytes], hits: Mapping[int, Sequence[Hit]]) -> Iterator[tuple[int, Hit]]:
    """`hits` are in order and do not overlap."""
    beyond_ascii = []
    for side in (side for row, found in hits.items() for side in sides(row, texts[row], found)):
        if side.anchor.kind != CUE:
            yield from (side.name(*span) for span in latin_names(side))
        if not side.text.isascii():
            beyond_ascii.append(side)
    yield from chinese_names(beyond_ascii)


def all_names(texts: Sequence[str], model: str) -> Iterator[tuple[int, Hit]]:
    people = chinese_model.find_people(texts)
    foreign = [row for row, text in enumerate(texts) if _is_foreign(text)]
    for row, text in enumerate(texts):
        people[row] = [*mended(text, people[row])]
    for row, spans in zip(foreign, hub_model.find_people([texts[row] for row in foreign], model), strict=True):
        # A name holds no quote and no break, which would be those of the code or the conversation around it.
        people[row] += [
            part.span()
            for span in spans
            for part in re.compile(r"\w(?:[\w .-]|'(?=\w))*(?<! )").finditer(texts[row], *span)
        ]
    for row in set(range(len(texts))) - set(foreign):
        people[row] += [name.span() for name in LATIN_NAME.finditer(texts[row]) if name[0].split()[0] in GIVEN]
    for row, text in enumerate(texts):
        at = byte = 0
        for start, end in sorted(people[row]):
            at, byte = start, byte + len(text[at:start].encode())
            yield row, Hit(byte, byte + len(text[start:end].encode()), "NAME", text[start:end])


def _is_foreign(text: str) -> bool:
    words = len(re.findall(r"(?<!\S)[^\W\d_\u3400-\u9fff]{2,}(?![\w/])", text))
    return words > 2 * len(re.findall(HAN, text))

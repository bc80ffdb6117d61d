"""Names in an alphabet that stand beside an identifier."""

import re
from collections.abc import Iterator

from corpus_assets.privacy.display_names import display_name
from corpus_assets.privacy.name_shapes import CAPITAL, GIVEN, LATIN_NAME, TITLE, is_known, is_spelled_by, person_within
from corpus_assets.privacy.sides import Side

_NAME = re.compile(rf"(?={CAPITAL})(?:(?<![A-Za-z\d_\\À-ž])|(?<=\\n))({TITLE})?({LATIN_NAME.pattern})")


def latin_names(side: Side) -> Iterator[tuple[int, int]]:
    address = side.anchor.value if side.anchor.kind == "EMAIL" else ""
    owner = display_name(side.text, address) if address and side.leads else []
    yield from owner
    for found in _NAME.finditer(side.text, 0, owner[-1][0] if owner else len(side.text)):
        start, end = person_within(side.text, *found.span(2), address)
        name = side.text[start:end]
        if name and (found[1] or name in GIVEN or (" " in name and (is_known(name) or is_spelled_by(name, address)))):
            yield start, end

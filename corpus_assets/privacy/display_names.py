"""The name in `Name <address>`. Its place makes any spelling count, and the nickname after it goes with it."""

import re

from corpus_assets.privacy.common_words import IMPERSONAL, ORDINARY, is_ordinary_opening
from corpus_assets.privacy.name_shapes import GIVEN, LATIN_NAME, PARTICLES, TITLE, is_known, is_spelled_by

_OPENINGS = ("<", "(", "&lt;", "\\<")
_NICKNAME = re.compile(r" \([^()\n\"\\]{1,30}\)\Z")
# A header, a trailer or the line that signs a change: all from here to the address is the name, in any case.
_FIELD = re.compile(
    r"(?i:\b(?:author|from|to|cc|maintainer)|-by): +|(?<!\S)-- |\d{4}-\d\d-\d\d(?: [\d:]+ [-+]\d{4})?  +"
)
_LETTERS = r"[^\W\d_\u3400-\u9fff]"
_FIELD_VALUE = re.compile(rf"{_LETTERS}(?:[-.,'’ \d_]{{0,2}}{_LETTERS})+[.\d]*")
_PART = re.compile(rf"(?:{_LETTERS}|\\u0[01]\w\w|[-'’\u0300-\u036f]|\.(?=[-A-Z]))+|(?:{_LETTERS}{{1,2}}\.-?)+")
# A bracket, a quote or a label may touch the first word.
_TOUCHING = re.compile(r"\\[nt]|[^\w\\.'’\u0300-\u036f-]|[\u3400-\u9fff]")
_TITLE = re.compile(TITLE)
_MARGIN = " \t#*/-"
_JOINING = re.compile(rf"{PARTICLES}|[dl]['’]\w+|(['\"“])\w+(?:\1|”)")
_SHARED_MAILBOX = re.compile(r"(?:no-?reply|info|support|help|admin|sales|contact|hello|news\w*|office|root)@")
_MOST_WORDS = 6


def display_name(text: str, address: str) -> list[tuple[int, int]]:
    """The parts of it on each line, in order. `text` ends where the address starts."""
    last = _on_last_line(text, address)
    return [span for span in (last and _wrapped(text, *last), last) if span]


def _wrapped(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The first name that ends the line before a surname alone."""
    above, _, margin = text[:start].rpartition("\n")
    word = above.rpartition(" ")[2]
    if " " in text[start:end] or margin.strip(_MARGIN) or not LATIN_NAME.fullmatch(word) or is_ordinary_opening(word):
        return None
    return len(above) - len(word), len(above)


def _on_last_line(text: str, address: str) -> tuple[int, int] | None:
    text = text.removesuffix("mailto:")
    if not text.endswith(_OPENINGS):
        return None
    angled = not text.endswith("(")
    text = text.removesuffix("&lt;").rstrip("<(\\").rstrip().removesuffix(",")
    quoted = text.endswith('"')
    text = text.removesuffix('"').removesuffix("\\")
    line = text.rfind("\n") + 1
    end = nickname.start() if (nickname := _NICKNAME.search(text, line)) else len(text)
    fields = [text.rfind('"', line, end) + 1] if quoted else [field.end() for field in _FIELD.finditer(text, line, end)]
    filled = angled and fields and fields[-1] and _fills_field(text[fields[-1] : end])
    start = fields[-1] if filled else _name_start(text, line, end, address if angled else "")
    start = title.end() if (title := _TITLE.match(text, start, end)) else start
    name = text[start:end]
    if not name or not (IMPERSONAL.isdisjoint(name.lower().split()) or name.partition(" ")[0] in GIVEN):
        return None
    if not is_known(name) and " " not in name:
        shared = _SHARED_MAILBOX.match(address.lower()) or f"@{name.lower()}." in address.lower()
        alone = angled and (filled or not text[line:start].strip(_MARGIN))
        if shared or name.lower() in ORDINARY or not (alone or is_spelled_by(name, address)):
            return None
    return start, len(text)


def _fills_field(value: str) -> bool:
    words = value.lower().split()
    return len(words) < _MOST_WORDS and bool(_FIELD_VALUE.fullmatch(value)) and ORDINARY.isdisjoint(words[:-1])


def _name_start(text: str, line: int, end: int, address: str) -> int:
    """Back from `end` over the words that are capitalised, or that the address spells."""
    start = at = end
    words = text[line:end].lstrip(_MARGIN).split(" ")
    for word in words[: -_MOST_WORDS - 1 : -1]:
        # As in `Lee, Jr.`, and in `Lee, Ann` where the line has no more.
        comma = text[at + 1 : end].rstrip(".") in ("Jr", "Sr") or words[:-1] == [word]
        bare = word.removesuffix(",") if comma else word
        if not _JOINING.fullmatch(word):
            part = _TOUCHING.split(bare)[-1].lstrip("'")
            named = part[:1].isupper() or (part.isalpha() and is_spelled_by(part, address))
            if not named or not _PART.fullmatch(part) or (at < end and is_ordinary_opening(part)):
                break
            start = at - len(word) + len(bare) - len(part)
            if part != bare:
                break
        at -= len(word) + 1
    return start

"""What a name looks like, and which part of some capitalised words is one."""

import re

from corpus_assets.privacy.common_names import DOUBLE_SURNAMES, FAMILY, FEMALE, MALE, SURNAMES
from corpus_assets.privacy.common_words import IMPERSONAL, OF_WORK, ORDINARY, is_ordinary_opening
from corpus_assets.privacy.recognisers.declare import HAN

SURNAME = f"(?:{DOUBLE_SURNAMES}|[{SURNAMES}])"
# A foreign name in Han characters.
DOTTED_NAME = rf"{HAN}{{1,5}}(?:[·•]{HAN}{{1,6}}?){{1,2}}"
CHINESE_TITLES = "先生|女士|小姐|老师|经理"

# Beyond Latin-1 the two cases alternate, so there a letter counts as either.
CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ɏḀ-ỿ]"
_SMALL = r"[a-zß-öø-ɏḁ-ỿ\u0300-\u036f]"
# JSON and source code may write an accented letter as an escape.
_REST = rf"(?:{_SMALL}{{1,20}}|\\u0[01][\da-f]{{2}}){{1,5}}+"
_WORD = (
    rf"(?!I['’]){CAPITAL}(?:['’]{CAPITAL}?|{_SMALL}{{1,9}}{CAPITAL})?{_REST}"
    rf"(?:(?:-(?:{CAPITAL}|[a-z]){_REST}){{1,2}}|['’](?!(?:ll|ve|re)\b)[a-z]{{2,12}})?+"
)
PARTICLES = r"van|von|der|den|de|des|du|da|das|do|dos|di|del|della|la|le|ten|ter|zu|bin|ibn|al|el|v\."
_NEXT_WORD = rf" (?:(?:[A-Z]\.? ?){{1,2}}(?<= )|(?:{PARTICLES}) ){{0,2}}(?:[dl]['’]|[ae]l-)?{_WORD}"
_CAPITALS = rf" {CAPITAL}{{3,20}}(?![:.]?[a-z\d]|:)"
_LAST_INITIAL = r" [A-Z](?=[.,;)\"\n\x1e\0]| [<(]|\Z)(?!\.\w)"
LATIN_NAME = re.compile(
    rf"(?:[A-Z]\. ?){{0,2}}{_WORD}(?:{_NEXT_WORD}){{0,5}}(?:,? (?:Jr|Sr|III?)\b|{_CAPITALS}|{_LAST_INITIAL})?"
    r"(?![A-Za-z\d_])(?<!-by)"
)
TITLE = r"(?:Mr|Mrs|Ms|Miss|Dr|Prof)\.? "

GIVEN = frozenset((*MALE, *FEMALE))
_KNOWN = GIVEN | frozenset(FAMILY)
_TITLED = re.compile(rf"{TITLE}\Z")
_TITLES = frozenset(re.findall(r"\w+", TITLE))


def is_known(name: str) -> bool:
    """Whether its first or its last word is a common name, or it has a common middle name."""
    words = name.title().split(" ")
    return words[0] in _KNOWN or words[-1] in _KNOWN or (len(words) > 2 and words[1] in GIVEN)


def is_spelled_by(name: str, address: str) -> bool:
    """Whether an e-mail address has a word of it; every word, if one in capitals may be an abbreviation."""
    mailbox = address.partition("@")[0].lower()
    spelled = [len(word) > 2 and word in mailbox for word in name.lower().split()]
    return all(spelled) if name[-2:].isupper() else any(spelled)


def person_within(text: str, start: int, end: int, address: str = "") -> tuple[int, int]:
    """The name among capitalised words, as in `Dear Ann Lee Please`. Empty if they name no person."""
    words = text[start:end].split(" ")
    while words and (words[0] in _TITLES or is_ordinary_opening(words[0])):
        start += len(words.pop(0)) + 1
    if words and words[0] in GIVEN and address.lower().startswith(f"{'.'.join(words).lower()}@"):
        return start, end
    for place, word in enumerate(words):
        if word.lower() in IMPERSONAL:
            signs = (words[0] in GIVEN and word.lower() in OF_WORK) or _TITLED.search(text, max(start - 6, 0), start)
            return (start, start + len(" ".join(words[:place]))) if place > 1 and signs else (end, end)
        # After a full name, a word in capitals is a rank or a firm.
        abbreviation = place > 1 and word.isalpha() and word.isupper() and len(word) > 2 and word != "III"
        if abbreviation or word.lower() in ORDINARY:
            return start, start + len(" ".join(words[:place]).rstrip(","))
    return min(start, end), end

"""A value that a cue gave away in one place is the same value wherever else its document has it.

A wrong hit would be repeated too, so a name goes further only if it is unlikely to be anything else.
"""

import re
from collections.abc import Iterator, Sequence

from corpus_assets.privacy.common_words import ORDINARY, is_chinese_word
from corpus_assets.privacy.detection import Hit
from corpus_assets.privacy.name_shapes import CHINESE_TITLES, GIVEN, LATIN_NAME, SURNAME, is_known, person_within
from corpus_assets.privacy.recognisers.declare import HAN

# An e-mail address is found wherever it stands, and an age or a date may recur as any other number.
_NOT_REPEATED = ("EMAIL", "AGE", "BIRTH_DATE")
# Each costs a pass over the document.
_MOST_VALUES = 200
_SHORTEST = 6
_NEIGHBOUR_BYTES = 60
_STREET = re.compile(r"\d+\w? [A-Za-z][^,\n]+(?=[,\n])|[^省市区區县縣镇鎮]{2,}?(?:路|街|大道|巷)\d+[号號]")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n\x1e\"])\s*\Z")
_INTRODUCED = re.compile(rb"(?i)(?:name(?: is|'s|\W*:)\W*|\x1e(?:it's |it is |i'm |i am )?|\b(?:mrs?|ms|dr)\.? )\Z")
_HAN = re.compile(HAN)


def repeats(text: bytes, hits: Sequence[Hit], *, name_parts: bool, code: bool) -> Iterator[Hit]:
    """They may overlap each other and `hits`. With `name_parts`, a first name or a surname alone counts too."""
    values = {text[hit.start : hit.end]: hit for hit in hits if hit.kind not in _NOT_REPEATED}
    for spelled, hit in list(values.items())[:_MOST_VALUES]:
        if hit.kind != "NAME":
            forms = {part.encode(): part for part in _parts(hit)} | {spelled: hit.value}
            for form, value in forms.items():
                yield from _found(text, form, hit.kind, value) if len(value) >= _SHORTEST else ()
            continue
        name, _, nickname = hit.value.removesuffix(")").partition(" (")
        if _HAN.match(name):
            names = [name, *_chinese_parts(name)] if name_parts else [name]
        elif _INTRODUCED.search(text, max(hit.start - _NEIGHBOUR_BYTES, 0), hit.start) or not _is_doubtful(text, name):
            names = [*_full_names(name, nickname)]
            if not code and (name_parts or " " not in name):
                yield from _single_words(text, name)
        else:
            continue
        for name in names:
            yield from _found(text, name.encode(), "NAME", name)


def _parts(hit: Hit) -> Iterator[str]:
    """A number without its prefixes or its punctuation, and an address without its town."""
    if hit.kind == "PHONE":
        for group in re.finditer(r"\(?\d+", hit.value):
            if len(digits := re.sub(r"\D", "", hit.value[group.start() :])) >= 7:
                yield from (hit.value[group.start() :], digits)
    elif hit.kind == "ADDRESS" and (street := _STREET.search(hit.value)):
        yield street[0]


def _chinese_parts(name: str) -> list[str]:
    split = re.fullmatch(rf"({SURNAME})({HAN}{{1,2}})", name)
    parts = [split[2], *(split[1] + title for title in CHINESE_TITLES.split("|"))] if split else re.split("[·•]", name)
    return [part for part in parts if len(part) > 1 and not is_chinese_word(part)]


def _full_names(name: str, nickname: str) -> Iterator[str]:
    words = name.split(" ")
    if len(words) > 1:
        yield from (name, name.title()) if name.islower() else (name,)
    if len(words) == 2 and words[0].endswith(","):
        yield f"{words[1]} {words[0][:-1]}"
    if len(words) > 2 and words[1] in GIVEN:  # the first word may have been no part of it
        yield name.partition(" ")[2]
    if not nickname.isascii() or (" " in nickname and is_known(nickname)):  # the name in another script
        yield nickname


def _single_words(text: bytes, name: str) -> Iterator[Hit]:
    words = name.replace(",", "").split(" ")
    for word in dict.fromkeys(word.title() if word.islower() and is_known(word) else word for word in words):
        shaped = word[:1].isupper() and not word.isupper()
        if shaped and (len(word.rstrip(".")) > 2 or is_known(word)) and word.lower() not in ORDINARY:
            alone = (
                _alone_or_in_full(text, hit.start, word, name) for hit in _found(text, word.encode(), "NAME", word)
            )
            yield from filter(None, alone)


def _is_doubtful(text: bytes, name: str) -> bool:
    """Whether it holds an abbreviation, as products' names do, or the document also has it in small letters."""
    if is_known(name):
        return False
    if re.search(r"(?<!\S)[A-Z]{2,3}(?!\S)", name):
        return True
    small = f" {name.lower()}".encode()
    return name != name.lower() and small in text and bool(re.search(re.escape(small) + rb"s?[,.]?\s", text))


def _alone_or_in_full(text: bytes, at: int, word: str, name: str) -> Hit | None:
    """Among other capitalised words it is someone else's, unless those add a surname to a first name."""
    before = text[max(at - _NEIGHBOUR_BYTES, 0) : at].decode(errors="ignore")
    around = before + text[at : at + _NEIGHBOUR_BYTES].decode(errors="ignore")
    start, end = len(before), len(before) + len(word)
    if before.endswith(("_", "/")) or re.match(r"[_(]|\.[a-z]|::", around[end:]):  # a name in code
        return None
    if _SENTENCE_START.search(before) and re.match(r" (?:the|an?|it|as|this|these|all|your) ", around[end:]):  # a verb
        return None
    phrase = next((found for found in LATIN_NAME.finditer(around) if found.start() <= start < found.end()), None)
    first, last = person_within(around, *phrase.span()) if phrase else (start, end)
    if last > end:
        full = around[first:last]
        longer = first == start and word.lower() == name.lower() and around[end] in " -"
        return Hit(at, at + len(full.encode()), "NAME", full) if longer else None
    if leading := around[first:start].split():
        # The first word of a sentence is capitalised whatever it is, and so is a rank before a surname.
        explained = name.endswith(f" {word}") or _SENTENCE_START.search(around, 0, start - len(leading[-1]) - 1)
        if not explained or (is_known(leading[-1]) and is_known(word)):
            return None
    return Hit(at, at + len(word.encode()), "NAME", word) if last == end else None


def _found(text: bytes, form: bytes, kind: str, value: str) -> Iterator[Hit]:
    """Wherever it is not part of a longer word or number."""
    at = text.find(form)
    while at >= 0:
        end = at + len(form)
        joined = form[:1].isalnum() and text[at - 1 : at].isalnum() and text[at - 2 : at - 1] != b"\\"
        if not joined and not (form[-1:].isalnum() and text[end : end + 1].isalnum()):
            yield Hit(at, end, kind, value)
        at = text.find(form, end)

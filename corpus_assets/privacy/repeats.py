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
_HAN = re.compile(HAN)


def repeats(text: bytes, hits: Sequence[Hit], *, name_parts: bool, code: bool) -> Iterator[Hit]:
    """They may overlap each other and `hits`. With `name_parts`, a first name or a surname alone counts too."""
    values = {text[hit.start : hit.end]: hit for hit in hits if hit.kind not in _NOT_REPEATED}
    for spelled, hit in list(values.items())[:_MOST_VALUES]:
        if hit.kind != "NAME":
            forms = {part.encode(): part for part in _parts(hit)} | {spelled: hit.value}
            forms = {form: value for form, value in forms.items() if len(value) >= _SHORTEST}
        elif _HAN.match(hit.value):
            forms = {form.encode(): form for form in _chinese_forms(hit.value, name_parts)}
        else:
            name, _, nickname = hit.value.removesuffix(")").partition(" (")
            forms = {form.encode(): form for form in _full_names(text, name)}
            if not nickname.isascii() or (" " in nickname and is_known(nickname)):  # the name in another script
                forms[nickname.encode()] = nickname
            if not code and (name_parts or " " not in name):
                yield from _single_words(text, name)
        for form, value in forms.items():
            yield from (Hit(at, at + len(form), hit.kind, value) for at in _occurrences(text, form))


def _parts(hit: Hit) -> Iterator[str]:
    """A number without its prefixes or its punctuation, and an address without its town."""
    if hit.kind == "PHONE":
        for group in re.finditer(r"\(?\d+", hit.value):
            if len(digits := re.sub(r"\D", "", hit.value[group.start() :])) >= 7:
                yield from (hit.value[group.start() :], digits)
    elif hit.kind == "ADDRESS" and (street := _STREET.search(hit.value)):
        yield street[0]


def _chinese_forms(name: str, parts: bool) -> list[str]:
    forms = [name]
    if parts and (split := re.fullmatch(rf"({SURNAME})({HAN}{{1,2}})", name)):
        forms += [split[1] + title for title in CHINESE_TITLES.split("|")] + [split[2]]
    elif parts:
        forms += re.split("[·•]", name)
    return [form for form in forms if len(form) > 1 and not is_chinese_word(form)]


def _full_names(text: bytes, name: str) -> Iterator[str]:
    words = name.split(" ")
    if len(words) > 1 and not _is_doubtful(text, name):
        yield from (name, name.title()) if name.islower() else (name,)
        if len(words) == 2 and words[0].endswith(","):
            yield f"{words[1]} {words[0][:-1]}"
    if len(words) > 2 and words[1] in GIVEN:  # the first word may have been no part of it
        yield name.partition(" ")[2]


def _single_words(text: bytes, name: str) -> Iterator[Hit]:
    if _is_doubtful(text, name):
        return
    words = name.replace(",", "").split(" ")
    for word in dict.fromkeys(word.title() if word.islower() and is_known(word) else word for word in words):
        if len(word) < 2 or not word[0].isupper() or word.isupper() or word.lower() in ORDINARY:
            continue
        if not is_known(word) and (len(word) < 3 or _is_doubtful(text, word)):
            continue
        for at in _occurrences(text, word.encode()):
            if hit := _alone_or_in_full(text, at, word, name):
                yield hit


def _is_doubtful(text: bytes, name: str) -> bool:
    """Whether it holds an abbreviation, as products' names do, or the document also has it in small letters."""
    if is_known(name):
        return False
    if re.search(r"(?<!\S)[A-Z]{2,3}(?!\S)", name):
        return True
    small = f" {name.lower()}".encode()
    return not name.islower() and small in text and bool(re.search(re.escape(small) + rb"s?[,.]?\s", text))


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


def _occurrences(text: bytes, value: bytes) -> Iterator[int]:
    """Of a value that is not part of a longer word or number."""
    at = text.find(value)
    while at >= 0:
        end = at + len(value)
        joined = value[:1].isalnum() and text[at - 1 : at].isalnum() and text[at - 2 : at - 1] != b"\\"
        if not joined and not (value[-1:].isalnum() and text[end : end + 1].isalnum()):
            yield at
        at = text.find(value, end)

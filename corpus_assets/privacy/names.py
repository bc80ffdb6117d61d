"""Finds people's names: those that stand with a cue or an identifier, or all."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from corpus_assets.privacy import chinese_model, hub_model
from corpus_assets.privacy.common_names import DOUBLE_SURNAMES
from corpus_assets.privacy.detection import Hit
from corpus_assets.privacy.recognisers.declare import HAN
from corpus_assets.privacy.recognisers.people import CUE, GIVEN, LATIN_NAME, NOT_NAMES, SURNAME, TITLE, is_known

_PERSONAL = frozenset(
    """PHONE EMAIL ID_CARD BANK_CARD ADDRESS HANDLE PASSPORT PLATE SSN IBAN""".split()  # noqa: SIM905
)
_REACH_BYTES = 78
_LABELS = "电话|電話|手机|手機|邮箱|郵箱|身份证|微信|地址|住址|联系|聯絡|护照|车牌|卡号|银行卡"
_SHAPED = rf"{SURNAME}(?:(?!{_LABELS}|先生|女士|小姐|老师|经理|[的是在和与及为了等请收或某]){HAN}){{1,2}}"
_GAP = rf"(?:[\s,，:：、|/()（）<\"-]|{_LABELS}|号码?|方式|[的是为]|QQ|[男女]){{0,12}}"
# What else begins with a surname and stands beside a telephone number.
_NOT_PEOPLE = re.compile(
    r".*[店部局市省区县司厂院所处科室站馆社校办组队号址线箱码件式法务政路街员者人们]$"
    r"|方便|周[一二三四五六日末]|白天|高[级速峰]|常[用见年]|任[何意]|关[于注]|项目|金额|房[东间屋]|程序|万一|马上"
    r"|简[介历]|连接|包[括含邮]|谢谢|付款"
)


@dataclass(frozen=True)
class _Side:
    """The text on one side of a cue or an identifier, as far as the sentence and the next hit allow."""

    row: int
    start: int
    text: str
    anchor: Hit

    @property
    def leads(self) -> bool:
        return self.start < self.anchor.start

    def hit(self, start: int, end: int) -> tuple[int, Hit]:
        first = self.start + len(self.text[:start].encode())
        return self.row, Hit(first, first + len(self.text[start:end].encode()), "NAME", self.text[start:end])


def contact_names(texts: Mapping[int, bytes], hits: Mapping[int, Sequence[Hit]]) -> Iterator[tuple[int, Hit]]:
    """`hits` are in order and do not overlap."""
    chinese = []
    for side in (side for row, found in hits.items() for side in _sides(row, texts[row], found)):
        if side.anchor.kind != CUE:
            yield from itertools.starmap(side.hit, _latin(side))
        if not side.text.isascii() and re.search(rf"(?:{SURNAME}|[小阿老]){HAN}", side.text):
            chinese.append(side)
    # The model sees a cue too, since that is how it knows what follows.
    cues = [side.anchor.value if side.anchor.kind == CUE else "" for side in chinese]
    tagged = chinese_model.find_people([cue + side.text for cue, side in zip(cues, chinese, strict=True)])
    for side, cue, people in zip(chinese, cues, tagged, strict=True):
        spans = [(start - len(cue), end - len(cue)) for start, end in people if start == len(cue) or not cue]
        spans = [span for span in _chinese_names(side.text, spans) if _belongs(side, *span)]
        yield from itertools.starmap(side.hit, [*spans, *_by_shape(side)])


def all_names(texts: Sequence[str], model: str) -> Iterator[tuple[int, Hit]]:
    people = chinese_model.find_people(texts)
    foreign = [row for row, text in enumerate(texts) if _is_foreign(text)]
    for row, text in enumerate(texts):
        people[row] = [*_chinese_names(text, people[row])]
    for row, spans in zip(foreign, hub_model.find_people([texts[row] for row in foreign], model), strict=True):
        # A name holds no quote and no break, which would be those of the code or the conversation around it.
        people[row] += [
            part.span()
            for span in spans
            for part in re.compile(r"\w(?:[\w .-]|'(?=\w))*(?<! )").finditer(texts[row], *span)
        ]
    for row in set(range(len(texts))) - set(foreign):
        people[row] += [name.span() for name in re.finditer(LATIN_NAME, texts[row]) if name[0].split()[0] in GIVEN]
    for row, text in enumerate(texts):
        at = byte = 0
        for start, end in sorted(people[row]):
            at, byte = start, byte + len(text[at:start].encode())
            yield row, Hit(byte, byte + len(text[start:end].encode()), "NAME", text[start:end])


def _is_foreign(text: str) -> bool:
    words = len(re.findall(r"(?<!\S)[^\W\d_\u3400-\u9fff]{2,}(?![\w/])", text))
    return words > 2 * len(re.findall(HAN, text))


def _chinese_names(text: str, tagged: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The model's spans, mended: it runs neighbouring names together, and runs on where punctuation is missing."""
    for start, end in tagged:
        if not re.fullmatch(rf"{HAN}(?:{HAN}|[·•．]){{1,14}}", text[start:end]) or "某" in text[start:end]:
            continue
        if pair := re.compile(rf"({SURNAME}{HAN}{{1,2}})({SURNAME}{HAN}{{1,2}})").fullmatch(text, start, end):
            yield from (pair.span(1), pair.span(2))
        elif one := re.compile(rf"(?!{DOUBLE_SURNAMES})({SURNAME}{HAN}{{2}}){HAN}").fullmatch(text, start, end):
            yield one.span(1)
        else:
            yield start, end


def _sides(row: int, text: bytes, hits: Sequence[Hit]) -> Iterator[_Side]:
    for place, hit in enumerate(hits):
        if hit.kind in _PERSONAL:
            low = max(hit.start - _REACH_BYTES, hits[place - 1].end if place else 0)
            before = re.split(r"[。！？\x1e]|\n\n|\\n\\n", text[low : hit.start].decode(errors="ignore"))[-1]
            if len(before) > 1:
                yield _Side(row, hit.start - len(before.encode()), before, hit)
        if hit.kind in _PERSONAL or hit.kind == CUE:
            high = min(hit.end + _REACH_BYTES // 2, hits[place + 1].start if place + 1 < len(hits) else len(text))
            after = re.split(r"[。！？\n\x1e]|\\n|\. ", text[hit.end : high].decode(errors="ignore"))[0]
            if len(after) > 1:
                yield _Side(row, hit.end, after, hit)


def _belongs(side: _Side, start: int, end: int) -> bool:
    """An address is also where a public figure once lived, so a name must stand right beside it."""
    between = side.text[end:] if side.leads else side.text[:start] or side.text
    if side.leads and "\n" in between and re.match(HAN, between):  # part of a heading
        return False
    return side.anchor.kind != "ADDRESS" or bool(
        re.fullmatch(rf"{_GAP}(?:[家现]?住[在于]?|收[货件]?地址)?{_GAP}", between)
    )


def _by_shape(side: _Side) -> Iterator[tuple[int, int]]:
    """A surname and one or two characters, where a form would have a name."""
    if side.anchor.kind == CUE:
        sure = re.search(r"[:\n\x1e]|我叫|名字", side.anchor.value)
        name = sure and re.match(rf"({_SHAPED})(?:(?!{HAN})|{_LABELS}|先生|女士|收)", side.text)
    elif side.leads:
        name = re.search(rf"(?:(?<!{HAN})|(?<=联系|联络)|(?<=[找给]))({_SHAPED}){_GAP}\Z", side.text)
    else:
        name = re.match(rf"[ \t,，、|/(（]{{0,3}}({_SHAPED})(?:(?!{HAN})|收)", side.text)
    unparted = name and side.anchor.kind == "ADDRESS" and not side.leads and not name.start(1)
    if name and not unparted and not _NOT_PEOPLE.match(name[1]):
        yield name.span(1)


def _latin(side: _Side) -> Iterator[tuple[int, int]]:
    address = side.anchor.value.partition("@")[0].lower() if side.anchor.kind == "EMAIL" else ""
    for found in re.finditer(rf"(?:(?<![A-Za-z\d_\\À-ž])|(?<=\\n))({TITLE})?({LATIN_NAME})", side.text):
        start, end = found.span(2)
        words = found[2].split(" ")
        while words and words[0] in NOT_NAMES:
            start += len(words.pop(0)) + 1
        while words and words[-1] in ("Phone", "Email", "Tel", "Mobile"):
            end -= len(words.pop()) + 1
        # `Please ask John Smith` may begin with any word.
        if len(words) > 2 and words[1] in GIVEN and words[0] not in GIVEN and words[0].lower() not in address:
            start += len(words.pop(0)) + 1
        if not words or not NOT_NAMES.isdisjoint(words):
            continue
        name, full = side.text[start:end], len(words) > 1
        heads = side.leads and address and re.fullmatch(r"\"?,?\s*(?:[<(]|&lt;|\\<)(?:mailto:)?", side.text[end:])
        spells = any(len(word) > 2 and word.lower() in address for word in words)
        if (
            found[1]
            or (is_known(name) and (full or name in GIVEN))
            or (full and (heads or spells))
            or (heads and spells)
        ):
            yield start, end

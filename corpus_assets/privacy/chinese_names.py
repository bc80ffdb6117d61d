"""Chinese names: the model's, mended, and those that their shape and their place give away."""

import re
from collections.abc import Iterator, Sequence

from corpus_assets.privacy import chinese_model
from corpus_assets.privacy.common_names import DOUBLE_SURNAMES
from corpus_assets.privacy.common_words import is_chinese_word
from corpus_assets.privacy.detection import Hit
from corpus_assets.privacy.name_shapes import CHINESE_TITLES, DOTTED_NAME, SURNAME
from corpus_assets.privacy.recognisers.declare import HAN
from corpus_assets.privacy.recognisers.people import CUE
from corpus_assets.privacy.sides import Side

_LABELS = "电话|電話|手机|手機|邮箱|郵箱|身份证|微信|地址|住址|联系|聯絡|护照|车牌|卡号|银行卡|性别|年龄"
_SHAPED = rf"{SURNAME}(?:(?!{_LABELS}|{CHINESE_TITLES}|[的是在和与及为了等请收或某]){HAN}){{1,2}}"
_GAP = rf"(?:[\s,，:：、|/()（）<\"-]|{_LABELS}|号码?|方式|[的是为]|QQ|[男女]){{0,12}}"
_POSSIBLE = re.compile(rf"(?:{SURNAME}|[小阿老·•]){HAN}")
# What else begins with a surname and stands beside a telephone number.
_BODY = re.compile(r".*[店部局市省区县司厂院所处科室站馆社校办组队号址线箱码件式法务政路街员者人们]$")
_WORDS = re.compile(
    r"方便|周[一二三四五六日末]|白天|高[级速峰]|常[用见年]|任[何意]|关[于注]|项目|金额|房[东间屋]|程序|万一|马上"
    r"|简[介历]|连接|包[括含邮]|谢谢|付款"
)


def chinese_names(sides: Sequence[Side]) -> Iterator[tuple[int, Hit]]:
    """Those that belong to the cue or the identifier which they stand beside."""
    sides = [side for side in sides if _POSSIBLE.search(side.text)]
    # The model sees a cue too, since that is how it knows what follows.
    cues = [side.anchor.value if side.anchor.kind == CUE else "" for side in sides]
    tagged = chinese_model.find_people([cue + side.text for cue, side in zip(cues, sides, strict=True)])
    for side, cue, people in zip(sides, cues, tagged, strict=True):
        spans = [(start - len(cue), end - len(cue)) for start, end in people if start == len(cue) or not cue]
        spans = [span for span in mended(side.text, spans) if _belongs(side, *span)]
        yield from (side.name(*span) for span in (*spans, *_by_shape(side)))


def mended(text: str, tagged: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The model runs neighbouring names together, and runs on where punctuation is missing."""
    for start, end in tagged:
        if not re.fullmatch(rf"{HAN}(?:{HAN}|[·•．]){{1,14}}", text[start:end]) or "某" in text[start:end]:
            continue
        if pair := re.compile(rf"({SURNAME}{HAN}{{1,2}})({SURNAME}{HAN}{{1,2}})").fullmatch(text, start, end):
            yield from (pair.span(1), pair.span(2))
        elif one := re.compile(rf"(?!{DOUBLE_SURNAMES})({SURNAME}{HAN}{{2}}){HAN}").fullmatch(text, start, end):
            yield one.span(1)
        else:
            yield start, end


def _belongs(side: Side, start: int, end: int) -> bool:
    """An address is also where a public figure once lived, so a name must stand right beside it."""
    between = side.text[end:] if side.leads else side.text[:start] or side.text
    if side.leads and "\n" in between and re.match(rf"{HAN}|[)）]", between):  # a heading or a byline
        return False
    return side.anchor.kind != "ADDRESS" or bool(
        re.fullmatch(rf"{_GAP}(?:[家现]?住[在于]?|收[货件]?地址)?{_GAP}", between)
    )


def _by_shape(side: Side) -> Iterator[tuple[int, int]]:
    """A surname and one or two characters, where a form would have a name."""
    if side.anchor.kind == CUE:
        sure = re.search(r"[:\n\x1e]|我叫|名字", side.anchor.value)
        name = sure and re.match(rf"({DOTTED_NAME}|{_SHAPED})(?:(?!{HAN})|{_LABELS}|先生|女士|收)", side.text)
    elif side.leads:
        name = re.search(rf"(?:(?<!{HAN})|(?<=联系|联络)|(?<=[找给]))({_SHAPED}){_GAP}\Z", side.text)
    else:
        name = re.match(rf"[ \t,，、|/(（]{{0,3}}({_SHAPED})(?:(?!{HAN})|收)", side.text)
    unparted = name and side.anchor.kind == "ADDRESS" and not side.leads and not name.start(1)
    # A `name` field may name anything, but after `姓名` even a common word is a person.
    personal = side.anchor.kind == CUE and not side.anchor.value.isascii()
    ordinary = name and not personal and (_WORDS.match(name[1]) or is_chinese_word(name[1]))
    if name and not unparted and not ordinary and not _BODY.match(name[1]):
        yield name.span(1)

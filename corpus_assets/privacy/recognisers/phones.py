"""Telephone numbers."""

import re

from corpus_assets.privacy.prefilter import DIGITS, LONG_NUMBER, SPELLED_DIGITS, Trigger
from corpus_assets.privacy.recognisers.declare import (
    END,
    START,
    UNSURE,
    Judgement,
    Match,
    Recogniser,
    is_ordinary,
    labelled,
)

_CHINESE_CUES = (
    "电话|電話|手机|手機|座机|传真|傳真|致电|致電|拨打|撥打|热线|熱線|联系方式|聯絡方式|联系|聯絡|来电|回电|电联"
)
_ENGLISH_CUES = (
    "phone|tel|mobile|cell|fax|call|whatsapp|contact|reach|dial|text me|my number|his number|her number|ring me"
)
_CUED = Trigger(f"{_CHINESE_CUES}|{_ENGLISH_CUES}", 24, 100, DIGITS, 7, (0, 56), whole=True)

_GAP = r"(?: ?[-._/·] ?|  ?|--)"
_CHINA = r"(?:\(\+?0{0,2}86\) ?|(?:\+ ?|00)?86[- ]?)"
EXTENSION = r"(?:转|轉|分机|\*| ?(?i:ext\.? ?|x))\d{1,5}"
MOBILE_DIGITS = r"1[3-9]\d{9}"
_MOBILE = (
    rf"{_CHINA}?1(?:[3-9]\d(?:{_GAP}?\d{{4}}{_GAP}?\d{{4}}|{_GAP}\d{{3}}{_GAP}\d{{5}}"
    rf"|\d{_GAP}(?:\d{{3}}{_GAP}\d{{4}}|\d{{4}}{_GAP}\d{{3}}))|[- ][3-9](?:[- ]\d){{9}})"
)
_AREA = r"(?:10|2\d|[3-9]\d\d)"
_LANDLINE = rf"(?:{_CHINA}?(?:\(0{_AREA}\)|0{_AREA})|\+86[- ]?{_AREA})(?: ?- ?| |--)?\d{{3,4}}[- ]?\d{{4}}"
_AMERICAN = r"(?:(?:\+|00)?1[-. ]?)?(?:\([2-9]\d\d\)[- ]?\d{3}[-. ]?|[2-9]\d\d(?:-\d{3}-|\.\d{3}\.))\d{4}"
# The groupings of other countries that write a trunk zero, and the American one with spaces.
_SPACED = r"0[1-9](?:\d{9}|\d{2,3}[- ]\d{3}[- ]?\d{3,4}|\d[- ]\d{3,4}[- ]\d{4}|(?:\.\d\d){4})|[2-9]\d\d [2-9]\d\d \d{4}"
_GROUPS = r"\d{1,36}(?:(?:[-.]| ?\(|\)[- ]?| - | )\d{1,24}){0,10}"
_FIRST_DIGITS = r"\(?(?:\+|0[1-9]|1[3-9])"
_ANY_DIGIT = f"[\\d{''.join(SPELLED_DIGITS)}]"


def _is_service(match: Match) -> bool:
    """In China only firms have numbers that begin with 400 or 800."""
    return bool(re.fullmatch(r"[48]00\d{7}", match.digits)) and match.in_chinese


def _touches_a_word(match: Match) -> bool:
    """No quantity begins with a zero, so a word against such a number has only lost its space."""
    word = match.follows(r"(?<![\w/.=-])[a-z]{4,}") or (match.follows(r"\s") and match.precedes(r"[a-z]{3}"))
    hexadecimal = match.follows("[a-f]{4}") or match.precedes("[a-f]{3}")
    return word and not hexadecimal and bool(re.fullmatch(r"0[1-9]\d{9}", match.value))


def _national(match: Match) -> Judgement:
    if _is_service(match):
        return False
    if (
        (is_ordinary(match) and not _touches_a_word(match))
        or re.fullmatch(r"\d+\.\d+|[01]+|0123456789\d*", match.value)
        or ("-" in match.value and match.follows(r"\d-"))
    ):
        return False
    if match.value.replace(" ", "").isdigit():
        # With no punctuation of its own, only the company that it keeps tells it from any other number.
        if match.value[0] == "0" and match.value.isdigit() and len(match.value) != 11 and not match.in_chinese:
            return False
        if match.follows(r"://\S*|(?<!\d)\d{1,3}(?:,? +|,)") and not match.in_chinese:
            return UNSURE
        if " " in match.value and (match.follows(r"(?<!\w)[\da-f]{1,4} +") or match.precedes(r" +[\da-f]{1,4}\s+\d")):
            return False
    return True


def _run_together(match: Match) -> bool:
    return match.in_chinese and not is_ordinary(match)


def _listed(match: Match) -> bool:
    place = int(re.findall(r"\d+", match.before)[-1])
    return bool(re.search(rf"\s{place + 1}\.1[3-9]\d{{9}}", match.after)) or (
        bool(re.search(rf"(?<![\d.]){place - 1}\.1[3-9]\d{{9}}(?!\d)", match.before))
    )


def _international_end(text: str, start: int, end: int) -> tuple[int, int]:
    """Leaves out the numbers that merely follow, as a year may."""
    import phonenumbers

    ends = [start + group.end() for group in re.finditer(r"\d+", text[start:end])][::-1]
    for test in (phonenumbers.is_valid_number, phonenumbers.is_possible_number):
        for last in ends:
            try:
                if last - start > 8 and test(phonenumbers.parse(text[start:last].replace("(+", "+"))):
                    return start, last
            except phonenumbers.NumberParseException:
                continue
    return start, start


def _international(match: Match) -> bool:
    in_sum_or_version = match.follows(r"[\d)=^e]|\d |\d\.\d[\w.+~-]*") and not match.in_chinese
    return not in_sum_or_version and not re.fullmatch(r"\+\d+\.\d+", match.value)


def _cued_end(text: str, start: int, end: int) -> tuple[int, int]:
    """A number is complete at a space once it has eleven digits, or ten in the American grouping."""
    if "+" in text[start : start + 2] and (known := _international_end(text, start, end))[1] > start:
        return known
    digits = 0
    for group in re.finditer(r"\d+", text[start:end]):
        digits += len(group[0])
        full = digits >= 11 or (digits == 10 and len(group[0]) >= 4)
        if full and text[start + group.end()] == " " and not re.match(r"\(?(?:\+|00|86)", text[start:end]):
            return start, start + group.end()
    return start, end


def _cued(match: Match) -> Judgement:
    dated = re.match(
        r"(?:19|20)\d\d(?:[-./]\d\d?[-./]\d|[- ]+(?:19|20)\d\d$)|\d+\.\d+$|(?:\d{1,3}\.){3}\d+$", match.value
    )
    counted = match.precedes(r"[a-f_:]\w| ?(?:[元万亿台部次条个人%]|times|bytes)") or len(set(match.digits)) == 1
    spread = len(re.findall(r"\d+", match.value)) > 5 and len(match.digits) != 11
    # A call, a cell or a contact may simply be numbered.
    short = match.value.isdigit() and len(match.digits) < 10 and match.follows(r"(?:call|cell|contact|reach|联系)\W*")
    if len(match.digits) < 7 or dated or _is_service(match) or counted or spread or short:
        return False
    # Too long for one number, it may be several that have lost what parted them.
    return (
        len(re.sub(rf"{EXTENSION}$|\D", "", match.value)) <= 15 or bool(re.match(_FIRST_DIGITS, match.value)) or UNSURE
    )


def _spelled(match: Match) -> bool:
    digits = "".join(SPELLED_DIGITS.get(character, character) for character in match.value if character not in "- ")
    return not match.value.isascii() and bool(re.fullmatch(MOBILE_DIGITS, digits))


RECOGNISERS = (
    # A second local number may follow the first.
    Recogniser(
        "PHONE",
        _CUED,
        rf"[、/或](?<=(?:{_CHINESE_CUES})[^\d\0]{{0,6}}(?:\d[\d-]{{6,13}}[、/或]){{1,3}})\K\d{{7,8}}{END}",
    ),
    # An item of a numbered list is written like a decimal, but two in a row count up.
    Recogniser("PHONE", LONG_NUMBER, rf"1(?<=(?<![\d.])\d\d?\.1)[3-9]\d{{9}}{END}", _listed),
    Recogniser(
        "PHONE",
        LONG_NUMBER,
        rf"(?=[\d(+]){START}(?:{_MOBILE}|(?:{_LANDLINE}|{_AMERICAN}|{_SPACED})(?:{EXTENSION})?){END}",
        _national,
    ),
    Recogniser("PHONE", LONG_NUMBER, rf"(?=1){START}(?:{MOBILE_DIGITS}){{2,4}}{END}", _run_together),
    Recogniser(
        "PHONE", LONG_NUMBER, rf"(?:\((?=\+\d{{1,3}}\)))?\+(?=[1-9]){_GROUPS}", _international, _international_end
    ),
    Recogniser(
        "PHONE",
        LONG_NUMBER,
        rf"[1一幺壹①](?<!\d\d)(?=[\d -]{{0,16}}[^\d -])(?:[- ]?{_ANY_DIGIT}){{10}}(?!\d)",
        _spelled,
    ),
    Recogniser(
        "PHONE",
        _CUED,
        labelled(
            rf"{_CHINESE_CUES}|(?<![a-z])(?:tele|cell|i)?(?:{_ENGLISH_CUES})", "'s|me|us|him|her|them|at|on|我|他|她"
        )
        + rf"(?:\((?=\+?\d{{1,5}}\)))?\+?{_GROUPS}(?:{EXTENSION})?{END}",
        _cued,
        _cued_end,
    ),
)

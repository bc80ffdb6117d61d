"""Numbers that a state or a bank issues: resident IDs, passports, plates, social security numbers, cards, IBANs."""

import datetime as dt
import re

from corpus_assets.privacy.prefilter import DIGITS, LETTERED_NUMBER, LONG_NUMBER, Trigger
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

PLATE_PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"

_ID_CUES = (
    "身份证|身份證|身分證|身份号|证件号|證件號|id card|id_card|idcard|id number|id no|identity|resident id|national id"
)
_CARD_CUES = (
    "银行卡|銀行卡|信用卡|储蓄卡|借记卡|卡号|卡號|银行账号|银行账户|收款账号|收款账户|card|visa|amex|bank account"
)
_ACCOUNT_CUES = "账号|帐号|账户|帐户|帳號|转账|汇款|account|acct|cc"
_PASSPORT_CUES = "护照|護照|通行证|passport"
_SSN_CUES = "ssn|social security|social_security|社会安全|社保号"
_CUED = Trigger(
    f"{_ID_CUES}|{_CARD_CUES}|{_ACCOUNT_CUES}|{_PASSPORT_CUES}|{_SSN_CUES}|iban|的卡",
    28,
    130,
    DIGITS,
    6,
    (0, 56),
    whole=True,
)
_PLATE = Trigger("|".join(PLATE_PROVINCES), 30, 40, DIGITS, 2, (1, 22))

_RESIDENT = r"[1-8](?:[- ]?\d){16}[- ]?[\dXx]"
_CARD = (
    r"(?:\d{13,19}|\d{4}(?<gap>[- .]|  )(?:\d{4}(?P=gap)\d{4}(?P=gap)(?:\d{4}(?:(?P=gap)?\d{1,3})?|\d{1,3})"
    r"|\d{6}(?P=gap)\d{4,5})|\d{6}[- ]\d{10,13})"
)
_ISSUERS = (
    r"62\d{14,17}|(?:4\d|5[1-5]|2[2-7]|35|6[045]|81)\d{14}|3[47]\d{13}|3[068]\d{12}|(?:9558|9559|4367|6013)\d{15}"
)
_IBAN_LENGTHS = {
    country: int(length)
    for length, countries in re.findall(
        r"(\d+) ([A-Z ]+)",
        "15 NO 16 BE 18 DK FI FO GL NL 19 MK SI 20 AT BA EE KZ LT LU XK 21 CH HR LI LV 22 BG BH CR DE GB GE IE ME RS "
        "VA 23 AE GI IL IQ 24 AD CZ ES MD PK RO SA SE SK TN VG 25 PT 26 IS TR 27 FR GR IT MC MR SM "
        "28 AL AZ BY CY DO GT HU LB PL SV 29 BR EG PS QA UA 30 JO KW MU 31 MT SC 32 LC 33 RU",
    )
    for country in countries.split()
}


def resident_check(digits: str) -> str:
    """The MOD 11-2 character that follows seventeen digits."""
    return "10X98765432"[sum(int(digit) << 17 - place for place, digit in enumerate(digits)) % 11]


def luhn_check(digits: str) -> str:
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[::-2])
    return str(-(doubled + sum(map(int, digits[-2::-2]))) % 10)


def iban_check(country: str, account: str) -> str:
    return f"{98 - int(''.join(str(int(character, 36)) for character in account + country + '00')) % 97:02}"


def _resident(match: Match) -> Judgement:
    number = re.sub(r"[- ]", "", match.value).upper()
    try:
        born = dt.date.fromisoformat(number[6:14])
    except ValueError:
        return False
    if not 1900 <= born.year < 2040 or len(match.value) > 23:
        return False
    if resident_check(number[:17]) == number[17]:
        return not match.follows(r"(?<![a-z])[\da-f]+[a-f]") and not (
            is_ordinary(match) and match.follows(r"[单單]号.{0,2}")
        )
    return bool(re.search(_ID_CUES, (match.before + match.after[:12]).lower())) or (not is_ordinary(match) and UNSURE)


def _is_luhn(digits: str) -> bool:
    return luhn_check(digits[:-1]) == digits[-1]


def _card_end(text: str, start: int, end: int) -> tuple[int, int]:
    """A short last group is an expiry month or a security code, if the card is whole without it."""
    short = re.fullmatch(r"((?:\d{4}\D+){3}\d{4})\D+\d{1,3}", text[start:end])
    if short and not _is_luhn(re.sub(r"\D", "", short[0])) and _is_luhn(re.sub(r"\D", "", short[1])):
        return start, start + short.end(1)
    return start, end


def _card(match: Match) -> Judgement:
    if len(set(match.digits)) == 1 or not _is_luhn(match.digits) or match.precedes(r"[a-f]+\d"):
        return False
    grouped = not match.value.isdigit()
    if grouped and (match.follows(r"(?<!\d)\d{4}[- ]+") or match.precedes(r"[- ]+\d{4}(?!\d)")):
        return False
    if re.search(f"{_CARD_CUES}|{_ACCOUNT_CUES}".removesuffix("|cc"), match.before[-24:].lower() + match.after[:8]):
        return len(match.digits) >= 15 or not is_ordinary(match)
    if is_ordinary(match) or (not grouped and match.follows(r"[a-z]/[\w-]+/|\.[a-z]{2,}/")):  # an id in a path
        return False
    return bool(re.fullmatch(_ISSUERS, match.digits)) or (grouped and UNSURE)


def _iban_end(text: str, start: int, end: int) -> tuple[int, int]:
    length = _IBAN_LENGTHS.get(text[start : start + 2], 0)
    places = [place for place in range(start, end) if text[place].isalnum()]
    return start, places[length - 1] + 1 if 0 < length <= len(places) else start


def _iban(match: Match) -> bool:
    code = re.sub(r"[- ]", "", match.value)
    return iban_check(code[:2], code[4:]) == code[2:4] or "iban" in match.before.lower()


def _bare_passport(match: Match) -> Judgement:
    return not is_ordinary(match) and (match.in_chinese or UNSURE)


RECOGNISERS = (
    Recogniser(
        "ID_CARD",
        LONG_NUMBER,
        rf"[1-8](?<!\d\d|\d\.\d)(?:[- ]?\d){{5}}[- ]?(?:19|20)(?:[- ]?\d){{9}}[- ]?[\dXx]{END}",
        _resident,
    ),
    Recogniser(
        "ID_CARD",
        _CUED,
        labelled(_ID_CUES, "card") + rf"(?:{_RESIDENT}|\d{{15}}|[A-Z][12]\d{{8}}|[A-Z]\d{{6}}\([\dA]\)){END}",
    ),
    Recogniser("BANK_CARD", LONG_NUMBER, rf"(?=\d{{4}}){START}{_CARD}{END}", _card, _card_end),
    Recogniser(
        "BANK_CARD",
        _CUED,
        labelled(_CARD_CUES) + rf"(?<!(?i:id[ _]?card)\W*){_CARD}{END}",
        lambda match: len(set(match.digits)) > 1 and len(match.digits) >= 15,
        _card_end,
    ),
    Recogniser("BANK_CARD", _CUED, labelled(f"{_ACCOUNT_CUES}|的卡") + rf"(?=62(?:[- ]?\d){{14}}){_CARD}{END}"),
    Recogniser(
        "BANK_CARD",
        _CUED,
        labelled(r"(?<![a-z])(?:card|cc)") + rf"[3-6]\d{{11,13}}{END}",
        lambda match: _is_luhn(match.digits),
    ),
    Recogniser("IBAN", _CUED, labelled("iban") + r"[a-z]{2}\d\d[a-z\d]{11,30}\b"),
    Recogniser("PLATE", _PLATE, labelled("车牌|車牌") + rf"[{PLATE_PROVINCES}][a-z][ ·.-]?[A-Za-z\d]{{5,6}}\b"),
    Recogniser("IBAN", LETTERED_NUMBER, r"\b[A-Z]{2}\d\d(?:[- ]?[A-Z\d]){11,30}", _iban, _iban_end),
    Recogniser(
        "SSN",
        LONG_NUMBER,
        rf"-(?<=(?<![\d-]|\d\.)(?!000|666|9)\d{{3}}-)(?!00)\d\d-(?!0000)\d{{4}}(?!-\d){END}",
        lambda match: not is_ordinary(match),
        lambda text, start, end: (start - 3, end),
    ),
    Recogniser("SSN", _CUED, labelled(_SSN_CUES) + rf"\d{{3}}[-. ]?\d\d[-. ]?\d{{4}}{END}"),
    Recogniser(
        "PASSPORT", _CUED, labelled(_PASSPORT_CUES) + r"(?=[A-Z\d]*\d{4})(?:[A-Za-z]{1,2} ?\d{6,8}|[A-Z\d]{8,9})\b"
    ),
    Recogniser("PASSPORT", LETTERED_NUMBER, r"\b(?:[EG]\d{8}|E[A-HJ-NP-Z]\d{7})\b", _bare_passport),
    Recogniser(
        "PLATE",
        _PLATE,
        rf"[{PLATE_PROVINCES}] ?[A-Z][ ·•.-]?(?=[A-Z]*\d[A-Z]*\d)[A-HJ-NP-Z\d]{{4,5}}[A-HJ-NP-Z\d挂学警港澳]"
        r"(?![A-Za-z\d]|[-.]\d)",
        lambda match: " " not in match.value[:2] or "车" in match.before + match.after,
    ),
)

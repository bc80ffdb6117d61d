"""What points to a person without naming them: birth dates, ages, and wording that singles someone out."""

import re

from corpus_assets.privacy.prefilter import DIGITS, Trigger
from corpus_assets.privacy.recognisers.declare import Match, Recogniser, labelled

_BIRTH_CUES = (
    "出生日期|出生年月|出生于|出生於|生于|生於|生日|出生|born|birthday|date of birth|birth date|birthdate"
    "|birth_date|dob"
)
_BIRTH = Trigger(_BIRTH_CUES, 60, 90, DIGITS, 5, (-30, 40), whole=True)
_AGE = Trigger("岁|歲|年龄|年齡|years old|year-old| age| aged", 36, 36, DIGITS, 1, (-14, 10), whole=True)
_SINGLING = Trigger("唯一|人肉|住在|the only |lives next|lives at|dox", 70, 90)

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_DATE = (
    rf"(?:{_YEAR} ?[-/.年] ?\d\d? ?(?:[-/.月] ?\d\d?(?: ?[日号])?|月)|{_YEAR}[01]\d[0-3]\d|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|{_MONTH} {_DAY},? {_YEAR}|{_DAY} (?:of )?{_MONTH},? {_YEAR})(?!\d)"
)
_BORN = labelled(_BIRTH_CUES, "on") + rf"{_DATE}|(?<!\d){_DATE}(?=出生|生[,。人])"
_SEX = r"性别|性別|(?<![\u4e00-\u9fff])[男女]性?(?![\u4e00-\u9fff])|\b(?:sex|gender|male|female|woman|man)\b"
_POSTCODE = r"邮编|郵編|邮政编码|郵遞區號|\b(?:zip|post ?code|postal)|\b[A-Z]{2} \d{5}\b"


def _with_others(match: Match) -> bool:
    near = str(match.data[max(match.start - 240, 0) : match.end + 240], "utf-8", "ignore")
    return any(re.search(other, near, re.IGNORECASE | re.ASCII) for other in (_SEX, _POSTCODE))


# These are edited only under `generalize`.
GENERALISED = (
    Recogniser("BIRTH_DATE", _BIRTH, _BORN),
    Recogniser(
        "AGE",
        _AGE,
        r"(?<![\d.-])\d\d?(?= ?周?[岁歲](?!以[上下])| years old|-year-old)(?<![满滿]\d+)"
        r"|(?:年龄|年齡|\b[Aa]ged?)[:是为 ]{0,2}\K\d\d?(?![\d-]|\.\d)",
    ),
)
# These are never edited: they go to the review list.
REVIEWED = (
    Recogniser("quasi_identifiers", _BIRTH, _BORN, _with_others),
    Recogniser(
        "singles_out",
        _SINGLING,
        r"(?:[我咱]们?|全|本)[^,。\n\0]{0,8}(?:村|镇|班|校|系|公司|单位|部门|科室|小区|楼"
        r"|医院)[里上中]?唯一[^,。\n\0]{0,8}"
        r"(?:[男女]|人|生|师|员|患者)|人肉(?:一下|搜索)?[他她这那]|[他她]就?住在我(?:们|家)?(?:隔壁|楼[上下]|对门)"
        r"|(?i:\bthe only (?:[\w-]+ ){0,3}(?:man|woman|girl|boy|person|employee|student|teacher|nurse|doctor|engineer"
        r"|patient|family) (?:[\w-]+ ){0,3}(?:in|at|on) (?:our|my)\b|\bs?he lives next door to\b|\bdoxx? (?:him|her))",
    ),
)

"""Names that a cue introduces. For Chinese only the cue is matched here, since it takes the model to end the name."""

import re

from corpus_assets.privacy.common_names import FAMILY, SURNAMES
from corpus_assets.privacy.name_shapes import (
    CAPITAL,
    DOTTED_NAME,
    GIVEN,
    LATIN_NAME,
    SURNAME,
    TITLE,
    is_known,
    person_within,
)
from corpus_assets.privacy.prefilter import Trigger
from corpus_assets.privacy.recognisers.declare import HAN, UNSURE, Judgement, Match, Recogniser

CUE = "cue"

_ROLES = (
    "联系人|聯絡人|聯繫人|联络人|收件人|收货人|收貨人|寄件人|发件人|收款人|持卡人|经办人|开户名|户名|姓名|签名"
    "|署名|车主|患者|乘客"
    "|我叫|我的名字|我名叫|本人"
)
_CHINESE = Trigger(
    f'{_ROLES}|此致|名字|称呼|name":|name\\":', 36, 60, SURNAMES + "欧司上诸东皇慕夏令小阿老·•", 1, (0, 24)
)
_SIGN_OFFS = "regards|sincerely|cheers|best wishes|yours truly|yours faithfully"
_ENGLISH = Trigger(
    "your name|full name|my name is|my name's|dear |attn|recipient|contact person|contact:|signed:|-by:"
    f"|{_SIGN_OFFS}|thanks,\n|best,\n",
    24,
    90,
)
_FIELD = Trigger('name:|name":|name\\":|patient:|customer:', 24, 70)

_CHINESE_START = re.compile(rf"(?:{SURNAME}|[小阿老]){HAN}|{DOTTED_NAME}")
_PERSONAL_KEY = (
    "(?:first|last|given|family|sur|full|customer|client|patient|contact|passenger|recipient|guest|employee|holder)"
    "[_ ]?"
)
# What a record about a private person has besides the name, and a list of famous ones has not.
_PERSONAL_RECORD = re.compile(
    r"(?<![a-z])(?:e?mail|(?:tele)?phone|tel|mobile|address|age|dob|birth[_ ]?(?:date|day)|date[_ ]of[_ ]birth|gender"
    r"|sex|ssn|passport|account|salary|user|customer|client|patient|employee|student|member|passenger|guest|contact"
    r"|profile|book(?=_)|booking|reservation)s?(?![a-z])|电话|手机|邮箱|地址|年龄|性别|身份证|用户|客户"
)
_RECORD_BYTES = 200
_TYPES = re.compile(r"(?:NS|Q)?String|Str|Text|Char|Varchar|Optional|Option|Maybe|Any|Object|Symbol|Required|Null")


def _person(text: str, start: int, _: int) -> tuple[int, int]:
    """A pattern matches only the first letter, so that the long one for a name is compiled once."""
    phrase = LATIN_NAME.match(text, start)
    return person_within(text, *phrase.span()) if phrase else (start, start)


def _signer(text: str, start: int, end: int) -> tuple[int, int]:
    """A signature has its line to itself, so a surname counts there without its capital."""
    line = re.compile(r"[A-Z][a-z]+ [a-z]{3,}(?=[\"\n\x1e\0])").match(text, start)
    start, end = _person(text, start, end)
    return person_within(text, *line.span()) if line and start < end else (start, end)


def _before_chinese_name(match: Match) -> bool:
    return bool(_CHINESE_START.match(match.after))


def _chinese_field(match: Match) -> bool:
    return _before_chinese_name(match) and (match.follows(_PERSONAL_KEY) or _in_personal_record(match))


def _in_personal_record(match: Match) -> bool:
    near = str(match.data[max(match.start - _RECORD_BYTES, 0) : match.end + _RECORD_BYTES], "utf-8", "ignore")
    return bool(_PERSONAL_RECORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", near).lower()))


def _is_code(match: Match) -> bool:
    """Whether what follows `name:` is a type or an expression."""
    if match.before.endswith(('"', "'")) or " " in match.value:
        return False
    declared = match.follows(r"\b(?:var|let|val|const|readonly|private|public|pub) +\w+: ?")
    return (
        declared or bool(_TYPES.fullmatch(match.value)) or match.precedes(r"[(\[]|<(?-i:[A-Z])|\.\w|::| ?[={]| \| null")
    )


def _in_field(match: Match) -> Judgement:
    if _is_code(match):
        return False
    if match.follows(rf"{_PERSONAL_KEY}name\W*"):
        return True
    likely = match.value.split()[0] in GIVEN and (" " in match.value or match.follows(r"(?<!\w)name\W*"))
    return likely and (_in_personal_record(match) or UNSURE)


RECOGNISERS = (
    Recogniser(
        "NAME",
        _ENGLISH,
        rf"your (?:full )?name[^\x1e\0]{{0,10}}\x1e(?:It's |It is |I'm |I am )?\K{CAPITAL}",
        lambda match: is_known(match.value) or " " in match.value,
        _person,
    ),
    Recogniser(
        "NAME",
        _ENGLISH,
        rf"[Mm]y name(?: is|'s) \K[a-z]+(?: (?:{'|'.join(FAMILY).lower()})\b)?",
        lambda match: is_known(match.value),
    ),
    Recogniser(
        CUE,
        _CHINESE,
        rf"(?:(?<!《)(?:{_ROLES})(?:\\?\"|\*\*)?(?:叫|(?<=名字|姓名)[是为]| ?:)?[ \t*]{{0,3}}\\?\"?"
        rf"|(?:姓名|名字|称呼)[^\x1e\0]{{0,5}}\x1e|此致\s*敬礼[!。]?\s+)(?={HAN})",
        _before_chinese_name,
    ),
    Recogniser(CUE, _CHINESE, rf"name\\?\": ?\\?\"(?={HAN})", _chinese_field),
    Recogniser(
        "NAME",
        _ENGLISH,
        r"(?:(?i:my name(?: is|'s) |(?:attn|recipient|contact person|signed|(?:off|acked|reviewed|tested"
        rf"|reported)-by): ?)(?:{TITLE})?|\bDear {TITLE})\K{CAPITAL}",
        fit=_person,
    ),
    Recogniser(
        "NAME",
        _ENGLISH,
        rf"(?i:\b(?:{_SIGN_OFFS}|thanks|best),[ \t]*\n\s*|\b(?:{_SIGN_OFFS})(?:,|\n) ?)(?:{TITLE})?"
        rf"\K{CAPITAL}",
        fit=_signer,
    ),
    Recogniser("NAME", _ENGLISH, rf"\b(?:Dear|Contact:) \K{CAPITAL}", lambda match: is_known(match.value), _person),
    Recogniser(
        "NAME",
        _FIELD,
        rf"(?i:name|patient|customer)\\?\"?: ?\\?[\"']?(?:{TITLE})?\K{CAPITAL}",
        _in_field,
        _person,
    ),
)

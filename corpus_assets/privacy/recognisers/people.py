"""Names that a cue introduces. For Chinese only the cue is matched here, since it takes the model to end the name."""

import re

from corpus_assets.privacy.common_names import DOUBLE_SURNAMES, FAMILY, FEMALE, MALE, SURNAMES
from corpus_assets.privacy.prefilter import Trigger
from corpus_assets.privacy.recognisers.declare import HAN, Match, Recogniser

CUE = "cue"
SURNAME = f"(?:{DOUBLE_SURNAMES}|[{SURNAMES}])"

_WORD = (
    r"(?:[OD]'|Ma?c|[A-ZÀ-ÖØ-ÞŁŠ][a-z]{1,9}(?=[A-Z][a-z]))?[A-ZÀ-ÖØ-ÞŁŠ][a-zß-öø-ž]{1,20}(?:-[A-Za-z][a-zß-ž]{1,20})?"
)
_BETWEEN = r"(?:(?:[A-Z]\.? ?){1,2}(?<= )|(?:van|von|der|den|de|da|di|del|la|le|bin|al) )"
LATIN_NAME = rf"(?:[A-Z]\. ?){{0,2}}{_WORD}(?: {_BETWEEN}{{0,2}}{_WORD}){{0,3}}(?![A-Za-z\d_])"
TITLE = r"(?:Mr|Mrs|Ms|Miss|Dr|Prof)\.? "
GIVEN = frozenset((*MALE, *FEMALE))
_KNOWN = GIVEN | frozenset(FAMILY)
NOT_NAMES = frozenset(
    [
        "Admin",
        "Administrator",
        "All",
        "And",
        "Association",
        "At",
        "Author",
        "Authors",
        "Board",
        "Bug",
        "Bugs",
        "By",
        "Call",
        "Cc",
        "Center",
        "Centre",
        "Co",
        "Committee",
        "Company",
        "Contact",
        "Copyright",
        "Corp",
        "Corporation",
        "Customer",
        "Dear",
        "Department",
        "Desk",
        "Developers",
        "Development",
        "Driver",
        "Email",
        "Fax",
        "For",
        "Foundation",
        "From",
        "Group",
        "Hello",
        "Help",
        "Hi",
        "Home",
        "Inc",
        "Info",
        "Institute",
        "Kernel",
        "Lab",
        "Labs",
        "Limited",
        "Linux",
        "List",
        "Ltd",
        "Madam",
        "Mail",
        "Mailing",
        "Maintainer",
        "Maintainers",
        "Management",
        "Manager",
        "Mobile",
        "Name",
        "Network",
        "None",
        "Not",
        "Office",
        "Or",
        "Our",
        "Phone",
        "Please",
        "Project",
        "Public",
        "Reader",
        "Report",
        "Sales",
        "Security",
        "See",
        "Send",
        "Service",
        "Services",
        "Sir",
        "Software",
        "Staff",
        "Support",
        "System",
        "Systems",
        "Team",
        "Technologies",
        "Technology",
        "Tel",
        "Thanks",
        "The",
        "This",
        "To",
        "University",
        "Unknown",
        "User",
        "Users",
        "Write",
        "Written",
        "You",
        "Your",
    ]
)

_ROLES = (
    "联系人|聯絡人|聯繫人|联络人|收件人|收货人|收貨人|寄件人|发件人|收款人|持卡人|经办人|开户名|户名|姓名|签名"
    "|署名|车主|患者|乘客"
    "|我叫|我的名字|我名叫|本人"
)
_CHINESE = Trigger(
    f'{_ROLES}|此致|名字|称呼|name":|name\\":', 36, 60, SURNAMES + "欧司上诸东皇慕夏令小阿老", 1, (0, 24)
)
_SIGN_OFFS = "regards|sincerely|cheers|best wishes|yours truly|yours faithfully"
_ENGLISH = Trigger(
    "your name|full name|my name is|my name's|dear |attn|recipient|contact person|contact:|signed:|-by:"
    f"|{_SIGN_OFFS}|thanks,\n|best,\n",
    24,
    90,
)
_FIELD = Trigger('name:|name":|name\\":|patient:|customer:', 24, 70)


def is_known(name: str) -> bool:
    words = name.split()
    return words[0] in _KNOWN or (len(words) > 1 and words[-1] in _KNOWN)


def _person_end(text: str, start: int, end: int) -> tuple[int, int]:
    for word in re.finditer(r" ?(\S+)", text[start:end]):
        if word[1] in NOT_NAMES:
            return start, start + word.start() if word[1] in ("Phone", "Email", "Tel", "Mobile", "And") else start
    return start, end


def _in_field(match: Match) -> bool:
    personal = match.follows(r"(?:first|last|full|customer|patient|contact|passenger|recipient|guest)[_ ]?name\W*")
    return personal or (match.value.split()[0] in GIVEN and (" " in match.value or match.follows(r"(?<!\w)name\W*")))


RECOGNISERS = (
    Recogniser(
        "NAME",
        _ENGLISH,
        rf"your (?:full )?name[^\x1e\0]{{0,10}}\x1e(?:It's |It is |I'm |I am )?\K{LATIN_NAME}",
        lambda match: is_known(match.value) or " " in match.value,
        _person_end,
    ),
    Recogniser(
        "NAME",
        _ENGLISH,
        rf"[Mm]y name(?: is|'s) \K[a-z]+(?: (?:{'|'.join(FAMILY).lower()})\b)?",
        lambda match: is_known(match.value.title()),
    ),
    Recogniser(
        CUE,
        _CHINESE,
        rf"(?:(?:{_ROLES})(?:\\?\"|\*\*)?(?:叫| ?:)?[ \t*]{{0,3}}\\?\"?|(?:姓名|名字|称呼)[^\x1e\0]{{0,5}}\x1e"
        r"|此致\s*敬礼[!。]?\s+|name\\?\": ?\\?\")"
        rf"(?=(?:{SURNAME}|[小阿老]){HAN})",
    ),
    Recogniser(
        "NAME",
        _ENGLISH,
        r"(?:(?i:my name(?: is|'s) |(?:attn|recipient|contact person|signed|(?:off|acked|reviewed|tested"
        r"|reported)-by): ?"
        rf"|\b(?:{_SIGN_OFFS}|thanks|best),[ \t]*\n\s*|\b(?:{_SIGN_OFFS})(?:,|\n) ?)(?:{TITLE})?"
        rf"|\bDear {TITLE})\K{LATIN_NAME}",
        fit=_person_end,
    ),
    Recogniser(
        "NAME", _ENGLISH, rf"\b(?:Dear|Contact:) \K{LATIN_NAME}", lambda match: is_known(match.value), _person_end
    ),
    Recogniser(
        "NAME", _FIELD, rf"(?i:name|patient|customer)\\?\"?: ?\\?\"?(?:{TITLE})?\K{LATIN_NAME}", _in_field, _person_end
    ),
)

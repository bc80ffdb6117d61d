"""What takes an identifier's place: a placeholder, something more general, or a look-alike."""

import random
import re
import string
from collections.abc import Callable

from corpus_assets.privacy.common_names import FAMILY, FEMALE, GIVEN_CHARACTERS, MALE, SURNAMES
from corpus_assets.privacy.detection import Hit, identity
from corpus_assets.privacy.prefilter import SPELLED_DIGITS
from corpus_assets.privacy.recognisers.declare import HAN
from corpus_assets.privacy.recognisers.documents import PLATE_PROVINCES, iban_check, luhn_check, resident_check
from corpus_assets.privacy.recognisers.secrets import KNOWN_PREFIX

_DISTRICTS = (
    "北京市朝阳区",
    "上海市徐汇区",
    "浙江省杭州市西湖区",
    "四川省成都市武侯区",
    "广东省深圳市南山区",
    "湖北省武汉市江岸区",
)
_STREETS = ("青桐", "望溪", "长乐", "锦秀", "云杉", "明湖", "春晖", "松涛")
_WAYS = ("Alder", "Birch", "Heron", "Juniper", "Larch", "Meadow", "Orchard", "Willow")
_TOWNS = ("Fairview, OR", "Riverton, WY", "Clayton, MO", "Milford, CT", "Ashland, KY")


def placeholder(hit: Hit) -> str:
    return f"[{hit.kind}]"


def generalised(hit: Hit) -> str:
    """A kind that has no wider class gets its placeholder."""
    if hit.kind == "AGE":
        decade = int(hit.value) // 10 * 10
        return f"{decade}–{decade + 10}"
    if hit.kind == "BIRTH_DATE":
        return str(re.findall(r"(?:19|20)\d\d", hit.value)[0]) + "年" * ("年" in hit.value)
    if hit.kind == "ADDRESS":
        city = re.match(r"(\D{2,16}?(?:市(?!场)|自治州|县|縣))", hit.value) or re.search(
            r", ([A-Z][a-z][A-Za-z. ]+(?:, [A-Z]{2}\b)?)(?:,? \d{5}(?:-\d{4})?|,? [A-Z\d]{2,4} ?\d[A-Z]{2}|"
            r"(?<=[A-Z]{2}))$",
            hit.value,
        )
        return city[1] if city else placeholder(hit)
    return placeholder(hit)


class LookAlikes:
    """The look-alikes of one document.

    Each is drawn from the document's id and from how many values came before it. The real value gives only its
    shape, so no list of guesses can be tested against the result.
    """

    def __init__(self, doc_id: str) -> None:
        self._doc_id = doc_id
        self._places: dict[tuple[str, str], int] = {}
        self._firsts: dict[str, bool] = {}

    def __call__(self, hit: Hit) -> str:
        if hit.kind == "NAME" and not re.search(HAN, hit.value):
            # Word by word, so that `John` stays the first name of `John Smith`.
            return re.sub(r"[^\s.]{2,}|\w", lambda word: self._name_part(word[0], not word.start()), hit.value)
        value = "".join(SPELLED_DIGITS.get(sign, sign) for sign in hit.value) if hit.kind == "PHONE" else hit.value
        return _MAKERS.get(hit.kind, _same_shape)(value, self._draw(hit.kind, value))

    def _draw(self, kind: str, value: str) -> random.Random:
        key = re.sub(r"\D", "", value)[-10:] if kind == "PHONE" else identity(value)
        place = self._places.setdefault((kind, key), len(self._places))
        return random.Random(f"{self._doc_id} {kind} {place}")

    def _name_part(self, word: str, first: bool) -> str:
        draw = self._draw("NAME", word)
        first = self._firsts.setdefault(word, first and word not in FAMILY)
        return draw.choice((FEMALE if word in FEMALE else MALE) if first else FAMILY)[: None if len(word) > 1 else 1]


def _digits(draw: random.Random, count: int) -> str:
    return "".join(draw.choices(string.digits, k=count))


def _laid_over(value: str, signs: str, over: str = r"\d") -> str:
    """The value with its last digits exchanged for these, and its punctuation as it was."""
    fresh = list(signs)
    return re.sub(over, lambda old: fresh.pop() if fresh else old[0], value[::-1])[::-1]


def _same_shape(value: str, draw: random.Random) -> str:
    def other(old: re.Match[str]) -> str:
        if old[0].isdigit():
            return draw.choice(string.digits if old.start() else string.digits[1:])
        if not old[0].isascii():
            return draw.choice(GIVEN_CHARACTERS)
        return draw.choice(string.ascii_uppercase if old[0].isupper() else string.ascii_lowercase)

    return re.sub(r"[^\W_]", other, value)


def _phone(value: str, draw: random.Random) -> str:
    digits = re.sub(r"\D", "", value)
    mobile = draw.choice(("13", "15", "18")) + _digits(draw, 9)
    if re.fullmatch(r"(?:0{0,2}86)?1[3-9]\d{9}", digits) and not re.match(r"\+1|1[-. (]+\d{3}\D", value):
        return _laid_over(value, mobile)
    # A country code and a trunk zero are shape; all after them is drawn.
    kept = re.match(r"\(?\+(?:[17]|\d\d)|0*", value)
    count = len(digits) - len(re.sub(r"\D", "", kept[0] if kept else ""))
    return _laid_over(value, "".join(draw.choices("23456789", k=20))[-count:])


def _resident(value: str, draw: random.Random) -> str:
    if len(re.sub(r"[- ]", "", value)) != 18:
        return _same_shape(value, draw)
    born = f"{draw.randint(1950, 2005)}{draw.randint(1, 12):02}{draw.randint(1, 28):02}"
    digits = draw.choice(("110105", "310104", "330106", "510107", "440305")) + born + _digits(draw, 3)
    if value[-1].isdigit() and resident_check(digits) == "X":  # it may stand as a number in code
        return _resident(value, draw)
    return _laid_over(value, digits + resident_check(digits), r"[\dXx]")


def _card(value: str, draw: random.Random) -> str:
    digits = "62" + _digits(draw, len(re.sub(r"\D", "", value)) - 3)
    return _laid_over(value, digits + luhn_check(digits))


def _iban(value: str, draw: random.Random) -> str:
    account = _same_shape(re.sub(r"[- ]", "", value)[4:], draw)
    return _laid_over(value, iban_check(value[:2], account) + account, r"\w")


def _email(value: str, draw: random.Random) -> str:
    return f"{draw.choice(MALE + FEMALE).lower()}{draw.randint(10, 99)}@example.{draw.choice(('com', 'org', 'net'))}"


def _ip(value: str, draw: random.Random) -> str:
    """From the ranges that are set aside for examples."""
    if ":" in value:
        return f"2001:db8:{draw.getrandbits(16):x}::{draw.getrandbits(16):x}"
    return f"{draw.choice(('192.0.2', '198.51.100', '203.0.113'))}.{draw.randint(1, 254)}"


def _address(value: str, draw: random.Random) -> str:
    if re.search(HAN, value):
        room = f"{draw.randint(1, 20)}栋{draw.randint(1, 18)}0{draw.randint(1, 4)}室" * (value[-1] not in "号號")
        return f"{draw.choice(_DISTRICTS)}{draw.choice(_STREETS)}路{draw.randint(1, 399)}号{room}"
    town = f", {draw.choice(_TOWNS)} {draw.randint(10000, 99999)}" * ("," in value)
    return f"{draw.randint(1, 999)} {draw.choice(_WAYS)} {draw.choice(('Street', 'Road', 'Avenue'))}{town}"


def _secret(value: str, draw: random.Random) -> str:
    prefix = re.match(f"{KNOWN_PREFIX}|", value)
    kept = prefix.end() if prefix else 0
    return value[:kept] + re.sub(r"\s+", "", _same_shape(value[kept:], draw))


_MAKERS: dict[str, Callable[[str, random.Random], str]] = {
    "PHONE": _phone,
    "ID_CARD": _resident,
    "BANK_CARD": _card,
    "IBAN": _iban,
    "EMAIL": _email,
    "IP": _ip,
    "ADDRESS": _address,
    "SECRET": _secret,
    # No number that begins with 9 is issued.
    "SSN": lambda value, draw: _laid_over(value, "9" + _digits(draw, 8)),
    "PLATE": lambda value, draw: draw.choice(PLATE_PROVINCES) + _same_shape(value[1:-1], draw) + _digits(draw, 1),
    "NAME": lambda value, draw: (
        draw.choice(SURNAMES[:100]) + "".join(draw.sample(GIVEN_CHARACTERS, 1 + (len(value) > 2)))
    ),
}

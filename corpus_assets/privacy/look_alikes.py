"""Made-up values of the same shape as the real ones."""

import random
import re
import string
from collections.abc import Callable

from corpus_assets.privacy.common_names import FAMILY, FEMALE, GIVEN_CHARACTERS, MALE, SURNAMES
from corpus_assets.privacy.detection import Hit, identity
from corpus_assets.privacy.draws import Draws, same_shape
from corpus_assets.privacy.made_up_addresses import made_up_address
from corpus_assets.privacy.name_shapes import CHINESE_TITLES, SURNAME
from corpus_assets.privacy.prefilter import SPELLED_DIGITS
from corpus_assets.privacy.recognisers.declare import HAN
from corpus_assets.privacy.recognisers.documents import PLATE_PROVINCES, iban_check, luhn_check, resident_check
from corpus_assets.privacy.recognisers.phones import EXTENSION, MOBILE_DIGITS
from corpus_assets.privacy.recognisers.secrets import KNOWN_PREFIX

_LOCAL_DIGITS = 7
_GIVEN_NAMES = {
    1: GIVEN_CHARACTERS,
    2: [first + second for first in GIVEN_CHARACTERS for second in GIVEN_CHARACTERS if first != second],
}


class LookAlikes:
    """Those of one document. Names, addresses and phone numbers are made in parts, so that a part alone matches."""

    def __init__(self, doc_id: str) -> None:
        self._draws = Draws(doc_id)
        self._numbers: dict[str, list[str]] = {}

    def __call__(self, hit: Hit) -> str:
        if hit.kind == "NAME":
            return self._chinese_name(hit.value) if re.match(HAN, hit.value) else self._latin_name(hit.value)
        if hit.kind == "ADDRESS":
            return made_up_address(hit.value, self._draws)
        if hit.kind == "PHONE":
            value = "".join(SPELLED_DIGITS.get(sign, sign) for sign in hit.value)
            if re.fullmatch(rf"(?:{MOBILE_DIGITS})+", value):
                return "".join(map(self._phone, re.findall(MOBILE_DIGITS, value)))
            number, *extension = re.split(rf"({EXTENSION})$", value)
            return self._phone(number) + "".join(self._extension(part) for part in extension)
        return _MAKERS.get(hit.kind, same_shape)(hit.value, self._draws.random(hit.kind, identity(hit.value)))

    def _latin_name(self, name: str) -> str:
        def other(word: re.Match[str]) -> str:
            real = word[0].title()
            names = FAMILY if word.start() or real in FAMILY else FEMALE if real in FEMALE else MALE
            new = self._draws.pick("NAME", real, names)[: None if len(real) > 1 else 1]
            return new.lower() if word[0].islower() else new

        return re.sub(r"\b(?!(?:Jr|Sr|III?)\b)\w[^\s.,()\"]*(?<!')", other, name)

    def _chinese_name(self, name: str) -> str:
        def other(part: re.Match[str]) -> str:
            if self._draws.has("NAME", part[0]) or not (split := re.fullmatch(rf"({SURNAME})(.{{1,2}})", part[0])):
                return given(part[0])
            surname = self._draws.pick("surname", split[1], SURNAMES[:100])
            return surname + (split[2] if split[2] in CHINESE_TITLES.split("|") else given(split[2]))

        def given(real: str) -> str:
            return self._draws.pick("NAME", real, _GIVEN_NAMES[min(len(real), 2)])

        return re.sub(r"\w+", other, name)

    def _phone(self, value: str) -> str:
        """Its digits are drawn from the last one backwards, so a prefix changes none of them."""
        digits = re.sub(r"\D", "", value)
        number = digits.lstrip("0")
        seen = self._numbers.setdefault(number[-_LOCAL_DIGITS:], [])
        same = next((other for other in seen if other.endswith(number) or number.endswith(other)), None)
        if same is None:
            seen.append(same := number)
        draw = self._draws.random("PHONE", same)
        network, drawn = draw.choice(("13", "15", "18")), "".join(draw.choices("23456789", k=len(digits)))[::-1]
        if re.fullmatch(rf"(?:0{{0,2}}86)?{MOBILE_DIGITS}", digits) and not re.match(r"\+1|1[-. (]+\d{3}\D", value):
            return _laid_over(value, network + drawn[-9:])
        # A country code and a trunk zero are shape.
        kept = re.sub(r"\D", "", re.findall(r"^\(?(?:\+|00)(?:[17]|\d\d)(?: ?\(0\))?|^1(?=\D)|^\(?0*", value)[0])
        return _laid_over(value, drawn[len(kept) :])

    def _extension(self, value: str) -> str:
        digits = re.sub(r"\D", "", value)
        return _laid_over(value, _digits(self._draws.random("extension", digits), len(digits)))


def _digits(draw: random.Random, count: int) -> str:
    return "".join(draw.choices(string.digits, k=count))


def _laid_over(value: str, signs: str, over: str = r"\d") -> str:
    """The value with its last digits exchanged for these, and its punctuation as it was."""
    fresh = list(signs)
    return re.sub(over, lambda old: fresh.pop() if fresh else old[0], value[::-1])[::-1]


def _resident(value: str, draw: random.Random) -> str:
    if len(re.sub(r"[- ]", "", value)) != 18:
        return same_shape(value, draw)
    born = f"{draw.randint(1950, 2005)}{draw.randint(1, 12):02}{draw.randint(1, 28):02}"
    digits = draw.choice(("110105", "310104", "330106", "510107", "440305")) + born + _digits(draw, 3)
    if value[-1].isdigit() and resident_check(digits) == "X":  # it may stand as a number in code
        return _resident(value, draw)
    return _laid_over(value, digits + resident_check(digits), r"[\dXx]")


def _card(value: str, draw: random.Random) -> str:
    digits = "62" + _digits(draw, len(re.sub(r"\D", "", value)) - 3)
    return _laid_over(value, digits + luhn_check(digits))


def _iban(value: str, draw: random.Random) -> str:
    account = same_shape(re.sub(r"[- ]", "", value)[4:], draw)
    return _laid_over(value, iban_check(value[:2], account) + account, r"\w")


def _email(value: str, draw: random.Random) -> str:
    return f"{draw.choice(MALE + FEMALE).lower()}{draw.randint(10, 99)}@example.{draw.choice(('com', 'org', 'net'))}"


def _ip(value: str, draw: random.Random) -> str:
    """From the ranges that are set aside for examples."""
    if ":" in value:
        return f"2001:db8:{draw.getrandbits(16):x}::{draw.getrandbits(16):x}"
    return f"{draw.choice(('192.0.2', '198.51.100', '203.0.113'))}.{draw.randint(1, 254)}"


def _secret(value: str, draw: random.Random) -> str:
    prefix = re.match(f"{KNOWN_PREFIX}|", value)
    kept = prefix.end() if prefix else 0
    return value[:kept] + re.sub(r"\s+", "", same_shape(value[kept:], draw))


_MAKERS: dict[str, Callable[[str, random.Random], str]] = {
    "ID_CARD": _resident,
    "BANK_CARD": _card,
    "IBAN": _iban,
    "EMAIL": _email,
    "IP": _ip,
    "SECRET": _secret,
    # No number that begins with 9 is issued.
    "SSN": lambda value, draw: _laid_over(value, "9" + _digits(draw, 8)),
    "PLATE": lambda value, draw: draw.choice(PLATE_PROVINCES) + same_shape(value[1:-1], draw) + _digits(draw, 1),
}

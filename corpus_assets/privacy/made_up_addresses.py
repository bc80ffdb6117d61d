"""Look-alikes of street addresses. `Street`, `号` and the like stay; each name and number is drawn by itself."""

import re

from corpus_assets.privacy.draws import Draws, same_shape
from corpus_assets.privacy.recognisers.addresses import ESTATE, ROOM, STREET_CUES, UNITS, WAYS
from corpus_assets.privacy.recognisers.declare import HAN

_REGIONS = (
    "江苏省 南京市 鼓楼区",
    "山东省 济南市 历下区",
    "浙江省 杭州市 西湖区",
    "四川省 成都市 武侯区",
    "广东省 深圳市 南山区",
    "湖北省 武汉市 江岸区",
)
_CHINESE_STREETS = ("青桐", "望溪", "长乐", "锦秀", "云杉", "明湖", "春晖", "松涛", "银杏", "临川", "翠微", "听泉")
_STREETS = ("Alder", "Birch", "Heron", "Juniper", "Larch", "Meadow", "Orchard", "Willow", "Aspen", "Hazel", "Laurel")
_STATES = {"Fairview": "OR", "Riverton": "WY", "Clayton": "MO", "Milford": "CT", "Ashland": "KY", "Bristol": "TN"}

_REGION = re.compile(
    rf"({HAN}{{2,7}}?(?:省|自治区))?({HAN}{{2,4}}?市(?!场))?({HAN}{{2,4}}?(?<![小社园園])[区區县縣])?(?={HAN}{{2}})"
)
_CHINESE_KINDS = rf"街道|[镇鎮乡鄉]|{STREET_CUES}|{ESTATE}"
_CHINESE_PART = re.compile(
    rf"(?P<name>(?![号號]|{ROOM})(?:{HAN}|[A-Z]){{2,}}?)(?<![号號楼樓栋幢座层室元])(?P<kind>{_CHINESE_KINDS})"
    rf"|(?P<shape>{ROOM}|{_CHINESE_KINDS}|[号號期区门组排段之])|(?P<number>[\dA-Za-z]+)|{HAN}"
)
_BEFORE_WAY = rf"\.? (?i:{WAYS})\b"
# In `Court Street` and `Broadway`, a kind of way is the street's name.
_SHAPE = rf"(?i:(?!broadway)(?:{WAYS})(?!{_BEFORE_WAY})|{UNITS}|box|district|no|p|o|po|[nsew]|[ns][ew])\b"
_ENGLISH_PART = re.compile(
    rf"(?P<shape>{_SHAPE})|(?P<ordinal>\d+(?:st|nd|rd|th)\b)|(?P<number>\w*\d\w*|[A-Z]\b)"
    rf"|(?P<state>[A-Z]{{2}}(?= +\d{{5}}|$))|[\w']+(?: (?!{_SHAPE}|[A-Z]{{2}}\b)[A-Za-z']+\b)*"
)


def made_up_address(value: str, draws: Draws) -> str:
    return _chinese(value, draws) if re.search(HAN, value) else _english(value, draws)


def _number(value: str, draws: Draws) -> str:
    return same_shape(value, draws.random("house", value.upper()))


def _chinese(value: str, draws: Draws) -> str:
    def other(part: re.Match[str]) -> str:
        if part["name"]:
            # Where a name starts is a guess, but its end is the same wherever it is written.
            return draws.pick("street", part["name"][-2:], _CHINESE_STREETS) + part["kind"]
        if part["number"]:
            return _number(part[0], draws)
        return part["shape"] or draws.pick("numeral", part[0], "一二三四五六七八九")

    region = _REGION.match(value)
    rest = _CHINESE_PART.sub(other, value[region.end() if region else 0 :])
    levels = zip(region.groups() if region else (), draws.pick("region", rest[:2], _REGIONS).split(), strict=False)
    return "".join(new for real, new in levels if real) + rest


def _english(value: str, draws: Draws) -> str:
    town = next(iter(_STATES))

    def other(part: re.Match[str]) -> str:
        nonlocal town
        if part["shape"]:
            return part[0]
        if part["number"]:
            return _number(part[0], draws)
        if part["state"]:
            return _STATES[town]
        if part["ordinal"] or re.match(_BEFORE_WAY, value[part.end() :]):
            return draws.pick("street", part[0].lower(), _STREETS)
        town = draws.pick("town", part[0].lower(), list(_STATES))
        return town

    return _ENGLISH_PART.sub(other, value)

"""Street addresses, from the province or the house number down to the room."""

import re

from corpus_assets.privacy.prefilter import DIGITS, Trigger
from corpus_assets.privacy.recognisers.declare import HAN, UNSURE, Judgement, Match, Recogniser

_PLACES = (
    "北京|上海|天津|重庆|河北|山西|辽宁|吉林|黑龙江|江苏|浙江|安徽|福建|江西|山东|河南|湖北|湖南|广东|海南|四川"
    "|贵州|云南|陕西|甘肃"
    "|青海|台湾|内蒙古|广西|西藏|宁夏|新疆|香港|澳门|广州|深圳|杭州|南京|苏州|成都|武汉|西安|长沙|郑州|济南|青岛"
    "|沈阳|大连|哈尔滨|长春"
    "|石家庄|太原|合肥|福州|厦门|南昌|昆明|贵阳|南宁|海口|兰州|西宁|银川|乌鲁木齐|呼和浩特|拉萨|宁波|无锡|东莞"
    "|佛山|[台臺][北中南]|新北|高雄"
)
# Words that lead up to an address and are rare inside one.
_LEAD = r"地址|住址|位于|位於|地点|我们|公司|[在到至是为為住寄送往的了从去请我你他她搬给]"
# What an encyclopedia or a history says of a building.
_PUBLIC = (
    r"位[于於]|[坐座]落|[馆館校院厂廠遗遺旧舊原]址|[总總]部|[设設][在于於]|故居|政府|机关|文物|[会會物念][馆館]"
    r"|当时|當時|(?:1[5-9]|20)\d\d年"
)
_NUMBER = r"(?:\d{1,5}|[一二三四五六七八九十百零〇]{1,6})"
ESTATE = (
    "小区|小區|社区|花园|花園|大厦|大廈|大楼|大樓|广场|廣場|中心|公寓|宿舍|国际|SOHO|[苑园園城湾府庭院里村居轩阁郡]"
)
ROOM = "号楼|號樓|号院|单元|單元|[栋棟幢座楼樓层層室房户]"
_PART = rf"[- ]?(?:[A-Za-z]?{_NUMBER}[A-Za-z]?|[A-Za-z东西南北]) ?(?:{ROOM}|[号號弄巷期区门组排F])(?:之{_NUMBER})?"
_NAMED = rf"[, ]?(?:(?!{_LEAD})(?:{HAN}|[A-Z])){{1,10}}?(?:{ESTATE})"
_TAIL = (
    rf"(?:(?:{_NAMED})?(?:,?{_PART}){{1,8}}){{0,2}}(?:{_NAMED}(?=\d)|)(?:-?\d{{1,4}}(?:-\d{{1,4}}){{0,3}}室?"
    r"(?![\d年月日点个元:.]|-\d))?"
)
STREET_CUES = "路|街|大道|巷|弄|胡同|村|屯"
_STREET = Trigger(STREET_CUES, 150, 190, "号號", 1, (1, 36))
_BUILDING = Trigger("栋|棟|幢|单元|單元|号楼|號樓|座|楼|樓|弄", 190, 120, DIGITS, 2, (-7, 9))

_ROOM_NUMBER = Trigger("区|區|苑|园|園|公寓|大厦|城|湾|府|庭", 190, 40, DIGITS, 4, (0, 10))
_LABEL_CUES = "地址|住址|住所|家住|现住|住在|寄到"
_LABELLED = Trigger(_LABEL_CUES, 16, 240, "省市区區县縣镇鎮乡", 1, (3, 40))

WAYS = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Place|Pl|Terrace|Way|Parkway|Pkwy"
    "|Highway|Hwy"
    "|Circle|Square|Crescent|Close|Trail|Plaza|Gardens|Broadway"
)
_WAY = Trigger("|".join(f" {way}" for way in WAYS.split("|")), 100, 130, DIGITS, 1, (-44, -3), whole=True)
_INTRODUCED = Trigger("live at |lives at |living at |address is |address: |ship to ", 16, 160, DIGITS, 1, (0, 2))
_BOX = Trigger("o box |o. box ", 20, 90, DIGITS, 1, (0, 2))
UNITS = "apt|apartment|suite|ste|unit|room|rm|flat|floor|fl|building|bldg"
_UNIT = rf"(?i:(?:{UNITS})\.? ?#?|#) ?(?:[A-Z]?-?\d{{1,5}}[A-Za-z]?|[A-Z])\b"
# On an envelope or in a quoted letter, each part has a line of its own.
_THEN = r",?[\s>]{1,12}"
_TOWN = r"[A-Z][a-z]+\.?(?: [A-Z][a-z]+){0,2}"
_POSTAL = (
    rf"(?:{_THEN}{_TOWN}{_THEN}(?:[A-Z]{{2}}|{_TOWN}){_THEN}\d{{5}}(?:-\d{{4}})?|,?"
    rf"(?:\s{_TOWN},?)?\s[A-Z]{{1,2}}\d[A-Z\d]? ?\d[A-Z]{{2}}"
    rf"|, {_TOWN}, [A-Z]{{2}}|, {_TOWN} District, {_TOWN})\b"
)


def _chinese_start(text: str, start: int, end: int) -> tuple[int, int]:
    """Back over the names of the street, district and city."""
    behind = re.match(rf"(?:{HAN}|[A-Z\d]| (?=[省市区县镇]))*", text[max(start - 44, 0) : start][::-1])
    run = behind[0][::-1] if behind else ""
    lead = max((word.end() for word in re.finditer(_LEAD, run)), default=0)
    place = re.search(rf"(?:{_PLACES})(?:省|市|.{{0,3}}自治区)", run) or re.compile(_PLACES).search(run, lead)
    unit = re.compile(r"(?<=..)[省市区區县縣镇鎮乡鄉]|街道").search(run, lead)
    first = max(lead, unit.start() - 3 if unit else len(run) - 7)
    if place and (not unit or place.start() <= unit.start()):
        first = place.start()
    return start - len(run) + first, end


def _chinese(match: Match) -> Judgement:
    if re.match(
        rf"(?:.?(?:{STREET_CUES}))|.*(?:线路|铁路|电路|思路|回路|链路|这条路|道路)\W?{_NUMBER}号$", match.value
    ) and not (re.search(ROOM, match.value)):
        return False
    if re.search(r"室|单元|單元", match.value) or re.search(
        r"我|家住|现住|現住|住址|收[货件]|寄|送[到至]", match.before
    ):
        return True
    # As in `某大厦是…号的写字楼`, which says what a building is and nothing of who lives there.
    defined = match.follows("[是为為]") and match.precedes("的") and not re.search("[你他她家住]", match.before[-12:])
    return UNSURE if defined or re.search(_PUBLIC, match.before + match.value + match.after[:8]) else True


def _chinese_building(match: Match) -> bool:
    parts = len(re.findall(ROOM, match.value)) + bool(re.search(r"\d{3}$", match.value))
    return parts >= 2 and bool(re.search(rf"{ESTATE}|单元|單元|[栋棟幢]|号楼", match.value))


def _english(match: Match) -> bool:
    if re.search(rf"{_UNIT}|\d{{5}}$|\d[A-Z]{{2}}$|, [A-Z]{{2}}$", match.value):
        return True
    doubtful = re.search(r"(?:Drive|Dr|Court|Place|Way|Circle|Square|Close|Trail|Highway)$", match.value)
    introduced = match.follows(r"(?:\b(?:at|to|is|on|from)|address\W*|地址\W*|[到在至]) ?")
    return introduced or not (doubtful or match.follows(r"[\w.:£$-]|\b(?:in|the|of|since) "))


RECOGNISERS = (
    Recogniser(
        "ADDRESS",
        _STREET,
        rf"(?:{STREET_CUES})(?:{_NUMBER}[段组社条]|[东南西北中]段?)? ?(?:{_NUMBER}[巷弄]){{0,2}}[甲乙丙附]?{_NUMBER}"
        rf"(?:[-之]{_NUMBER})? ?[号號](?![线線文令口]|公告|出口)[院楼樓]?(?:之{_NUMBER})?{_TAIL}",
        _chinese,
        _chinese_start,
    ),
    Recogniser(
        "ADDRESS",
        _BUILDING,
        rf"(?:(?:{ESTATE}|路|街)(?:{_PART}){{1,8}}|\d{{1,3}}(?:[栋棟幢]|号楼|单元)(?:{_PART}){{0,4}})"
        rf"(?:-?\d{{3,4}}(?!\d))?",
        _chinese_building,
        _chinese_start,
    ),
    Recogniser(
        "ADDRESS",
        _WAY,
        rf"\b(?:(?=[ABFRSU]){_UNIT}{_THEN}){{0,3}}(?:No\. ?)?\d{{1,5}}[A-Z]?,? (?:(?:[A-Z][a-z']{{1,20}}\.?"
        rf"|[NSEW]{{1,2}}\.?"
        rf"|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}"
        rf"(?:{WAYS})\b(?:\.? [NSEW]{{1,2}}\b)?(?:\.?(?:,? |{_THEN}(?!#)){_UNIT}){{0,2}}(?:\.?{_POSTAL})?",
        _english,
    ),
    Recogniser(
        "ADDRESS",
        _ROOM_NUMBER,
        rf"(?:{ESTATE})(?:{_NUMBER}[区期])?\d\d?-(?:\d\d?-)?\d{{3,4}}(?![\d年元-])",
        fit=_chinese_start,
    ),
    # After a label the whole phrase is the address, however its parts are named.
    Recogniser(
        "ADDRESS",
        _LABELLED,
        rf"(?:{_LABEL_CUES})[:是为 ]{{0,2}}\K{HAN}{{2,9}}?[省市区區县縣]{HAN}{{2,30}}?(?:{STREET_CUES}"
        rf"|{ESTATE}){HAN}{{0,10}}?"
        rf"(?:(?:{_PART}){{1,8}}|(?=\d)){_TAIL}(?<=[\d号號室楼樓层层栋座元组户房F])",
        _chinese,
    ),
    Recogniser(
        "ADDRESS",
        _INTRODUCED,
        rf"(?i:(?:liv(?:es?|ing) at|address is|address:|ship to) \K\d{{1,5}} (?:[a-z\d'.]{{1,20}} ){{1,4}}?"
        rf"(?:(?:{WAYS})\b(?:\.?,? {_UNIT})?|(?:\d{{1,4}},? )?{_UNIT}))(?:\.?{_POSTAL})?",
    ),
    Recogniser(
        "ADDRESS",
        _WAY,
        rf"\b\d{{1,5}} (?:[A-Z\d]{{1,20}} ){{1,4}}(?:{WAYS.upper()})\b[A-Z\d #.,]{{2,50}}? [A-Z]{{2}} \d{{5}}"
        rf"(?:-\d{{4}})?\b",
    ),
    Recogniser("ADDRESS", _BOX, rf"\bP\.? ?O\.? Box \d{{1,6}}(?:{_POSTAL})?"),
)

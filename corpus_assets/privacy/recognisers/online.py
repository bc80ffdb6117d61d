"""E-mail addresses, chat handles and IP addresses."""

import functools
import ipaddress
import re
from typing import Any

from corpus_assets.privacy.prefilter import COLON_NUMBER, DIGITS, DOTTED_NUMBER, Trigger
from corpus_assets.privacy.recognisers.declare import END, HAN, UNSURE, Judgement, Match, Recogniser, labelled

_PROVIDERS = "gmail|qq|163|126|sina|sohu|foxmail|hotmail|outlook|yahoo|icloud|aliyun|protonmail"
_AT = Trigger("@|＠", 90, 110, ".。", 1, (1, 64))
_SPELLED = Trigger(
    " dot |[dot]|(dot)|{dot}|<dot>|[at]|(at)|{at}|<at>|_at_|[.]|(.)|[@]|(@)|艾特|点com|点cn|点net|点 com|點com|点org|"
    + "&#64;|%40|"
    + "|".join(f"{at}{host}." for at in ("#", " at ", "@ ", " @") for host in _PROVIDERS.split("|")),
    120,
    100,
)
_WECHAT_CUES = "微信|薇信|威信|徽信|v信|加v|加我v|➕v|加微|加薇|微号|微❤️|微❤|weixin|wechat|vx|wx|v x|v:|v："
_QQ_CUES = "qq|扣扣|抠抠|圈圈|企鹅|q号|加q|加我q|➕q|＋q|q群|群号|q q|q:|q："
_HANDLE = Trigger(
    f"{_WECHAT_CUES}|{_QQ_CUES}|ＱＱ|ｑｑ|ＶＸ|ｖｘ|wxid_",
    20,
    100,
    DIGITS + "abcdefghijklmnopqrstuvwxyz",
    5,
    (0, 44),
    whole=True,
)

_SPELLED_AT = r"(?: ?[\[({<] ?(?:at|@) ?[\])}>] ?| at |_at_| ?艾特 ?| ?@ ?|&#64;|%40|#)"
_SPELLED_DOT = r"(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot | ?[点點] ?|\.)"
_MAILBOX_BACKWARDS = re.compile(r"[\w.+%'-]+", re.ASCII)
# An apostrophe is part of O'Brien, but mostly opens a string; dots lead up to an address.
_NOT_MAILBOX = re.compile(r"^.*(?:(?<!\b[OoDd])'|'(?![A-Za-z]{3})|\.\.)")
_USUAL_ENDINGS = frozenset(
    """com org net edu gov cn de uk io fr jp ru info example test invalid local internal""".split()  # noqa: SIM905
)
# Country codes that far more often end the name of a file or an attribute.
_FILE_ENDINGS = frozenset(["py", "md", "sh", "rs", "so", "mk", "ps", "zip", "mov"])
_RESOLVERS = frozenset(
    """8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 114.114.114.114 223.5.5.5 223.6.6.6 119.29.29.29 208.67.222.222
    2001:4860:4860::8888 2001:4860:4860::8844 2606:4700:4700::1111""".split()  # noqa: SIM905
)


@functools.cache
def _suffixes() -> Any:
    import tldextract

    # With no addresses to fetch from, it uses the list that ships with it.
    return tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


@functools.lru_cache(1024)
def _is_ending(last: str, previous: str = "a") -> bool:
    """Some countries have endings of two parts only, as `co.za`."""
    last = last.lower()
    return last in _USUAL_ENDINGS or (last not in _FILE_ENDINGS and bool(_suffixes()(f"a.{previous}.{last}").suffix))


def _email_ends(text: str, start: int, end: int) -> tuple[int, int]:
    """Back over the name, and short of a next sentence that follows without a space."""
    name = _MAILBOX_BACKWARDS.match(text[max(start - 64, 0) : start][::-1])
    local = name[0][::-1] if name else ""
    local = (_NOT_MAILBOX.sub("", local) if "'" in local or ".." in local else local).lstrip("-.+%")
    labels = text[start:end].replace("。", ".").split(".")
    while len(labels) > 1 and not _is_ending(labels[-1], labels[-2]):
        end -= len(labels.pop()) + 1
    return (start - len(local), end) if local and len(labels) > 1 else (start, start)


def _email(match: Match) -> bool:
    login = match.before.endswith(("/", ":")) and match.follows(r"://(?:[^\s/]*:)?")
    return not (login or match.value.startswith("git@") or match.before.endswith(("\\", "%")))


def _spelled_email(match: Match) -> bool:
    value = match.value.lower()
    if not _is_ending(re.split(r"[^a-z]", value)[-1]):
        return False
    if re.search(r"[\[({<点點]| dot |艾特|_at_|&#64;|%40", value):
        # `look at the dot com bubble` has the same shape.
        return not re.search(r" at (?:the|a|an|this|that|any|some|one) dot ", value)
    word = r"(?:look|me|us|it|one|up|in|is|are|was|\w*mail|accounts?|address|work|\w+(?:ing|ed|able)) at "
    return bool(re.search(rf"(?:#| at |@ ?)(?:{_PROVIDERS})\.", value)) and not re.match(word, value)


def _wechat(match: Match) -> bool:
    label = re.split(f"(?i){_WECHAT_CUES}", match.before)[-1]
    if match.follows(r"[(,=] ?(?:[vw]x|v): ?") and not re.search(HAN, match.before[-12:]):  # a name in code
        return False
    if not match.in_chinese and not match.follows(r"(?:wechat|weixin).{0,16}"):
        return False
    named = bool(re.search(r"(?i)[:号號]|id|handle", label)) or match.follows(r"(?:加|我的?|my )\S{0,6} ?(?:是|is)? ?")
    return bool(re.search(r"[\d_]", match.value)) or (named and not match.precedes(r"://|\.[a-z]"))


def _ip(match: Match) -> Judgement:
    try:
        address = ipaddress.ip_address(match.value)
    except ValueError:
        return False
    if not address.is_global or address.is_multicast or match.value in _RESOLVERS:
        return False
    if address.version == 6:
        return not match.precedes(r"/[1-5]?\d\b")
    parts = list(address.packed)
    if match.follows(
        r"[a-z_]|[a-z\d]-|(?-i:[A-Z][a-z]+)/|(?:版本|驱动|固件|内核|章节|条款|第|见|图|表|§|==|(?<![a-z])"
        r"(?:version|ver|v|rev"
        r"|revision|release|build"
        r"|firmware|fw|driver|sections?|sec|chapter|clause|table|figure|paragraph|equation|oid"
        r"|spec))[-\s:=.\"'`*(号为是]*(?:is )?"
    ) or match.precedes(r"[a-z]|[-+~][a-z]|-\d\d?\)| ?[节章条版]|/[12]?\d\b"):
        return False
    if parts in ([parts[0]] * 4, [1, 2, 3, 4], [5, 6, 7, 8]):
        return False
    if match.follows(
        r"(?:(?<![a-z])(?:ip|ipv4|addr|address|host|server|client|ping|ssh)(?![a-z])|地址|服务器|主机|登录).{0,16}"
        r"|://|@"
    ):
        return True
    if re.search(r"(?i)version|版本|升级|更新到|upgrad", match.before[-24:]):
        return UNSURE
    # Numbered headings and versions count from small numbers, and networks end in 0.
    large = sum(part > 20 for part in parts) >= 2 or parts[0] > 40
    return (large and parts[2:] != [0, 0]) or match.precedes(r":\d{2,5}\b| port ")


RECOGNISERS = (
    Recogniser(
        "EMAIL",
        _AT,
        r"@(?<=\w@)(?:[A-Za-z\d-]{1,63}(?:\.|。(?=com|cn|net))){1,8}[A-Za-z]{2,24}(?![A-Za-z])",
        _email,
        _email_ends,
    ),
    Recogniser(
        "EMAIL",
        _SPELLED,
        rf"(?i)(?<![\w.+-])\w[\w.+-]{{0,63}}?(?: dot \w{{1,30}}){{0,2}}{_SPELLED_AT}"
        rf"(?:[a-z\d-]{{1,63}}{_SPELLED_DOT}){{1,5}}[a-z]{{2,12}}\b",
        _spelled_email,
    ),
    Recogniser(
        "HANDLE",
        _HANDLE,
        labelled(
            rf"(?<![a-z])(?:{_WECHAT_CUES})(?<![a-z](?=[a-z]))",
            "handle|me|at|账号|搜索?|加|同号|联系|我",
        )
        + r"(?<![._])[A-Za-z][\w-]{5,27}(?![\w(@-])",
        _wechat,
    ),
    Recogniser("HANDLE", _HANDLE, r"\bwxid_\w{6,24}"),
    Recogniser(
        "HANDLE",
        _HANDLE,
        labelled(rf"(?<![a-z])(?:{_QQ_CUES}|\+q|vx:)|微信", "me|at|群|码|账号|联系|加|我")
        + rf"(?!1[3-9]\d{{9}})[1-9]\d{{4,11}}{END}(?![万亿元个人多])",
        lambda match: match.in_chinese or match.follows(r"(?:qq|q q).{0,16}"),
    ),
    Recogniser(
        "IP",
        DOTTED_NUMBER,
        rf"(?=\d)(?!(?:0|10|127|192\.168|255)\.)\d(?<!\d\d|\d\.\d)\d{{0,2}}(?:\.\d{{1,3}}){{3}}{END}",
        _ip,
    ),
    Recogniser(
        "IP", COLON_NUMBER, r"(?<!\w|[\da-fA-F]{4}:)2[\da-fA-F]{3}(?:::?[\da-fA-F]{1,4}){1,7}(?!\w|:[\w:])", _ip
    ),
)

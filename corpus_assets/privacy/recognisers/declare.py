"""How a recogniser is declared, and the context that several of them consult."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property

from corpus_assets.privacy.prefilter import Trigger

HAN = r"[\u3400-\u9fff]"
# A number starts and ends here: not inside a longer one, nor at a decimal point.
START, END = r"(?<!\d|\d\.)", r"(?!\d|\.\d)"
_CONTEXT_BYTES = 72


class Doubt(Enum):
    UNSURE = "unsure"
    """It stays in the text, and goes to the review list."""


UNSURE = Doubt.UNSURE
Judgement = bool | Doubt


@dataclass
class Match:
    """What a pattern matched, with full-width characters as ASCII."""

    value: str
    data: memoryview
    """The document."""
    start: int
    end: int

    @cached_property
    def before(self) -> str:
        return _plain(self.data[max(self.start - _CONTEXT_BYTES, 0) : self.start])

    @cached_property
    def after(self) -> str:
        return _plain(self.data[self.end : self.end + _CONTEXT_BYTES])

    @cached_property
    def digits(self) -> str:
        return re.sub(r"\D", "", self.value)

    @property
    def in_chinese(self) -> bool:
        return bool(re.search(HAN, self.before + self.after))

    def follows(self, pattern: str) -> bool:
        """Whether the text before ends in this."""
        return bool(_compiled(pattern, r"\Z").search(self.before[-40:]))

    def precedes(self, pattern: str) -> bool:
        return bool(_compiled(pattern, "").match(self.after))


@dataclass(frozen=True)
class Recogniser:
    kind: str
    trigger: Trigger
    pattern: str
    r"""`\K` parts a cue from the value."""
    judge: Callable[[Match], Judgement] = lambda match: True
    fit: Callable[[str, int, int], tuple[int, int]] | None = None
    """Moves the ends of a match within the text, before it is judged."""


def labelled(cues: str, words: str = "") -> str:
    """A cue and what may part it from its value, as in `电话号码是：` or `"phone_number": "`."""
    filler = (
        r"[-\s:=#.\"'*_|,>\[\]\\【】“「]|\([^()\d\0]{1,8}\)|号码|號碼|[号號是为為]|就是|如下|改成|换成"
        # The answer to a question comes in the next turn.
        r"|多少|(?:please)?\??\x1e(?:it'?s|it is)?"
        rf"|(?:number|num|no|id|is|was{'|' if words else ''}{words})(?![a-z])"
    )
    return rf"(?i:(?:{cues})(?:{filler}){{0,12}})\K"


def is_ordinary(match: Match) -> bool:
    """Whether the context shows a number to be a quantity, a serial number, or part of a sum or of a longer word."""
    if match.follows(r"(?<![a-z])(?:[vq]|[vw]x|qq|tel|mob|ph|id)-?") and not match.precedes("[a-f]"):
        return False
    return match.follows(
        r"[a-z_^×÷$¥€£]|(?<!=)= ?|\d ?[+*] ?|\d [-/] |[a-z\d]-(?<![a-z]{3}-)|&#"
        r"|(?:单号|單號|编号|編號|型号|错误码|序列号|流水号|批号|货号|条码|条形码|时间戳|版本号?|订单|运单|金额"
        r"|总计|共计|等于"
        r"|人民币|代码"
        r"|(?<![a-z])(?:isbn|issn|doi|ean|upc|sku|imei|order|invoice|tracking|serial|timestamp|version|seed|size|part"
        r"|ts|tso|time|bytes|total))(?:[-\s:=#\"'_是为号]|number|no\.?|id|is)*"
    ) or match.precedes(
        r"[a-z_]|-[\da-f]{4}-| ?(?:[=^×÷%]|[+*] ?\d|[-/] \d|元|万|亿|美元|字节|(?:bytes|[mnu]s|km|hz)\b)"
    )


def _plain(data: memoryview) -> str:
    text = str(data, "utf-8", "ignore")
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return re.sub(r"\\[nrt]", "\n", text) if "\\" in text else text


@cache
def _compiled(pattern: str, ending: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern}){ending}", re.IGNORECASE | re.ASCII)

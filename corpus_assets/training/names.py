"""Which of a log's many numbers are losses, and of which domain."""

import re
from collections.abc import Collection
from dataclasses import dataclass

OVERALL = "overall"

_EDGE = r"(?<![^\s/_.-])(?:{})(?![^\s/_.-])"
_HELD_OUT = r"val|valid|validation|eval"
_AFFIXES = re.compile(
    _EDGE.format(rf"loss(?:es)?|train(?:ing)?|{_HELD_OUT}|(?:per.|by.)?domains?|lm|avg|mean|info|debug"), re.IGNORECASE
)
_OTHER_METRICS = re.compile(
    _EDGE.format(
        r"lr|rate|norm|gnorm|grad|scale|steps?|iter(?:ation)?s?|it|epochs?|time(?:stamp)?|runtime|elapsed|eta|dt|ms|s"
        r"|sec(?:ond)?s?|tok(?:en)?s?|tps|wps|samples|batch|bs|mfu|t?flop?s|throughput|speed|mem(?:ory)?|gb|gpu|rank"
        r"|ppl|perplexity|acc(?:uracy)?|wd|decay|momentum|progress|seed|min|max|std"
    ),
    re.IGNORECASE,
)
HELD_OUT_LINE = rf"(?i)(?:^|[^a-z])(?:{_HELD_OUT})(?:[ _/]loss)?[ :|\]]"


@dataclass(frozen=True)
class Series:
    domain: str
    held_out: bool
    certain: bool
    """The name itself says that it is a loss, or is a domain of the snapshot."""


def series_of(name: str, domains: Collection[str]) -> Series | None:
    """`loss/web`, `web_loss` and `train loss web` are all `web`. None for a learning rate and the like."""
    held_out = bool(re.search(_EDGE.format(_HELD_OUT), name, re.IGNORECASE))
    for domain in sorted(domains, key=lambda domain: (domain not in name, -len(domain))):
        rest, found = re.subn(re.escape(domain), " ", name, count=1, flags=re.IGNORECASE)
        if found and not _bare(rest):
            return Series(domain, held_out and bool(rest.strip()), True)
    if _OTHER_METRICS.search(bare := _bare(name)):
        return None
    whole = bare.lower() in ("", "total", "all", "value", OVERALL)
    return Series(OVERALL if whole else bare, held_out, "loss" in name.lower() or bare.lower() == OVERALL)


def _bare(name: str) -> str:
    return _AFFIXES.sub("", name).strip(" /_.-")

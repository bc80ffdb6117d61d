"""What a licence allows. Terms that are not known allow nothing."""

import functools
import re
from collections.abc import Mapping
from enum import IntEnum

PER_RECORD = "per-record"
UNKNOWN = "unknown"


class Grant(IntEnum):
    """From the least that terms can allow to the most."""

    NO_TRAINING = 0
    UNKNOWN = 1
    RESEARCH = 2
    COMMERCIAL = 3


_VERSION = r"(?:-?v?\d(?:\.\d+){0,2}[a-z]?)?"
_FAMILIES = (
    (Grant.NO_TRAINING, r"(?:.*-)?(?:no-?(?:ai|ml|tdm|train(?:ing)?)|all-rights-reserved|proprietary)(?:-.*)?"),
    (
        Grant.RESEARCH,
        rf"(?:.*-)?(?:nc|non-?commercial|(?:research|academic)(?:-use)?-only)(?:-.*)?|(?:c-uda|ncgl-uk){_VERSION}",
    ),
    # A model may count as an adaptation, which these terms allow to be made but not shared.
    (Grant.RESEARCH, rf"cc-by-nd{_VERSION}"),
    (Grant.COMMERCIAL, r"own|public-?domain|pd|cc-pddc|unlicense|wtfpl|isc|zlib|x11|ncsa|postgresql|curl|0bsd|mit-0"),
    (Grant.COMMERCIAL, rf"cc-by(?:-sa)?{_VERSION}(?:-(?!nd)[a-z]{{2}}|-igo)?|bsd(?:-[1-4]-clause(?:-clear|-patent)?)?"),
    (Grant.COMMERCIAL, rf"(?:[al]?gpl|gfdl){_VERSION}(?:-no-invariants|-invariants)?(?:-only|-or-later|\+)?"),
    (
        Grant.COMMERCIAL,
        r"(?:mit|apache|cc0|cc-pdm|mpl|epl|eupl|cddl|psf|python|artistic|afl|osl|upl|ecl|ms-pl|ms-rl|lppl|ofl|blueoak"
        rf"|odc-by|odbl|pddl|o-uda|cdla-permissive|cdla-sharing|ogl-uk|ogl-canada|mulanpsl|etalab|unicode){_VERSION}"
        r"|bsl-1\.0",
    ),
)
_WHY = {
    Grant.NO_TRAINING: "does not allow training",
    Grant.UNKNOWN: "is not one whose terms are known",
    Grant.RESEARCH: "does not allow commercial use",
}


def refusal(licence: str, use: str, declared: Mapping[str, str]) -> str | None:
    """Why a licence does not allow a use; None if it does. `declared` is the recipe's `licenses`."""
    grant = _grant(licence, tuple(declared.items()))
    return None if grant >= Grant[use.upper()] else _WHY[grant]


@functools.lru_cache(maxsize=4096)
def _grant(expression: str, declared: tuple[tuple[str, str], ...]) -> Grant:
    """Of an SPDX expression: the best of the choices under OR, and the worst of the parts under AND."""
    own = {_spelled(name): Grant[use.upper()] for name, use in declared}
    # An exception is read as part of its licence, so that `MIT WITH no-training` is not taken for MIT.
    text = re.sub(r"\s+WITH\s+[\w.-]*(?:exception|-note)[\w.-]*", "", expression[:1000], flags=re.IGNORECASE)
    if _spelled(text) in own:
        return _named(_spelled(text), own)
    # One list of choices for each open bracket; a choice is the worst of its parts so far, None while it has none.
    levels: list[list[Grant | None]] = [[None]]
    for token in re.split(r"([()]|\s(?:OR|or)(?!\s+later)\s|\s(?:AND|and)\s|,)", text):
        word = token.strip().lower()
        if word == "(":
            levels.append([None])
        elif word == "or":
            levels[-1].append(None)
        elif word not in ("", "and", ","):
            part = _best(levels.pop()) if word == ")" and len(levels) > 1 else _named(_spelled(word), own)
            so_far = levels[-1][-1]
            levels[-1][-1] = part if so_far is None else min(so_far, part)
    return _best(levels[0]) if len(levels) == 1 else Grant.UNKNOWN


def _best(choices: list[Grant | None]) -> Grant:
    return max((choice for choice in choices if choice is not None), default=Grant.UNKNOWN)


def _named(name: str, own: Mapping[str, Grant]) -> Grant:
    known = next((grant for grant, pattern in _FAMILIES if re.fullmatch(pattern, name)), None)
    unstated = name in (UNKNOWN, "none", "noassertion", "other")
    return known if known is not None else Grant.UNKNOWN if unstated else own.get(name, Grant.UNKNOWN)


def _spelled(name: str) -> str:
    """`CC BY 4.0`, `Apache License, 2.0` and Creative Commons addresses as SPDX spells them."""
    name = name.strip().lower()
    if link := re.search(r"creativecommons\.org/(?:licenses|publicdomain)/([a-z-]+)/(\d\.\d)", name):
        return {"zero": "cc0", "mark": "cc-pdm"}.get(link[1], f"cc-{link[1]}") + f"-{link[2]}"
    return "-".join(word for word in re.split(r"[\s_-]+", name) if word not in ("the", "license", "licence", "version"))

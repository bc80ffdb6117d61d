"""Keys, tokens and passwords. A match never holds a quote, so the code around it still parses."""

import re

from corpus_assets.privacy.prefilter import DIGITS, Trigger
from corpus_assets.privacy.recognisers.declare import Match, Recogniser

_PREFIXED = Trigger(
    "akia|asia|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xoxb-|xoxp-|xoxa-|xoxs-|sk-|sk_live_|sk_test_|rk_live_|aiza"
    "|ltai|akid|hf_|npm_|pypi-|bearer |basic |slack.com/services/",
    16,
    300,
    DIGITS + "".join(map(chr, range(ord("a"), ord("z") + 1))),
    14,
    (0, 16),
)
_WEB_TOKEN = Trigger("eyj", 12, 4096)
_KEY_BLOCK = Trigger("private key-----|private key block-----", 60, 8192)
_ASSIGNED = Trigger(
    "password|passwd|pwd|secret|token|key|密码|密碼|密钥|口令|令牌", 40, 300, "=:是为", 1, (0, 4), whole=True
)
_IN_ADDRESS = Trigger("://", 8, 160, "@", 1, (3, 80))

KNOWN_PREFIX = (
    r"A[KS]IA|gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk-(?:proj-|ant-)?|[sr]k_(?:live|test)_|AIza|LTAI|AKID|hf_|npm_"
    r"|pypi-|eyJ"
)
_SAMPLE = r"(?i)x{4}|\*{3}|your|example|sample|dummy|placeholder|changeme|passw|secret|\.\.\.|[${<%\[]\w+[}>\]]|^[$%]"
_BASE64 = r"(?:[A-Za-z\d+/=]{16,}|[A-Za-z\d+/=]+(?=[\s\"'+,]*-----END))"


def _is_random(match: Match) -> bool:
    """Words and names change between letters, digits and case far less often than keys do."""
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{3}))", match.value))
    return changes >= 3 and not re.search(r"(?i)x{6}|your|placeholder|(?:key|token|secret)$", match.value)


def _password(match: Match) -> bool:
    mixed = re.search(r"\d", match.value) or (re.search(r"[!@#&*]", match.value) and re.search("[A-Za-z]", match.value))
    return bool(mixed) and not re.search(_SAMPLE.replace("|passw|secret", ""), match.value)


RECOGNISERS = (
    Recogniser("SECRET", _PREFIXED, r"\b(?:A[KS]IA[A-Z\d]{16}|gh[pousr]_[A-Za-z\d]{36})\b"),
    Recogniser(
        "SECRET",
        _PREFIXED,
        rf"(?<![\w-])(?!eyJ)(?:{KNOWN_PREFIX})[\w-]{{12,250}}(?![\w-])|\b(?:Bearer"
        rf"|Basic) \K[\w.~+/-]{{16,250}}={{0,2}}",
        _is_random,
    ),
    Recogniser("SECRET", _PREFIXED, r"/services/\KT\w{8,12}/B\w{8,12}/\w{24}\b", _is_random),
    Recogniser("SECRET", _WEB_TOKEN, r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"),
    Recogniser(
        "SECRET",
        _KEY_BLOCK,
        r"(?:BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s+[\w-]+: [^\n\0]*){0,3}|\G(?!\A))"
        rf"(?:[\s\"'`,#*>\\]|\+\s|// ){{0,80}}\K{_BASE64}(?:\s+{_BASE64})*",
    ),
    Recogniser(
        "SECRET",
        _ASSIGNED,
        r"(?i:secret|token|(?:api|access|secret|private|app|auth|account|signing|license)[-_ ]?key|密钥|令牌)"
        r"\\?[\"']? ?(?::=|=>|[=:是为]) ?\\?[\"'`]?\K[\w+/-][\w+/.-]{15,250}={0,2}(?![\w(\[])",
        _is_random,
    ),
    Recogniser(
        "SECRET",
        _ASSIGNED,
        r"(?i:password|passwd|pwd)\\?[\"']? ?(?::=|=>|[=:]) ?\\?[\"']\K[^\s\"'`\\\0]{6,64}(?=\\?[\"'])"
        r"|(?:(?i:password|passwd)(?:=|: )|(?:密码|密碼|口令)[:是为]{1,2} ?)\K(?:[\w!@#$%^*+-]|&"
        r"(?![\w-]+=)){6,64}+(?![\w(\[]|\.\w)",
        _password,
    ),
    Recogniser(
        "SECRET",
        _IN_ADDRESS,
        r"://[\w.%-]{0,64}:\K[^\s\"'`\\/@\0]{4,100}(?=@[\w\[])",
        lambda match: not re.search(_SAMPLE + "|^pass$", match.value),
    ),
)

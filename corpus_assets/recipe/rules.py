"""Quality rules. A rule holds one signal to a limit, and its name is the drop reason."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from corpus_assets.recipe.signals import DUPLICATE_NGRAMS, SIGNALS, TOP_NGRAMS

Profile = Literal["prose", "technical", "legal", "code", "math", "chat", "none"]
Bounds = Mapping[str, float]

WRONG_LANGUAGE = "wrong_language"
BLOCKED_URL = "blocked_url"
EXPECTED_RATE = 0.05
SENSITIVE = ("spam", "sensitive")
"""The rules on sensitive content. A preset leaves them as they are."""


@dataclass(frozen=True)
class Rule:
    name: str
    signal: str
    bound: Literal["min", "max"]
    limits: Mapping[str, float] = field(default_factory=dict)
    """The default for each profile that has the rule on."""
    catches: str = ""
    expected: float = EXPECTED_RATE
    """A check warns when it fires on more of a domain than this."""

    @property
    def help(self) -> str:
        return SIGNALS[self.signal].help


def _rule(
    name: str,
    signal: str,
    bound: Literal["min", "max"],
    catches: str,
    expected: float = EXPECTED_RATE,
    **limits: float,
) -> Rule:
    return Rule(name, signal, bound, limits, catches, expected)


# In the order in which they name a document's drop reason: the more telling cause first.
_OWN = (
    _rule("too_short", "words", "min", "Stubs", prose=20, technical=10, legal=10, code=3, math=5, chat=2),
    _rule("too_long", "words", "max", "Dumps"),
    _rule("too_old", "year", "min", "Text from before a year or date"),
    _rule("outdated", "age_days", "max", "Text that was old when delivered"),
    _rule(
        "mojibake",
        "mojibake_share",
        "max",
        "Wrongly decoded text",
        prose=0.05,
        technical=0.1,
        legal=0.05,
        math=0.1,
        chat=0.1,
    ),
    _rule(
        "control_characters",
        "control_share",
        "max",
        "Binary data",
        prose=0.1,
        technical=0.1,
        legal=0.1,
        code=0.1,
        math=0.1,
        chat=0.1,
    ),
    _rule("mostly_template", "template_share", "max", "Pages with little of their own", prose=0.7),
    _rule("generated", "generated_marks", "max", "Code that a tool wrote", 0.2, code=0),
    _rule("minified", "long_line_share", "max", "Minified code", code=0.5),
    _rule("encoded_blob", "blob_share", "max", "Base64, hex", prose=0.4, technical=0.6, legal=0.4, code=0.8, math=0.6),
    _rule("looped", "loop_share", "max", "Looped adverts", prose=0.3, technical=0.45, legal=0.3, math=0.45),
    _rule("spam", "spam_share", "max", "Gambling, sex and fraud adverts", prose=0.15, technical=0.15, legal=0.15),
    _rule("few_letters", "letter_share", "min", "Table debris", prose=0.4, technical=0.15, legal=0.3),
    _rule("few_han", "han_share", "min", "Text that is not Chinese enough"),
    _rule("many_digits", "digit_share", "max", "Tables of figures", prose=0.4, technical=0.4, legal=0.4),
    _rule("punctuation", "punctuation_share", "max", "Runs of punctuation", prose=0.5),
    _rule("symbols", "symbol_share", "max", "Runs of symbols or emoji", prose=0.35),
    _rule("repeated_lines", "repeated_line_share", "max", "Repeated lines", prose=0.6),
    _rule("repeated_ngrams", "repeated_ngram_share", "max", "Repeated passages"),
    _rule("keyword_stuffing", "keyword_share", "max", "Lists of search terms", prose=0.3, technical=0.35, legal=0.35),
    _rule("repeated_word", "top_word_share", "max", "One term worked in all over", prose=0.2),
    _rule("no_sentences", "sentence_share", "min", "Menus, tag clouds", 0.15, prose=0.2, technical=0.02, legal=0.05),
    _rule("no_language", "language_certainty", "min", "Random letters", prose=0.05, technical=0.05, legal=0.05),
    _rule("alternating_languages", "alternation_share", "max", "Half-translated text", prose=0.5),
    _rule("syntax_error", "syntax_errors", "max", "Code that does not parse", code=0),
    _rule("shuffled", "order_gain", "min", "Shuffled characters", prose=0.3, technical=0.4, legal=0.3, math=0.2),
    _rule("perplexity_outlier", "perplexity_ratio", "max", "Random characters", prose=200, technical=200, legal=200),
    _rule("perplexity_tails", "perplexity_rank", "max", "Fixed tails, such as `{min: 5%, max: 95%}`"),
    _rule("sensitive", "sensitive_score", "max", "What `sensitive.classifier` confirms", 0.15),
)

# Rules that only a preset turns on. Each is named for its signal.
_GOPHER: dict[str, Bounds] = {
    "mean_word_length": {"min": 3, "max": 10},
    "hash_ratio": {"max": 0.1},
    "ellipsis_ratio": {"max": 0.1},
    "bullet_line_share": {"max": 0.9},
    "ellipsis_line_share": {"max": 0.3},
    "alphabetic_word_share": {"min": 0.8},
    "stop_words": {"min": 2},
    "duplicate_line_share": {"max": 0.3},
    "duplicate_line_character_share": {"max": 0.2},
    "duplicate_paragraph_share": {"max": 0.3},
    "duplicate_paragraph_character_share": {"max": 0.2},
    **{f"top_{n}gram_share": {"max": (24 - 2 * n) / 100} for n in TOP_NGRAMS},
    **{f"duplicate_{n}gram_share": {"max": (20 - n) / 100} for n in DUPLICATE_NGRAMS},
    "too_short": {"min": 50},
    "too_long": {"max": 100_000},
}
_C4_PAGES: dict[str, Bounds] = {"braces": {"max": 0}, "lorem_ipsum": {"max": 0}, "sentences": {"min": 5}}
PRESETS: dict[str, dict[str, Bounds]] = {
    "gopher": _GOPHER,
    "c4": _C4_PAGES,
    "fineweb": _GOPHER
    | _C4_PAGES
    | {
        "ended_line_share": {"min": 0.12},
        "short_line_share": {"max": 0.67},
        "duplicate_line_character_share": {"max": 0.01},
        "newline_ratio": {"max": 0.3},
    },
    "popular": {
        "characters": {"min": 200},
        "few_letters": {"min": 0.4},
        "punctuation": {"min": 0.02, "max": 0.2},
        "character_4gram_share": {"max": 0.3},
    },
}

RULES = {rule.name: rule for rule in _OWN}
RULES |= {
    name: Rule(name, name, "min" if "min" in bounds else "max")
    for preset in PRESETS.values()
    for name, bounds in preset.items()
    if name not in RULES
}

"""Presidio recognisers. They match with ASCII word boundaries, so an identifier may touch a Han character."""

import datetime as dt
import functools
import re
from collections.abc import Callable

import regex
from presidio_analyzer import Pattern, PatternRecognizer


class _Checked(PatternRecognizer):  # type: ignore[misc]
    def __init__(self, entity: str, pattern: str, valid: Callable[[str], bool] = bool) -> None:
        super().__init__(entity, patterns=[Pattern(entity, pattern, 0.5)], global_regex_flags=regex.ASCII)
        self._valid = valid

    def validate_result(self, pattern_text: str) -> bool:
        return self._valid(pattern_text)


def _is_resident_id(text: str) -> bool:
    try:
        dt.date.fromisoformat(text[6:14])
    except ValueError:
        return False
    return sum(int(digit, 11) << 17 - place for place, digit in enumerate(text.upper().replace("X", "A"))) % 11 == 1


def _is_card(text: str) -> bool:
    digits = [int(digit) for digit in reversed(re.sub(r"\D", "", text))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


@functools.cache
def recognisers() -> list[PatternRecognizer]:
    """Where two overlap, the earlier one wins."""
    alone, ends = r"(?<!\w|\d\.)", r"(?!\w|\.\d)"
    mobile = r"(?:\+?86[- ]?)?1[3-9]\d[- ]?\d{4}[- ]?\d{4}"
    return [
        _Checked("EMAIL", r"(?<![\w.+-])[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}\b"),
        _Checked("ID_CARD", rf"{alone}[1-8]\d{{5}}(?:19|20)\d{{9}}[\dXx]{ends}", _is_resident_id),
        _Checked("BANK_CARD", rf"{alone}[3-6]\d{{3}}([- ]?)\d{{4}}\1\d{{4}}\1\d{{4}}(?:\1\d{{3}})?{ends}", _is_card),
        _Checked("PHONE", rf"{alone}(?:{mobile}|0\d{{2,3}}-\d{{7,8}}|(?:\(\d{{3}}\) ?|\d{{3}}-)\d{{3}}-\d{{4}}){ends}"),
    ]

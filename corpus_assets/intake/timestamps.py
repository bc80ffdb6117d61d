"""Timestamps in their usual spellings, as UTC. One with no zone is taken as it stands."""

import datetime as dt
import functools
import re
import unicodedata
from typing import Any

_EPOCH = dt.datetime(1970, 1, 1)
_CHINESE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月(?: ?(\d\d?) ?[日号號]?)?(?: ?\(?(?:星期|周).\)?)?")
_CHINESE_TIME = re.compile(r"(\d\d?)[时時点點](?:(\d\d?)分?)?(?:(\d\d?)秒)?")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}\b")
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}


def parse_timestamp(value: Any, order: str | None = None) -> dt.datetime | None:
    """None for what is no time, or could be two. The field stays in `meta` either way."""
    try:
        if isinstance(value, str):
            value = _from_text(value, order) if len(value) < 80 else None
        elif isinstance(value, int | float) and not isinstance(value, bool):
            value = _from_number(value)
        if isinstance(value, dt.datetime):
            return value.astimezone(dt.UTC).replace(tzinfo=None) if value.tzinfo else value
        return dt.datetime(value.year, value.month, value.day) if isinstance(value, dt.date) else None
    except (ValueError, OverflowError):
        return None


def _from_number(number: float) -> dt.datetime | None:
    if 19000101 <= number <= 21001231:
        return dt.datetime.strptime(str(int(number)), "%Y%m%d")
    if 19000101e6 <= number <= 21001231e6:
        return dt.datetime.strptime(str(int(number)), "%Y%m%d%H%M%S")
    if 20_000 <= number < 73_000:  # a spreadsheet's count of days, from 1954 to 2099
        return dt.datetime(1899, 12, 30) + dt.timedelta(seconds=round(number * 86400))
    # Seconds, or thousandths of them to any power, from 1973 to 2100.
    unit = next((unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 <= number / unit < 4.2e9), None)
    return _EPOCH + dt.timedelta(seconds=number / unit) if unit else None


def _from_text(text: str, order: str | None) -> dt.datetime | None:
    if text.replace(".", "", 1).isdecimal():
        return _from_number(float(text))
    try:
        return dt.datetime.fromisoformat(text)
    except ValueError:
        return _from_words(text, order)


@functools.lru_cache(4096)
def _from_words(text: str, order: str | None) -> dt.datetime | None:
    from dateutil import parser

    text = unicodedata.normalize("NFKC", text).strip()
    text = _CHINESE.sub(lambda found: f"{found[1]}-{found[2]}-{found[3] or 1} ", text)
    text = _CHINESE_TIME.sub(lambda found: f"{found[1]}:{found[2] or 0}:{found[3] or 0}", text)
    text = re.sub(r"([上下])午 ?([\d:]+)", lambda found: f"{found[2]} {'AM' if found[1] == '上' else 'PM'}", text)
    text = re.sub(r"(?:GMT|UTC)(?=[-+]\d)", "", text)  # dateutil would turn the sign round, as POSIX does
    numeric = _DAY_AND_MONTH.match(text)
    if numeric and not order and int(numeric[1]) != int(numeric[2]) and max(map(int, numeric.groups())) <= 12:
        return None
    found = parser.parse(
        text,
        default=dt.datetime(1, 1, 1),
        dayfirst=bool(numeric) and order == "dmy",
        tzinfos=lambda name, offset: _ZONES.get(name, 0) * 3600 if offset is None else offset,
    )
    return found if found.year > 1 else None

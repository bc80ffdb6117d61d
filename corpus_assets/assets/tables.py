"""Rows as a table in the UI."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from corpus_assets import markdown


def md(rows: Sequence[Mapping[str, Any]], most: int = 200) -> dg.MetadataValue[Any]:
    return dg.MetadataValue.md(markdown.table(rows, most=most))

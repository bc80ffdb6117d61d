"""The keys of a source that say how to read its files."""

import codecs
from typing import Literal

from pydantic import field_validator, model_validator

from corpus_assets.recipe.base import KeyProblem, Section, Words

Format = Literal["json", "jsonl", "csv", "tsv", "parquet", "arrow", "xlsx", "sqlite", "duckdb", "text", "html", "warc"]


class Fields(Section):
    """Which field of a record holds what. One that is left out is found by its usual names."""

    text: str | None = None
    """The document's text."""
    id: str | None = None
    """The record's own id."""
    timestamp: str | None = None
    """When it was written."""
    url: str | None = None
    """Where it was published."""
    title: str | None = None
    """Its title."""
    label: str | None = None
    """Its label."""
    messages: str | None = None
    """A conversation, as a list of turns."""
    system: str | None = None
    """A conversation's system prompt."""
    tools: str | None = None
    """The tools that a conversation may call."""
    history: str | None = None
    """Earlier turns, as pairs of question and answer."""
    question: str | None = None
    """The user's question or instruction."""
    input: str | None = None
    """What the question is about; it follows the question in the user's turn."""
    answer: str | None = None
    """The assistant's answer."""
    chosen: str | None = None
    """The better answer of a preference pair."""
    rejected: str | None = None
    """The worse answer of a preference pair."""


class Reading(Section):
    """How to read some files."""

    format: Format | None = None
    """The format of every file; `text` suits a source tree. Left out: each file's name decides."""
    exclude: Words = ()
    """Files and folders to leave out, as patterns such as `README.md` or `tests/*`."""
    encoding: str | None = None
    """The encoding of the text, such as `gb18030`. Left out: detected for each file."""
    split: Literal["file", "line", "block"] = "file"
    """What one document of a plain-text file is: the file, a line, or a block between blank lines."""
    table: str | None = None
    """The table of a database, or the sheet of a workbook. Left out: the only table, or every sheet."""
    query: str | None = None
    """A SELECT to read from a SQLite or DuckDB file, instead of a table."""
    fields: Fields = Fields()
    """Which field of a record holds what."""
    date_order: Literal["dmy", "mdy"] | None = None
    """How to read a timestamp such as 01/02/2026. Left out: one that could be either stays empty."""
    simplify: bool = False
    """Convert Traditional Chinese to Simplified."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            " ".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"`{name}` is not an encoding. Try utf-8, gb18030, big5 or utf-16") from None
        return name and codecs.lookup(name).name

    @model_validator(mode="after")
    def _table_or_query(self) -> "Reading":
        if self.table and self.query:
            raise KeyProblem("give `table` or `query`, not both", "query")
        return self

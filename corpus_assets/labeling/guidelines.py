"""Guidelines: Markdown files with a version, a fixed set of sections, and the last round's errors."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from corpus_assets.errors import CorpusError
from corpus_assets.intake.decoding import decode
from corpus_assets.markdown import escape, table
from corpus_assets.recipe.base import RecipeFile

_VERSION = re.compile(r"^(\W*(?:version|版本)[* ]*[:：][* ]*)(\w[\w.-]*)", re.IGNORECASE | re.MULTILINE)
_ENTRY = re.compile(r"^(?:[-*+]|\d+[.)、])[ \t]*\S", re.MULTILINE)
_EXAMPLES = 5
_ERRORS = "Commonest errors"
# Each section's Chinese heading, what it is for, and how many entries it needs.
_SECTIONS = {
    "Task": ("任务", "What is judged, and what the labels are for.", 0),
    "Labels": ("标签", "What each label means.", 2),
    "Boundary rules": ("边界规则", "For the hard cases, in order: the first rule that applies decides.", 1),
    "Positive examples": ("正例", "Five clear cases. For each: the text, its label and the reason.", _EXAMPLES),
    "Negative examples": ("反例", "Five that only look like cases, each with the reason.", _EXAMPLES),
    "Borderline examples": ("边界示例", "Five close calls, each with the rule that decides it.", _EXAMPLES),
    _ERRORS: ("常见错误", "`corpus labels guideline` fills this in from the audits.", 0),
}


def read_guideline(file: RecipeFile) -> str:
    text = decode(file.read(), file.path).replace("\r\n", "\n")
    if not _VERSION.search(text):
        raise CorpusError(f"{file.path} has no version. It must be a text file with a line such as `Version: 1`.")
    return text


def version_of(text: str) -> str:
    return next(_VERSION.finditer(text))[2]


def template(task: str, labels: Sequence[str]) -> str:
    parts = [f"# Guideline: {escape(task)}", "Version: 1"]
    for heading, (_, purpose, least) in _SECTIONS.items():
        entries = [f"- {escape(label)}:" for label in labels] if heading == "Labels" else []
        entries = entries or [f"{number}." for number in range(1, least + 1)]
        parts += [f"## {heading}", "\n".join([f"<!-- {purpose} -->", *entries])]
    return "\n\n".join(parts) + "\n"


def gaps(text: str) -> list[str]:
    """What a guideline still lacks of the template."""
    found = []
    for heading, (_, _, least) in _SECTIONS.items():
        section = _section(text, heading)
        body = re.sub(r"<!--.*?-->", "", section[2], flags=re.DOTALL).strip() if section else ""
        rows = max(len(re.findall(r"^\|", body, re.MULTILINE)) - 2, 0)
        entries = rows + len(_ENTRY.findall(re.sub(r"^- .*:$", "", body, flags=re.MULTILINE)))
        if heading != _ERRORS and (not body or entries < least):
            found.append(f"{heading} ({entries} of {least})" if least else heading)
    return found


def with_errors(text: str, errors: Sequence[Mapping[str, Any]]) -> str:
    if not errors:
        return text
    body = f"\n\n{table(errors)}\n"
    if section := _section(text, _ERRORS):
        rest = text[section.end() :]
        return text[: section.start(2)] + body + ("\n" + rest if rest else "")
    return f"{text.rstrip()}\n\n## {_ERRORS}{body}"


def next_version(text: str) -> str:
    version = version_of(text)
    raised, found = re.subn(r"\d+$", lambda number: str(int(number[0]) + 1), version)
    return _VERSION.sub(lambda line: line[1] + (raised if found else f"{version}.1"), text, count=1)


def _section(text: str, heading: str) -> re.Match[str] | None:
    """Its second group is what stands under the heading, down to the next one of the same rank or higher."""
    names = f"{heading}|{_SECTIONS[heading][0]}"
    pattern = rf"^(#+)[ \t\d.、]*(?:{names})[ \t]*$(.*?)(?=^(?!\1#)#+ |\Z)"
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE | re.DOTALL)

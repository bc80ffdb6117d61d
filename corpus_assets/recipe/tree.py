"""Reads `corpus.yaml` as plain values. Commands that only read history need no more, and so load no pydantic."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from corpus_assets.errors import CorpusError

RECIPE_FILE = "corpus.yaml"
_MAX_KEYS = 1_000_000
_LOOKALIKES = {
    r"(?:^[\s-]*|[{,]\s*)[\w.-]+ ?：": "the full-width colon `：`. Type `:` and a space",
    r"[{\[].*，": "the full-width comma `，`. Type `,`",
    r"^ *\t\s*\S": "a tab. Indent with spaces",
    r"(?:^ *|:)[\xa0\u3000]": "a full-width or no-break space. Type a plain one",
}


@dataclass(frozen=True)
class Lines:
    """The line of every key that the user wrote."""

    by_key: dict[tuple[str, ...], int]

    def written(self, *key: str) -> tuple[str, ...]:
        """The longest start of the key that stands in the file."""
        return next((key[:size] for size in range(len(key), 0, -1) if key[:size] in self.by_key), ())

    def at(self, *key: str) -> str:
        """`corpus.yaml:12`, for the key or the nearest section that holds it."""
        return f"{RECIPE_FILE}:{self.by_key.get(self.written(*key), 1)}"


class _Constructor(SafeConstructor):
    """Leaves dates as text, so that an impossible one is reported with its key."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def read_tree(root: Path) -> tuple[Any, Lines]:
    """The recipe as plain values, not yet validated."""
    path = root / RECIPE_FILE
    if not path.is_file():
        if above := next((folder for folder in root.resolve().parents if (folder / RECIPE_FILE).is_file()), None):
            raise CorpusError(f"{root} lies within the project {above}. Run the command there, or pass `-C {above}`.")
        raise CorpusError(f"There is no {RECIPE_FILE} in {root}. Write one with `corpus init PATH`, or pass `-C DIR`.")
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        node = yaml.compose(path.read_bytes())
        lines = Lines(dict(_bounded(_key_lines(node, ()))))
        _leave_as_typed(node, "takedowns", "ids")
        tree = yaml.constructor.construct_document(node) if node else {}
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise CorpusError(f"{RECIPE_FILE}:{mark.line + 1}: not valid YAML: {error.problem}.{mistyped(path)}") from None
    except YAMLError as error:
        raise CorpusError(f"{RECIPE_FILE} is not readable text; save it as UTF-8. ({error})") from None
    except RecursionError:
        raise CorpusError(f"{RECIPE_FILE} nests too deeply, or an alias refers to itself.") from None
    return tree, lines


def mistyped(path: Path) -> str:
    """A line to add to an error, for the first character that only looks like YAML's own."""
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1):
        bare = re.sub(r""""[^"]*"|'[^']*'|(?:^|\s)#.*""", "", line)
        if fault := next((fault for pattern, fault in _LOOKALIKES.items() if re.search(pattern, bare)), None):
            return f"\n{RECIPE_FILE}:{number}: the likely cause is {fault}."
    return ""


def _leave_as_typed(node: Node | None, *key: str) -> None:
    """As a number, the id `007` or `12e45` would become another id, and its document would stay."""
    if isinstance(node, MappingNode) and key:
        for child in (child for name, child in node.value if name.value == key[0]):
            _leave_as_typed(child, *key[1:])
    elif node is not None and not key:
        for item in node.value if isinstance(node, SequenceNode) else [node]:
            if str(item.tag).endswith((":int", ":float")):
                item.tag = "tag:yaml.org,2002:str"


def _key_lines(node: Node | None, key: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], int]]:
    children: list[tuple[Any, Node, Node]] = []
    if isinstance(node, MappingNode):
        children = [(name.value, name, child) for name, child in node.value]
    elif isinstance(node, SequenceNode):
        children = [(index, child, child) for index, child in enumerate(node.value)]
    for name, marked, child in children:
        yield (*key, str(name)), marked.start_mark.line + 1
        yield from _key_lines(child, (*key, str(name)))


def _bounded(keys: Iterator[tuple[tuple[str, ...], int]]) -> Iterator[tuple[tuple[str, ...], int]]:
    for count, item in enumerate(keys):
        if count > _MAX_KEYS:
            raise CorpusError(f"{RECIPE_FILE} expands to more than {_MAX_KEYS:,} keys.")
        yield item

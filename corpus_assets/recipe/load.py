"""Validates `corpus.yaml`, and words its mistakes with their lines."""

from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from corpus_assets.errors import CorpusError
from corpus_assets.recipe.base import KeyProblem
from corpus_assets.recipe.schema import Recipe
from corpus_assets.recipe.tree import RECIPE_FILE, Lines, mistyped, read_tree

_HINTS = {
    "license": "Give its SPDX id, such as `license: CC-BY-4.0`, or `license: own` for text that is yours.",
    "path": "Give a file, a folder or a glob.",
    "sources": "List at least one source with a `path` and a `license`, or run `corpus init PATH`.",
}


def load_recipe(root: Path) -> tuple[Recipe, Lines]:
    tree, lines = read_tree(root)
    try:
        return Recipe.model_validate(tree, context={"root": root}), lines
    except ValidationError as error:
        raise CorpusError(_worded(error, lines) + mistyped(root / RECIPE_FILE)) from None


def _worded(error: ValidationError, lines: Lines) -> str:
    """One line a mistake. A value that fits no branch of a union is told once, by the branch that got furthest."""
    found: dict[tuple[str, ...], str] = {}
    for details in error.errors():
        key, message = _problem(details, lines)
        if details["type"] != "literal_error" or key not in found:
            found[key] = message
    deepest = [key for key in found if not any(other != key and other[: len(key)] == key for other in found)]
    return "\n".join(f"{lines.at(*key)}: {'.'.join(key) or 'recipe'}: {found[key]}" for key in deepest[:10])


def _problem(details: ErrorDetails, lines: Lines) -> tuple[tuple[str, ...], str]:
    cause = details.get("ctx", {}).get("error")
    key: tuple[str, ...] = ()
    for part in (*map(str, details["loc"]), *(cause.key if isinstance(cause, KeyProblem) else ())):
        if (*key, part) in lines.by_key:  # pydantic also puts the names of union branches into a location
            key = (*key, part)
    if details["type"] == "missing":
        name = str(details["loc"][-1])
        return (*key, name), f"missing. {_HINTS.get(name, '')}".strip()
    if cause:
        return key, str(cause)
    if details["type"] in ("model_type", "dict_type"):
        return key, f"should be a set of `key: value` pairs, not {details['input']!r}"
    return key, f"{details['msg'].removeprefix('Input ')}; found {details['input']!r}"

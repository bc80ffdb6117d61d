"""The manual's recipe reference, made from the settings types: `python -m corpus_assets.recipe.reference`."""

import json
from collections.abc import Iterator
from typing import Any

from corpus_assets.recipe.schema import Recipe


def reference() -> str:
    schema = Recipe.model_json_schema()
    sections, seen = [("", schema)], set()
    parts = []
    for path, section in sections:  # grows as sections are found
        rows = []
        for name, field in sorted(section["properties"].items(), key=lambda item: item[0] not in _required(section)):
            for step, inner in _sections(field):
                if inner not in seen and "properties" in schema["$defs"][inner]:
                    seen.add(inner)
                    sections.append((f"{path}{name}{step}.", schema["$defs"][inner]))
            default = "required" if name in _required(section) else _default(field)
            rows.append(f"| `{name}` | {default} | {_help(field)} |")
        title = f"`{path.rstrip('.')}`" if path else "Top level"
        parts.append("\n".join([f"### {title}", "", "| Key | Default | Meaning |", "|---|---|---|", *rows]))
    return "\n\n".join(parts)


def _required(section: dict[str, Any]) -> list[str]:
    return list(section.get("required", []))


def _sections(field: Any, step: str = "") -> Iterator[tuple[str, str]]:
    """The named sections that a field may hold, each with the way to it."""
    if isinstance(field, dict):
        if "$ref" in field:
            yield step, field["$ref"].rpartition("/")[2]
        for option in field.get("anyOf", []):
            yield from _sections(option, step)
        yield from _sections(field.get("additionalProperties"), f"{step}.NAME")
        yield from _sections(field.get("items"), f"{step}[]")


def _default(field: dict[str, Any]) -> str:
    value = field.get("default")
    return "" if value in (None, "", []) or isinstance(value, dict) else _code(value)


def _help(field: dict[str, Any]) -> str:
    choices = [choice for option in (field, *field.get("anyOf", [])) for choice in option.get("enum", [])]
    text = " ".join(field.get("description", "").split()).replace("|", r"\|")
    unnamed = any(f"`{choice}`" not in text for choice in choices)
    return f"{text} One of {', '.join(map(_code, choices))}." if unnamed else text


def _code(value: Any) -> str:
    text = value if isinstance(value, str) and value == value.strip() else json.dumps(value, ensure_ascii=False)
    return f"`{text}`".replace("|", r"\|")


if __name__ == "__main__":
    print(reference())

"""`-C` and `--json`, which may stand before or after the name of a command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _keep(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        context.meta[f"corpus.{option.name}"] = value


def common_options(command: _Command) -> _Command:
    shared: dict[str, Any] = {"expose_value": False, "callback": _keep}
    in_folder = click.option("-C", "folder", metavar="DIR", help="The project's folder.", **shared)
    as_json = click.option("--json", is_flag=True, help="Print one JSON value.", **shared)
    return in_folder(as_json(command))


def folder() -> Path:
    return Path(click.get_current_context().meta.get("corpus.folder", "."))


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("corpus.json"))

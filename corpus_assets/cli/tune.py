"""`tune`."""

import typing
from collections.abc import Callable
from typing import Any

import click
from pydantic import ValidationError

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project
from corpus_assets.training.tuning.options import Options
from corpus_assets.training.tuning.trainers import require_trainer


def _options(command: Callable[..., None]) -> Callable[..., None]:
    for name, field in reversed(Options.model_fields.items()):
        choices = [word for word in typing.get_args(field.annotation) if isinstance(word, str)]
        command = click.option(
            f"--{name}",
            type=click.Choice(choices) if choices else int if field.annotation is int else str,
            default=field.default,
            multiple=isinstance(field.default, list),
            show_default=bool(field.default),
            help=field.description,
        )(command)
    return command


@click.command()
@_options
@common_options
def tune(**given: Any) -> None:
    """Let small models choose between mixtures, or between two snapshots. Finished trials are never repeated."""
    try:
        options = Options(**given)
    except ValidationError as error:
        raise CorpusError(" ".join(f"--{one['loc'][0]}: {one['msg']}." for one in error.errors())) from None
    require_trainer(options)
    from corpus_assets.assets.tuning import launch

    result = launch(Project.open(folder()), options)
    if emitted(result):
        return
    if "weights" in result:
        shares = [
            {"domain": domain}
            | {name: f"{weights[domain]:.1%}" for name, weights in result["candidates"].items()}
            | {"epochs if tuned": f"{epochs:.2f}"}
            for domain, epochs in result["epochs"].items()
        ]
        table(shares, title="Weights")
    rows = [
        {"model": row["model"], "candidate": row["candidate"] + " (over max_epochs)" * (not row.get("fits", True))}
        | {name: f"{row[name]:.4f}" for name in ("loss", "gain", "noise") if name in row}
        for row in result["comparison"]
    ]
    table(rows, title=f"Loss on validation data that no search saw, over {options.seeds} seeds")
    if result.get("rank_correlation") is not None:
        say(f"\nThe regression's rank correlation on unseen mixtures is {result['rank_correlation']:.2f}.")
    say(f"\n{result['trials']} trials, {result['trained']} of them trained now. {result['advice']}", bold=True)
    if result.get("patch"):
        say(f"\n{result['patch']}")

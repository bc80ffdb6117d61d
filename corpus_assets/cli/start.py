"""`demo`, `init` and `schema`."""

import json
import time
from pathlib import Path

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table, warn


@click.command()
@click.argument("directory", default="corpus-demo", type=click.Path(path_type=Path))
@common_options
def demo(directory: Path) -> None:
    """Make a sample project in DIRECTORY and build it, offline."""
    from corpus_assets import api
    from corpus_assets.cli.building import show_built
    from corpus_assets.demo import write_demo

    started = time.monotonic()
    write_demo(folder() / directory)
    show_built(folder() / directory, api.build(folder() / directory, progress=True), started)


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--license", "licence", metavar="ID", help="The data's SPDX licence id, or `own`.")
@click.option(
    "--model", metavar="NAME", help="The model whose tokenizer to use: a hub name, a folder or a tokenizer.json."
)
@click.option("--for", "use", type=click.Choice(["pretrain", "continued", "sft", "preference"]), default="pretrain")
@common_options
def init(paths: tuple[str, ...], licence: str | None, model: str | None, use: str) -> None:
    """Look at the data in PATHS and write a short corpus.yaml."""
    from corpus_assets.intake.propose import write_recipe

    made = write_recipe(folder(), paths, licence=licence, model=model, use=use)
    for note in made.notes:
        warn(note)
    if not emitted(made):
        table(made.sources)
        step = "corpus build" if licence else "set each `license` in it to an SPDX id or `own`, then run: corpus build"
        say(f"\nWrote {made.recipe}. Next: {step}")


@click.command()
@common_options
def schema() -> None:
    """Print the recipe's JSON Schema, for editors."""
    from corpus_assets.recipe.schema import Recipe

    click.echo(json.dumps(Recipe.model_json_schema(), indent=2))

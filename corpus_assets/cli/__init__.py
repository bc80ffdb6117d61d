"""The `corpus` command. A command's module is imported only when it runs, so `--help` loads nothing heavy."""

from __future__ import annotations

import atexit
import errno
import gc
import os
import pkgutil
import sys

import click

from corpus_assets import CorpusError, __version__
from corpus_assets.cli.options import common_options

# name: (module, help). The module holds a click command of that name.
COMMANDS = {
    "demo": ("start", "Make a sample project and build it, offline"),
    "init": ("start", "Look at the data and write a corpus.yaml"),
    "schema": ("start", "Print the recipe's JSON Schema, for editors"),
    "plan": ("building", "What a build would redo and why"),
    "preview": ("preview", "Effect of the edited recipe on a sample, before building"),
    "build": ("building", "Materialise what is stale"),
    "ui": ("ui", "Dagster's UI and daemon for this project"),
    "sql": ("query", "Query the catalog"),
    "report": ("report", "Write a snapshot's report as one HTML page"),
    "why": ("story", "One document's whole story, or the documents of a training step"),
    "keep": ("story", "Keep documents whatever the rules say"),
    "drop": ("story", "Drop documents whatever the rules say"),
    "log": ("history", "List snapshots"),
    "diff": ("history", "Compare two snapshots"),
    "blame": ("history", "Where a change in a document or a metric entered"),
    "tag": ("history", "Name a snapshot, and keep its release packed"),
    "export": ("exporting", "Write a release in another trainer's format"),
    "sample": ("exporting", "Print a training sample as text"),
    "labels": ("labels", "Agreement, audits and guidelines of label sets, and a domain's health"),
    "runs": ("runs", "Record training runs, and judge each domain's loss"),
    "tune": ("tune", "Let small models choose between mixtures"),
    "doctor": ("doctor", "Rank the causes in the data of a symptom in the model"),
    "takedown": ("takedown", "Find taken-down documents in old snapshots, and purge them"),
    "restore": ("upkeep", "Rebuild an old release, byte for byte"),
    "verify": ("upkeep", "Check hashes"),
    "gc": ("upkeep", "Free disk"),
    "refit": ("upkeep", "Fit pinned models again"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(f"{__name__}.{COMMANDS[cmd_name][0]}:{cmd_name}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, about) for name, (_, about) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CorpusError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            advice = " Free some disk or run `corpus gc`; finished work is kept." if error.errno == errno.ENOSPC else ""
            raise click.ClickException(f"{error}.{advice}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="corpus-assets")
@common_options
def corpus() -> None:
    """Raw Chinese, English, code and maths text to training-ready tokens, with lineage."""


def main() -> None:
    # Nothing here multiplies large matrices, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing Dagster and Numba makes a million objects that all live; looking through them again and again, and
    # once more at exit, is a fifth of a small build.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    corpus(sys.argv[1:], prog_name="corpus")

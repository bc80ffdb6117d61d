"""`ui`."""

import socket

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say
from corpus_assets.errors import CorpusError
from corpus_assets.intake.deliveries import find_partitions
from corpus_assets.project import Project


@click.command()
@click.option("-p", "--port", type=click.IntRange(1, 65535), help="Left out: 3000, or a free one if that is taken.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The UI has no login, so open it up with care.")
@common_options
def ui(port: int | None, host: str) -> None:
    """Serve Dagster's UI and daemon for this project, until Ctrl-C."""
    project = Project.open(folder())
    keys = list(find_partitions(project, remember=True))
    with _listen(host, port) as server:
        from corpus_assets.server.web import serve

        def ready() -> None:
            url = f"http://{host}:{server.getsockname()[1]}"
            if not emitted({"url": url}):
                say(f"Dagster is at {url}/asset-groups (Ctrl-C stops it)", bold=True)

        serve(project, keys, server, ready)


def _listen(host: str, port: int | None) -> socket.socket:
    for candidate in [port] if port else [3000, 0]:
        try:
            return socket.create_server((host, candidate))
        except OSError as error:
            cause = error
    raise CorpusError(f"Cannot listen on {host}:{port or 3000}: {cause.strerror}. Choose another with --port.")

"""`ui`."""

import os
import socket
import sys

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say
from corpus_assets.errors import CorpusError
from corpus_assets.intake.deliveries import find_partitions
from corpus_assets.project import Project
from corpus_assets.resources.instance import PROJECT_VARIABLE, dagster_home

_WORKSPACE = "load_from:\n  - python_module: {module_name: corpus_assets.definitions, location_name: corpus}\n"


@click.command()
@click.option("-p", "--port", type=click.IntRange(1, 65535), help="Left out: 3000, or a free one if that is taken.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The UI has no login, so open it up with care.")
@common_options
def ui(port: int | None, host: str) -> None:
    """Serve Dagster's UI and daemon for this project, until Ctrl-C."""
    project = Project.open(folder())
    keys = list(find_partitions(project, remember=True))
    port = _free_port(host, port)
    home = dagster_home(project.root)
    (home / "workspace.yaml").write_text(_WORKSPACE)

    import dagster as dg

    from corpus_assets.assets.specs import sync_partitions

    with dg.DagsterInstance.from_config(str(home)) as instance:
        sync_partitions(instance, keys)
    url = f"http://{host}:{port}"
    if not emitted({"url": url}):
        say(f"Starting Dagster at {url}/asset-groups (Ctrl-C stops it)", bold=True)
    sys.stdout.flush()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.chdir(home)
    command = ["-m", "dagster", "dev", "-w", "workspace.yaml", "-h", host, "-p", str(port), "--log-level", "warning"]
    environment = {"DAGSTER_HOME": str(home), PROJECT_VARIABLE: str(project.root), "PYTHONWARNINGS": "ignore"}
    os.execve(sys.executable, [sys.executable, *command], {**os.environ, **environment})


def _free_port(host: str, port: int | None) -> int:
    for candidate in [port] if port else [3000, 0]:
        try:
            with socket.create_server((host, candidate)) as server:
                return int(server.getsockname()[1])
        except OSError as error:
            cause = error
    raise CorpusError(f"Cannot listen on {host}:{port}: {cause.strerror}. Choose another with --port.")

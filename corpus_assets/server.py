"""Dagster's web server and daemon for one project, with the snapshots' reports served beside the UI.

This does what `dagster dev` does, except that a browser will not follow a link from the UI to a file, so the reports
must come from the same server. Run as a module, it is the daemon.
"""

import ipaddress
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib import metadata

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from corpus_assets.assets.snapshots import REPORTS
from corpus_assets.assets.specs import sync_partitions
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project, open_store
from corpus_assets.resources.instance import PROJECT_VARIABLE, dagster_home, project_folder
from corpus_assets.store.snapshots import Snapshots

_WORKSPACE = "load_from:\n  - python_module: {module_name: corpus_assets.definitions, location_name: corpus}\n"


def serve(project: Project, keys: list[str], listener: socket.socket, ready: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM."""
    from dagster_webserver.app import create_app_from_workspace_process_context

    home = dagster_home(project.root)
    workspace = home / "workspace.yaml"
    workspace.write_text(_WORKSPACE)
    os.environ |= {"DAGSTER_HOME": str(home), PROJECT_VARIABLE: str(project.root), "PYTHONWARNINGS": "ignore"}
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit())
    daemon = [sys.executable, "-m", __name__, "run", "-w", str(workspace), "--log-level", "warning"]
    daemon += ["--code-server-log-level", "warning"]
    with dg.DagsterInstance.get() as instance:
        sync_partitions(instance, keys)
        target = WorkspaceFileTarget(paths=[str(workspace)])
        with (
            subprocess.Popen(daemon, stdin=subprocess.PIPE, stdout=sys.stderr, cwd=home, start_new_session=True),
            WorkspaceProcessContext(instance, target, dg.__version__, code_server_log_level="WARNING") as context,
        ):
            app = create_app_from_workspace_process_context(context)
            app.router.routes.insert(0, Route(f"{REPORTS}/{{snapshot}}", _report))
            address = listener.getsockname()[0]
            if ipaddress.ip_address(address).is_loopback:
                # Or any web page could reach the UI by pointing a name of its own at this address.
                app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1", address])
            ready()
            uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])


def _report(request: Request) -> Response:
    from corpus_assets.lineage.report import render_report

    try:
        store = open_store(project_folder())
        return HTMLResponse(render_report(store, Snapshots(store).find(request.path_params["snapshot"])))
    except CorpusError as error:
        return PlainTextResponse(str(error), 404)


def _end_with_input() -> None:
    """Standard input closes when the server ends, however it ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    from dagster._daemon import controller

    # A backfill of the whole graph is three runs in turn, and Dagster has no setting for its 30 s between them.
    controller.DEFAULT_DAEMON_INTERVAL_SECONDS = 2
    threading.Thread(target=_end_with_input, daemon=True).start()
    metadata.entry_points(group="console_scripts")["dagster-daemon"].load()()

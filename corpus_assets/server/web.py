"""Dagster's web server for one project, with the snapshots' reports served beside the UI.

This does what `dagster dev` does, except that a browser will not follow a link from the UI to a file, so the reports
must come from the same server.
"""

import ipaddress
import json
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster._grpc.client import DagsterGrpcClient
from dagster._grpc.server import wait_for_grpc_server
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from corpus_assets.assets.snapshots import REPORTS
from corpus_assets.assets.specs import sync_partitions
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project, open_store
from corpus_assets.resources.instance import PROJECT_VARIABLE, dagster_home, open_instance, project_folder
from corpus_assets.server.children import start
from corpus_assets.store.snapshots import Snapshots

_LOCATION = "corpus"
# Without it, the daemon writes one by one that a run intends to make each partition of each asset.
_SETTINGS = {"DAGSTER_EVENT_BATCH_SIZE": "500", "PYTHONWARNINGS": "ignore"}


def serve(project: Project, keys: list[str], listener: socket.socket, ready: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM, which also interrupt a run in progress."""
    home = dagster_home(project.root)
    os.environ |= _SETTINGS | {"DAGSTER_HOME": str(home), PROJECT_VARIABLE: str(project.root)}
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit())
    with ExitStack() as stack:
        instance = stack.enter_context(open_instance(project.root))
        sync_partitions(instance, keys)
        # A socket's path must be short, and only its owner may reach it, since it runs code.
        private = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        code, workspace = str(private / "code"), private / "workspace.yaml"
        workspace.write_text(json.dumps({"load_from": [{"grpc_server": {"socket": code, "location_name": _LOCATION}}]}))
        serving = ["api", "grpc", "--socket", code, "-m", "corpus_assets.definitions", "--location-name", _LOCATION]
        process = stack.enter_context(start("code", home, *serving, "--log-level", "error"))
        from dagster_webserver.app import create_app_from_workspace_process_context

        wait_for_grpc_server(process, DagsterGrpcClient(socket=code), serving, timeout=0)
        stack.enter_context(start("daemon", home, "run", "-w", str(workspace), "--log-level", "warning"))
        target = WorkspaceFileTarget(paths=[str(workspace)])
        context = stack.enter_context(WorkspaceProcessContext(instance, target, dg.__version__))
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

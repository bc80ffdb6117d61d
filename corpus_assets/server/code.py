"""Dagster's code server, which forks each run from a process that has already imported what a build needs."""

import multiprocessing
import multiprocessing.forkserver

from corpus_assets.server.children import become

if __name__ == "__main__":
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["corpus_assets.server.preload"])
    multiprocessing.forkserver.ensure_running()

    from dagster._grpc.server import DagsterApiServer

    # It would set this to "spawn", and each run would take seconds to start.
    DagsterApiServer._mp_ctx = property(lambda _: context, lambda *_: None)  # type: ignore[assignment]
    become("dagster")

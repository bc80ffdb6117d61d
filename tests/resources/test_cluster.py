import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.processes import CORPUS, free_port, listening, started, wait_until

pytestmark = pytest.mark.slow


def test_a_cluster_that_loses_a_worker_gives_the_bytes_of_a_local_build(large, tmp_path):
    from distributed import Client

    port = free_port()
    address, quiet = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as running:
        running.enter_context(started(sys.executable, "-m", "dask", "scheduler", "--port", port, *quiet))
        wait_until(lambda: listening(port))
        worker = [sys.executable, "-m", "dask", "worker", address, "--nthreads", 1, "--no-nanny", *quiet]
        workers = [running.enter_context(started(*worker, "--local-directory", tmp_path, "--name", n)) for n in "ab"]
        client = running.enter_context(Client(address))
        client.wait_for_workers(2, timeout=120)
        doomed = next(key for key, facts in client.scheduler_info()["workers"].items() if facts["name"] == "a")
        build = running.enter_context(
            started(*CORPUS, "-C", large.root, "build", "--scheduler", address, stderr=subprocess.PIPE)
        )
        wait_until(lambda: len(list(large.root.glob(".corpus/store/results/*/*"))) > 80 and client.processing()[doomed])
        workers[0].kill()
        assert build.wait(300) == 0, build.stderr.read()
    assert large.train == large.expected

"""Runs `corpus ui` for a test."""

import json
import subprocess
import time
import urllib.request
from contextlib import contextmanager

from tests.processes import free_port


@contextmanager
def serving(corpus, folder, **options):
    """The UI's address. Afterwards the server must end cleanly."""
    command = [*corpus, "-C", str(folder), "ui", "--port", str(free_port()), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()
            assert server.wait(60) == 0


def graphql(url, query):
    request = urllib.request.Request(f"{url}/graphql", json.dumps({"query": query}).encode())
    request.add_header("Content-Type", "application/json")
    with urllib.request.urlopen(request, timeout=60) as response:
        return json.load(response)["data"]


def finished_backfills(url, count):
    """Waits until there are that many, and returns how they ended."""
    for _ in range(600):
        found = graphql(url, "{partitionBackfillsOrError {... on PartitionBackfills {results {status}}}}")
        states = [backfill["status"] for backfill in found["partitionBackfillsOrError"]["results"]]
        if len(states) == count and "REQUESTED" not in states:
            return states
        time.sleep(0.5)
    raise TimeoutError(states)

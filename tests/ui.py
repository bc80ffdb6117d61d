"""Runs `corpus ui`, and a browser, for a test."""

import json
import shutil
import subprocess
import time
import urllib.request
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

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


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1500, "height": 900})
        page.set_default_timeout(60_000)
        yield page


def materialise_all(page, url):
    page.goto(f"{url}/asset-groups")
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_role("button", name="All", exact=True).click()
    page.get_by_role("button", name="Launch backfill").click()


def graphql(url, query, **variables):
    request = urllib.request.Request(f"{url}/graphql", json.dumps({"query": query, "variables": variables}).encode())
    request.add_header("Content-Type", "application/json")
    with urllib.request.urlopen(request, timeout=60) as response:
        return json.load(response)["data"]


def finished_backfills(url, count):
    """Waits until there are that many, and returns how they ended."""
    for _ in range(1200):
        found = graphql(url, "{partitionBackfillsOrError {... on PartitionBackfills {results {status}}}}")
        states = [backfill["status"] for backfill in found["partitionBackfillsOrError"]["results"]]
        if len(states) == count and "REQUESTED" not in states:
            return states
        time.sleep(0.25)
    raise TimeoutError(states)


def backfill(url, assets, partitions):
    """Launches one as the UI's dialog does."""
    query = "mutation($given: LaunchBackfillParams!) {launchPartitionBackfill(backfillParams: $given) {__typename}}"
    given = {"assetSelection": [{"path": [name]} for name in assets], "partitionNames": partitions}
    assert graphql(url, query, given=given)["launchPartitionBackfill"]["__typename"] == "LaunchBackfillSuccess"

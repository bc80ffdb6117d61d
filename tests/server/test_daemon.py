"""Backfills and sensors, under the real daemon of `corpus ui`."""

import time

import dagster as dg
import psutil
import pytest

from corpus_assets.engine.graph import STAGES
from corpus_assets.resources.instance import open_instance
from tests.processes import CORPUS, wait_until
from tests.prose import english
from tests.ui import backfill, finished_backfills, graphql, serving

pytestmark = pytest.mark.slow
EN, ZH = ([f"{source}|2026-03-0{day}" for day in (1, 2)] for source in ("en", "zh"))
ASSETS = [*STAGES, "plan", "training_runs", "proxy_search", "proxy_verdict"]


@pytest.fixture
def instance(shop):
    with open_instance(shop.stock().root) as opened:
        yield opened


def statuses(url, asset):
    """How many partitions the UI shows as made, failed and being made."""
    query = (
        "query($key: [String!]!) {assetNodeOrError(assetKey: {path: $key}) {... on AssetNode {partitionStats {%s}}}}"
    )
    found = graphql(url, query % "numMaterialized numFailed numMaterializing", key=[asset])
    return tuple(found["assetNodeOrError"]["partitionStats"].values())


def test_a_backfill_of_everything_is_one_run_whether_it_succeeds_or_fails(shop, instance):
    with serving(CORPUS, shop.root) as url:
        keys = instance.get_dynamic_partitions("deliveries")
        # The chosen partitions are built, though the others keep the whole corpus from being so.
        backfill(url, ASSETS, ZH)
        assert finished_backfills(url, 1) == ["COMPLETED_FAILED"]
        assert shop.json("plan")["stale"]["tokens"] == EN

        before = instance.get_runs_count()
        shop.deliver("en", [english("not yet listed")], "2026-03-09.jsonl")
        with shop.project.store.locked():
            backfill(url, ASSETS, keys)
            wait_until(lambda: statuses(url, "tokens") == (0, 0, 4))
        assert finished_backfills(url, 2)[0] == "COMPLETED_SUCCESS"
        assert instance.get_runs_count() == before + 1
        assert statuses(url, "tokens") == (5, 0, 0) and not shop.json("plan")["stale"]

        shop.write("data/en/2026-03-02.jsonl.gz", b"\x1f\x8b damaged")
        backfill(url, ASSETS, [*keys, "en|2026-03-09"])
        assert finished_backfills(url, 3)[0] == "COMPLETED_FAILED"
        assert instance.get_runs_count() == before + 2
        assert statuses(url, "tokens") == (4, 1, 0)


def test_a_run_can_be_stopped_and_none_outlives_the_ui(shop, instance):
    def started():
        return instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED]))

    with shop.project.store.locked(), serving(CORPUS, shop.root) as url:
        backfill(url, ASSETS, ZH)
        (run,) = wait_until(started)
        graphql(url, "mutation($run: String!) {terminateRun(runId: $run) {__typename}}", run=run.run_id)
        finished_backfills(url, 1)
        assert instance.get_run_by_id(run.run_id).status == dg.DagsterRunStatus.CANCELED
        backfill(url, ASSETS, ZH)
        wait_until(started)
        (server,) = [child for child in psutil.Process().children() if str(shop.root) in child.cmdline()]
        processes = server.children(recursive=True)

    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(ended, processes)), 30)
    assert not started()


def test_the_sensors_build_a_new_delivery_and_a_recipe_edit(shop, instance):
    def built_by():
        runs = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS]), ascending=True)
        return [run.tags["dagster/sensor_name"] for run in runs]

    def at_rest():
        time.sleep(1)
        query = (
            '{sensorsOrError(repositorySelector: {repositoryName: "__repository__", repositoryLocationName: "corpus"})'
        )
        found = graphql(url, query + "{... on Sensors {results {sensorState {ticks {skipReason}}}}}}")
        ticks = [tick for sensor in found["sensorsOrError"]["results"] for tick in sensor["sensorState"]["ticks"]]
        return ticks.count({"skipReason": "Everything is up to date."}) == 2

    shop.set("sensors", True)
    shop.build()
    with serving(CORPUS, shop.root) as url:
        wait_until(at_rest)
        shop.deliver("en", [english("late")], "2026-03-09.jsonl")
        assert wait_until(built_by) == ["deliveries"]
        assert "en|2026-03-09" in shop.snapshot.partitions
        shop.set("domains.zh.rules.too_short.min", 150)
        assert wait_until(lambda: built_by()[1:]) == ["recipe_edits"]
    assert "too_short.min: 20 → 150" in shop.snapshot.message
    assert instance.get_runs_count() == 2

"""Real Dagster runs, from the terminal and as the UI launches them."""

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from corpus_assets.definitions import definitions
from corpus_assets.engine.graph import PARTITIONED, STAGES
from corpus_assets.resources.instance import open_instance
from tests.prose import english

ZH = ["zh|2026-03-01", "zh|2026-03-02"]


@pytest.fixture
def instance(shop):
    with open_instance(shop.stock().root) as opened:
        yield opened


def latest(instance, asset, key=None):
    records = instance.fetch_materializations(dg.AssetRecordsFilter(dg.AssetKey(asset), key and [key]), limit=1)
    return {name: entry.value for name, entry in records.records[0].asset_materialization.metadata.items()}


def launch(shop, instance, assets, key=None):
    job = definitions(shop.root).resolve_job_def("build")
    selection = [dg.AssetKey(name) for name in assets]
    return job.execute_in_process(instance=instance, asset_selection=selection, partition_key=key)


def test_terminal_builds_are_dagster_runs_that_explain_themselves(shop, instance):
    shop.deliver("zh", ["[点我](http://example.org) 电话13800138000"], "2026-03-01-more.jsonl")
    first = shop.json("build")
    assert set(first["recomputed"]) == set(STAGES)
    assert shop.json("build") == first | {"recomputed": {}}
    shop.set("domains.zh.rules.too_short.min", 150)
    second = shop.json("build")
    assert second["recomputed"]["verdicts"] == ZH and "signals" not in second["recomputed"]
    assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.SUCCESS] * 2

    verdicts = latest(instance, "verdicts", ZH[0])
    assert verdicts["cause"] == "domains.zh.rules.too_short.min: 20 → 150"
    assert verdicts["documents in"] == 13 > verdicts["documents out"] == 13 - verdicts["fired.too_short"]
    assert verdicts["words in"] > verdicts["words out"]
    assert verdicts["settings"]["domains.zh.rules"]["too_short"]["min"] == 150
    assert r"\[点我\](http\://example.org) 电话\[PHONE\]" in verdicts["examples"]
    snapshot = latest(instance, "snapshot")
    assert (snapshot["snapshot"], snapshot["entered at"]) == (second["snapshot"], dg.AssetKey("verdicts"))
    check = dg.AssetCheckKey(dg.AssetKey("extracted"), "records_add_up")
    assert instance.get_latest_asset_check_evaluation_record(check).evaluation.passed

    # The version tags are not public API: Dagster must agree that nothing is out of date.
    graph = definitions(shop.root).resolve_asset_graph()
    resolver = CachingStaleStatusResolver(instance, graph, LoadingContextForTest(instance))
    for name in STAGES:
        for key in [*ZH, "en|2026-03-01"] if name in PARTITIONED else [None]:
            assert resolver.get_status(dg.AssetKey(name), key) == StaleStatus.FRESH, (name, key)


def test_plan_shows_what_is_out_of_date_and_the_release_waits_for_it(shop, instance):
    shop.json("build")
    shop.set("domains.zh.rules.too_short.min", 150)
    launch(shop, instance, ["plan"])
    plan = latest(instance, "plan")
    assert plan["stale partitions"] == 2 and "too_short.min: 20 → 150" in plan["out of date"]
    launch(shop, instance, PARTITIONED, ZH[0])
    assert latest(instance, "plan")["stale partitions"] == 1
    with pytest.raises(dg.Failure, match=r"out of date: zh\|2026-03-02\."):
        launch(shop, instance, ["release"])
    launch(shop, instance, PARTITIONED, ZH[1])
    launch(shop, instance, ["release"])
    assert len(shop.json("log")) == 2
    assert shop.train == shop.fresh().train


def test_a_build_can_be_narrowed(shop, instance):
    assert set(shop.json("build", "--asset", "extracted")["recomputed"]) == {"raw", "extracted"}
    narrowed = shop.json("build", "--source", "zh", "--since", "2026-03-02")
    assert narrowed["snapshot"] is None and narrowed["recomputed"]["tokens"] == ZH[1:]
    assert shop.json("build")["recomputed"]["tokens"] == ["en|2026-03-01", "en|2026-03-02", ZH[0]]
    shop.deliver("en", [english("late")], "2026-03-09.jsonl")
    assert shop.json("build", "--source", "en")["snapshot"] == shop.snapshot.id
    assert "`zh`" in shop.refusal("build", "--source", "zhh")


def test_a_run_over_a_range_reports_what_it_reuses_even_if_a_delivery_has_gone(shop, instance):
    shop.json("build")
    keys = instance.get_dynamic_partitions("deliveries")
    source, date = keys[-1].split("|")
    (shop.root / f"data/{source}/{date}.jsonl").unlink()
    tags = {"dagster/asset_partition_range_start": keys[1], "dagster/asset_partition_range_end": keys[-1]}
    result = definitions(shop.root).resolve_job_def("build").execute_in_process(instance=instance, tags=tags)
    made = [event.materialization for event in result.get_asset_materialization_events()]
    tokens = {one.partition: one.metadata["recomputed"].value for one in made if one.asset_key.path == ["tokens"]}
    assert tokens == dict.fromkeys(keys[1:-1], False)
    assert list(shop.snapshot.partitions) == keys[:-1]

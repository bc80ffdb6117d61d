import dagster as dg
import pytest

from corpus_assets.definitions import definitions
from tests.prose import english


class Watcher:
    def __init__(self, shop, name, instance):
        self.defs, self.instance, self.cursor = definitions(shop.root), instance, None
        self.sensor = self.defs.resolve_sensor_def(name)

    def tick(self):
        with dg.build_sensor_context(
            self.instance, self.cursor, definitions=self.defs, resources=self.defs.resources
        ) as context:
            result = self.sensor.evaluate_tick(context)
        self.cursor = result.cursor
        return result

    def launch(self, request):
        job = self.defs.resolve_job_def("build")
        return job.execute_in_process(request.run_config, self.instance, asset_selection=request.asset_selection)


@pytest.fixture
def watch(shop):
    shop.stock().build()
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        yield lambda name: Watcher(shop, name, instance)


def test_a_delivery_is_built_once_its_files_have_stopped_growing(shop, watch):
    watcher = watch("deliveries")
    for size in (1, 2):
        shop.deliver("en", [english(n) for n in range(size)], "2026-03-09.jsonl")
        assert "growing" in watcher.tick().skip_message
    (request,) = watcher.tick().run_requests
    assert "en|2026-03-09" in watcher.instance.get_dynamic_partitions("deliveries")
    assert not watcher.tick().run_requests
    watcher.launch(request)
    assert "en|2026-03-09" in shop.snapshot.partitions


def test_a_recipe_edit_launches_one_run_for_the_stale_work_and_a_broken_one_none(shop, watch):
    watcher = watch("recipe_edits")
    assert not watcher.tick().run_requests and not watcher.tick().run_requests
    shop.set("domains.zh.rules.to_short", {"min": 150})
    broken = watcher.tick()
    assert not broken.run_requests and "Did you mean `too_short`" in broken.skip_message
    shop.set("domains.zh.rules", {"too_short": {"min": 150}})
    (request,) = watcher.tick().run_requests
    stale = set(shop.json("plan")["stale"])
    assert request.run_config["ops"]["corpus"]["config"]["partitions"] == ["zh|2026-03-01", "zh|2026-03-02"]
    events = [event.materialization for event in watcher.launch(request).get_asset_materialization_events()]
    ran = [made for made in events if "recomputed" in made.metadata and made.metadata["recomputed"].value]
    assert {"verdicts", "snapshot"} <= {made.asset_key.to_user_string() for made in ran} <= stale
    assert {made.partition for made in ran} == {None, "zh|2026-03-01", "zh|2026-03-02"}
    assert shop.json("plan")["stale"] == {}
    assert not watcher.tick().run_requests


def test_sensors_start_stopped_unless_the_recipe_says_otherwise(shop):
    shop.stock()
    assert {sensor.default_status.name for sensor in definitions(shop.root).sensors} == {"STOPPED"}
    shop.set("sensors", True)
    assert {sensor.default_status.name for sensor in definitions(shop.root).sensors} == {"RUNNING"}

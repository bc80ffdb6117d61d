"""Our SQLite storage must hold what Dagster's own would."""

import sqlite3
from contextlib import closing

import dagster as dg
from dagster._core.storage.event_log.sqlite.consolidated_sqlite_event_log import ConsolidatedSqliteEventLogStorage

from corpus_assets.resources.event_log import EventLog
from corpus_assets.resources.instance import dagster_home, open_instance

DAYS = dg.StaticPartitionsDefinition(["a", "b"])


@dg.asset(partitions_def=DAYS)
def daily(context):
    context.log.warning("not an event of an asset")
    return dg.MaterializeResult(data_version=dg.DataVersion(context.partition_key))


@dg.asset(deps=[daily], check_specs=[dg.AssetCheckSpec("fine", asset="whole")])
def whole():
    yield dg.AssetObservation("daily")
    yield dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=True)])


def tables(folder):
    with closing(sqlite3.connect(folder / "event_log.db")) as database:
        names = "event_logs", "asset_keys", "asset_event_tags", "asset_check_executions"
        found = {name: database.execute(f"SELECT * FROM {name}") for name in names}
        return {
            name: [
                {c[0]: v for c, v in zip(rows.description, row, strict=True) if "create" not in c[0]} for row in rows
            ]
            for name, rows in found.items()
        }


def test_a_batch_leaves_the_rows_that_dagster_writes_one_by_one(tmp_path):
    with open_instance(tmp_path) as instance:
        runs = [dg.materialize([daily, whole], instance=instance, partition_key=key).run_id for key in "ab"]
        events = [event for run in runs for event in instance.all_logs(run)]
    theirs, ours = ConsolidatedSqliteEventLogStorage(str(tmp_path / "theirs")), EventLog(str(tmp_path / "ours"))
    for event in events:
        theirs.store_event(event)
    ours.store_event_batch(events)
    ours.dispose()

    expected, found = tables(tmp_path / "theirs"), tables(tmp_path / "ours")
    for written in (expected, found):
        written["asset_keys"] = {row["asset_key"]: row | {"id": 0} for row in written["asset_keys"]}
    assert found == expected and all(expected.values())


def test_a_history_that_was_left_half_made_is_finished(tmp_path):
    home = dagster_home(tmp_path)
    (home / "history").mkdir()
    for name in ("runs.db", "event_log.db"):
        (home / "history" / name).touch()
    for count in (1, 2):
        with open_instance(tmp_path) as instance:
            dg.materialize([daily], instance=instance, partition_key="a")
            assert instance.get_runs_count() == count and not instance.all_instigator_state()

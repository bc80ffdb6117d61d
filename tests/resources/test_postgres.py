"""The team set-up of docs/scale.md, with a real PostgreSQL."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
import sqlalchemy

from corpus_assets.engine.graph import PARTITIONED, STAGES
from tests.processes import CORPUS, free_port, listening, started, wait_until
from tests.test_docs import ROOT, blocks
from tests.ui import backfill, finished_backfills, serving

(SETTINGS,) = blocks(ROOT / "docs/scale.md", "yaml title=dagster.yaml")


@pytest.fixture
def database(monkeypatch):
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user or os.geteuid())
        create = ["initdb", "-D", folder, "-U", "team", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)
        with started(
            "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", "", user=user, cwd=folder
        ) as server:
            wait_until(lambda: listening(port) and "ready" in Path(folder, "postmaster.pid").read_text().split())
            monkeypatch.setenv("DAGSTER_PG_URL", url := f"postgresql+psycopg2://team@127.0.0.1:{port}/postgres")
            with sqlalchemy.create_engine(
                url, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool
            ).connect() as connection:
                yield lambda query: connection.exec_driver_sql(query).all()
            server.send_signal(signal.SIGINT)
            server.wait(60)


@pytest.mark.slow
def test_the_terminal_and_the_ui_share_a_history_in_postgresql(shop, database, tmp_path):
    shop.stock().set("store", str(tmp_path / "shared"))
    shop.json("build")
    shop.write(".corpus/dagster/dagster.yaml", SETTINGS)
    shop.set("domains.zh.rules.too_short.min", 150)
    assert shop.json("build")["recomputed"]["verdicts"] == ["zh|2026-03-01", "zh|2026-03-02"]

    assert database("SELECT status FROM runs") == [("SUCCESS",)]
    made = "FROM event_logs WHERE dagster_event_type = 'ASSET_MATERIALIZATION'"
    counts = dict(database(f"SELECT asset_key, count(*) {made} GROUP BY 1"))
    assert counts == {f'["{name}"]': 4 if name in PARTITIONED else 1 for name in [*STAGES, "plan"]}
    assert database("SELECT count(last_materialization) FROM asset_keys") == [(len(counts),)]
    assert (
        database("SELECT count(*) FROM asset_event_tags WHERE key = 'dagster/data_version'")[0][0]
        == sum(counts.values()) - 1
    )

    shop.set("domains.zh.rules.too_short.min", 100)
    with serving(CORPUS, shop.root) as url:
        backfill(url, STAGES, list(shop.snapshot.partitions))
        assert finished_backfills(url, 1) == ["COMPLETED_SUCCESS"]
    assert database("SELECT status FROM runs") == [("SUCCESS",)] * 2
    assert len(shop.json("log")) == 3


def test_a_history_that_cannot_be_opened_is_explained(shop, monkeypatch):
    shop.stock().write(".corpus/dagster/dagster.yaml", SETTINGS)
    monkeypatch.setenv("DAGSTER_PG_URL", f"postgresql://team:hunter2@127.0.0.1:{free_port()}/corpus")
    message = shop.refusal("build")
    assert "dagster.yaml" in message and "postgresql+psycopg2://" in message and "hunter2" not in message

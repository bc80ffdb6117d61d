import json

import dagster as dg
import duckdb
import pytest

from corpus_assets.assets.training import training_runs
from corpus_assets.resources.project import ProjectResource
from corpus_assets.sensors.training import log_sensor
from corpus_assets.store.snapshots import Snapshots

TRENDS = "SELECT run, domain, trend FROM loss_trends ORDER BY ALL"


def log(steps, spike=None):
    lines = [
        f"step {n} | loss overall: {3 - n / 200:.3f} | en: {3 - n / 50 + 2 * (n == spike):.3f} | zh: 1.900\n"
        for n in steps
    ]
    return "".join(lines)


@pytest.fixture
def built(shop):
    shop.stock(4).build()
    shop.write("first.log", log(range(1, 31), spike=12))
    return shop


def add(shop, *more, file="first.log"):
    return shop.json("runs", "add", file, "--snapshot", "latest", *more)


def test_a_run_shows_in_the_catalog_at_once_and_changes_no_build(built):
    assert built.sql(TRENDS) == []
    before, recipe = built.snapshot.id, (built.root / "corpus.yaml").read_bytes()
    run = add(built, "--commit", "abc123")
    wanted = [("first", "en", "falling"), ("first", "zh", "stuck")]
    with duckdb.connect(built.root / "catalog.duckdb", read_only=True) as db:
        assert db.sql(TRENDS).fetchall() == built.sql(TRENDS) == wanted
    assert (run["snapshot"], run["commit"]) == (before, "abc123")
    assert "Raise `mixture.weights.zh`" in run["proposal"]
    assert (built.build(), built.snapshot.id, (built.root / "corpus.yaml").read_bytes()) == ({}, before, recipe)
    built.json("runs", "remove", "first")
    with duckdb.connect(built.root / "catalog.duckdb", read_only=True) as db:
        assert db.sql(TRENDS).fetchall() == built.json("runs") == []


def test_an_unknown_snapshot_and_a_name_in_use_are_refused(built):
    assert "no snapshot `nope`" in built.refusal("runs", "add", "first.log", "--snapshot", "nope")
    assert "no log" in built.refusal("runs", "add", "absent.log", "--snapshot", "latest")
    assert built.json("runs", "list") == []
    add(built)
    built.write("other/first.log", log(range(5)))
    assert "--replace" in built.refusal("runs", "add", "other/first.log", "--snapshot", "latest")
    assert add(built, "--name", "../<b>'二", file="other/first.log")["steps"] == 4
    assert [run["steps"] for run in built.json("runs")] == [30, 4]
    page = (built.root / built.json("report")["report"]).read_text()
    assert "../&lt;b&gt;" in page and "../<b>" not in page


def test_a_spike_leads_to_the_documents_of_its_step(built):
    (spike,) = add(built, "--batch-size", 4)["events"]
    assert (spike["domain"], spike["kind"], spike["first_sample"], spike["last_sample"]) == ("en", "spike", 44, 47)
    there = built.json("why", "--step", 11, "--batch-size", 4)["documents"]
    assert set(spike["documents"]) == {row["doc_id"] for row in there if row["domain"] == "en"} != set()
    assert spike["documents"][0][:12] in built.run("runs", "show").stdout
    page = (built.root / built.json("report")["report"]).read_text()
    assert "Training run first" in page and "corpus why --sample 44" in page


def test_scores_compare_only_on_equal_terms_and_a_fall_points_at_the_diff(built):
    old = add(built)["snapshot"]
    built.write("scores.csv", "Skill,Score\nmaths,40%\nreading,0.5\nlaw,0.5\n")
    built.json("runs", "score", "first", "scores.csv", "--prompts", "v1")
    built.set("mixture.seed", 7)
    built.build()
    new = add(built, "--name", "second")["snapshot"]
    built.json("runs", "score", "second", "law=0.1", "--prompts", "v2")
    run = built.json("runs", "score", "second", "maths=0.37", "reading=0.475", "--prompts", "v1")
    assert {row["skill"]: (row["compared_with"], row["fell"]) for row in run["scores"]} == {
        "law": (None, False),
        "maths": ("first", True),
        "reading": ("first", False),
    }
    assert f"corpus diff {old} {new}" in run["check"]["message"]
    result = dg.materialize([training_runs], resources={"project": ProjectResource(folder=str(built.root))})
    assert [check.passed for check in result.get_asset_check_evaluations()] == [False]
    assert "not a number" in built.refusal("runs", "score", "second", "maths=high")
    built.json("gc", "--keep", 1)
    assert Snapshots(built.project.store).refs().retired == {}
    assert len(built.sql(TRENDS)) == 4


@pytest.fixture
def context(built):
    with dg.build_sensor_context(resources={"project": ProjectResource(folder=str(built.root))}) as context:
        yield context


def test_the_sensor_reads_a_log_that_grew_and_not_one_that_was_overwritten(built, context):
    resources = {"project": ProjectResource(folder=str(built.root))}
    training_logs = log_sensor(dg.DefaultSensorStatus.RUNNING)
    assert isinstance(training_logs(context), dg.SkipReason)
    add(built)
    training_logs(context)
    built.write("first.log", log(range(1, 41), spike=12))
    assert isinstance(training_logs(context), dg.RunRequest)
    (made,) = dg.materialize([training_runs], resources=resources).asset_materializations_for_node("training_runs")
    assert "data:image/svg+xml" in made.metadata["run first"].value
    assert isinstance(training_logs(context), dg.SkipReason)
    built.write("first.log", log(range(100, 200)))
    assert isinstance(training_logs(context), dg.SkipReason)
    assert built.json("runs", "show")["steps"] == 40


def test_a_run_from_a_newer_version_is_refused(built):
    add(built)
    (path,) = (built.project.store.root / "runs/records").iterdir()
    path.write_text(json.dumps({"format": 99}))
    assert "Upgrade" in built.refusal("runs")

import json
import shutil
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from corpus_assets.cli import COMMANDS
from tests.workshop import Workshop

# Runs a command with the network cut off, and then lists what it imported.
OFFLINE = """
import sys
def refuse(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and not isinstance(arguments[1], str)):
        import os; print("network:", arguments, file=sys.stderr); os._exit(9)
sys.addaudithook(refuse)
from corpus_assets.cli import corpus
corpus(sys.argv[1:], standalone_mode=False)
print(*{name.partition(".")[0] for name in sys.modules}, file=sys.stderr)
"""


def offline(*arguments):
    done = subprocess.run([sys.executable, "-c", OFFLINE, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, set(done.stderr.splitlines()[-1].split()), done.stderr


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("demo"))
    shop.root /= "演示"
    output, _, shop.said = offline("demo", shop.root, "--json")
    shop.built = json.loads(output)
    return shop


def test_the_demo_builds_offline_and_catches_what_was_planted(demo):
    assert "BPE will be trained" in demo.said
    assert demo.built["release"] == str(demo.release().folder)
    dropped = {name: reason for name, reason in demo.fates().items() if reason}
    assert len(dropped) == 9 and {"stub", "advert", "1005", "1006", "menu", "debris"} < set(dropped)
    assert {"exact_duplicate", "near_duplicate", "too_short", "wrong_language"} < set(dropped.values())
    text = " ".join(row["text"] for row in demo.json("sql", "SELECT text FROM documents WHERE kept"))
    assert all(mask in text for mask in ("[PHONE]", "[EMAIL]", "[ID_CARD]", "[BANK_CARD]"))
    assert "点击展开" not in text and "13800138000" not in text
    assert [row["line"] for row in demo.json("sql", "FROM rejects")] == [5]


def test_the_demo_has_labels_that_reach_its_release(demo):
    assert not [warning for warning in demo.built["warnings"] if "theme" in warning]
    (label,) = demo.json("why", "bees")["labels"]
    assert (label["task"], label["label"], label["votes"], label["fate"]) == ("theme", "nature", 3, "released")
    assert "nature" in demo.run("why", "bees").stdout


def test_commands_that_only_look_load_no_dagster(demo):
    heavy = {"dagster", "numba", "presidio_analyzer", "polars"}
    assert not offline("--help")[1] & {*heavy, "duckdb", "pydantic", "numpy"}
    for command in (["plan"], ["build"], ["log"], ["sql", "SELECT 1"], ["why", "tea"], ["diff", "latest", "latest"]):
        assert not offline("-C", demo.root, *command)[1] & heavy, command
    for command in (["log"], ["sql", "SELECT count(*) FROM documents"], ["why", "tea"]):
        assert not offline("-C", demo.root, *command)[1] & {"pydantic", "pyarrow"}, command
    script = (
        "import sys, corpus_assets; corpus_assets.open_release(sys.argv[1])[0]; assert 'dagster' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, demo.built["release"]], check=True)


def test_sql_gives_row_objects_and_words_its_errors(demo):
    (row,) = demo.json(
        "sql", "SELECT source_id, meta->>'board' AS board, 0.5 AS x FROM documents WHERE source_id = '1003'"
    )
    assert row == {"source_id": "1003", "board": "厨房", "x": 0.5}
    assert "documents" in demo.refusal("sql", "FROM documnts")
    assert "[bold]x" in demo.run("sql", "SELECT '[bold]x' || chr(27)").stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(shop, command):
    assert "--json" in shop.run(command, "--help").stdout


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("sources.en.path", "data/nowhere", "data/nowhere"),
        ("sources.en.license", None, "license: missing"),
        ("sources.en.license", "unknown", "`en`"),
        ("sources.en.expires", "2020-01-01", "2020-01-01"),
        ("separator", "<nope>", "<nope>"),
        ("mixture.seeed", 1, "`seed`"),
    ],
)
def test_a_mistake_gives_one_message_before_any_work(shop, key, value, message):
    shop.stock(2).set(key, value)
    refusal = shop.refusal("build")
    assert message in refusal and refusal.count("Error:") == 1 and "Traceback" not in refusal
    assert not list(shop.root.glob(".corpus/store/results/*"))


def test_too_little_disk_is_refused_before_any_work(shop, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert "Too little disk" in shop.stock().refusal("build")
    assert not (shop.root / ".corpus/store/objects").exists()


def test_an_unreachable_hub_is_refused_before_any_work(shop, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        shop.stock(2).set("tokenizer", "nobody/nothing")
        done = subprocess.run(
            [sys.executable, "-m", "corpus_assets", "-C", shop.root, "build"], capture_output=True, text=True
        )
    assert done.returncode == 1 and "`nobody/nothing` could not be fetched" in done.stderr
    assert "Traceback" not in done.stderr and not list(shop.root.glob(".corpus/store/results/*"))

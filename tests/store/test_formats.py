"""What a released version stored must open whole in every later one. Never rebuild a fixture to make this pass."""

import json
import re
import tarfile
from pathlib import Path

import pytest

from tests.workshop import Workshop


@pytest.fixture
def stored(tmp_path):
    """The demo with two snapshots, the first tagged `first`, and without its packed releases."""
    shop = Workshop(tmp_path / "project")
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(shop.root, filter="data")
    return shop


def test_a_project_of_format_1_opens_whole(stored):
    log = stored.json("log")
    assert [entry["tags"] for entry in log] == [[], ["first"]]
    assert stored.json("verify")["damaged"] == []
    assert stored.json("sql", "SELECT count(*) AS n, sum(kept) AS kept FROM documents") == [{"n": 34, "kept": 22}]
    assert stored.json("diff")["documents"]["removed"] == 3
    assert stored.json("blame", "--metric", "tokens:chinese")["asset"] == "verdicts"
    assert stored.json("why", "1003")["drop_reason"] == "too_short"
    assert Path(stored.json("report")["report"]).is_file()
    for entry in log:  # `restore` checks every file against the hash that was recorded then
        stored.json("restore", entry["snapshot"], "--to", entry["snapshot"])
        assert stored.json("sample", 0, "--release", entry["snapshot"])["text"]
    pinned = json.loads((stored.root / "corpus.lock").read_bytes())["pins"]["tokenizer"]
    stored.build()
    assert json.loads((stored.root / "corpus.lock").read_bytes())["pins"]["tokenizer"] == pinned


@pytest.mark.parametrize(("file", "content"), [(".corpus/store/format", "2"), ("corpus.lock", '{"format": 2}')])
def test_a_newer_format_is_refused(stored, file, content):
    stored.write(file, content)
    assert "newer corpus-assets" in stored.refusal("plan")


def test_an_upgrade_shows_as_one_and_hides_no_edit_made_beside_it(stored):
    recipe = (stored.root / "corpus.yaml").read_text()
    stored.build()
    upgrade = stored.json("diff")
    assert upgrade["recipe"] == [] and upgrade["documents"]["removed"] == 0
    assert "_upgrade_" in upgrade["after"] and all(cause.startswith("code: ") for cause in upgrade["causes"])
    stored.write("corpus.yaml", re.sub(r"(too_short: \{min: )\d+", r"\g<1>1", recipe))
    stored.build()
    assert "too_short.min" in stored.json("diff", "latest~2", "latest")["causes"][0]

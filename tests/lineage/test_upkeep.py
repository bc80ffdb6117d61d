import hashlib
import json
import shutil

import duckdb

from tests.prose import english


def test_restore_gives_every_old_release_after_the_sources_have_gone(story):
    shutil.rmtree(story.root / "data")
    story.json("gc", "--yes")
    assert len(list((story.project.store.root / "releases").iterdir())) == 1
    for place, name in enumerate(story.ids):
        folder = story.root / f"old{place}"
        story.json("restore", name, "--to", folder)
        assert (folder / "train.bin").read_bytes() == story.trains[place]
        files = json.loads((folder / "manifest.json").read_text())["files"]
        assert files["train.bin"]["md5"] == hashlib.md5(story.trains[place]).hexdigest()
        assert story.json("verify", folder)["damaged"] == []


def test_restore_overwrites_nothing(story):
    assert "not empty" in story.refusal("restore", "latest", "--to", story.root / "data")


def test_gc_shows_first_and_spares_tagged_snapshots(story):
    story.json("tag", "good", story.ids[1])
    shown = story.json("gc", "--keep", 2)
    assert (shown["deleted"], shown["retire"]) == (False, [story.ids[2], story.ids[0]])
    story.json("restore", story.ids[0], "--to", "still")
    assert story.json("gc", "--keep", 2, "--yes")["bytes"] == shown["bytes"] > 0
    assert "retired by `corpus gc`" in story.refusal("restore", story.ids[0], "--to", "gone")
    assert len(story.json("log")) == 5
    assert story.json("diff", story.ids[1], story.ids[2])["recipe"]
    assert story.json("blame", "--metric", "tokens:zh")["asset"] == "verdicts"
    assert story.json("verify")["damaged"] == []
    assert story.build() == {}
    assert len(list((story.project.store.root / "releases").iterdir())) == 2


def test_verify_finds_a_damaged_file_and_the_next_build_mends_it(story):
    store = story.project.store
    partition = json.loads(store.read(story.snapshot.partitions["en|2026-03-01"]))
    path = store.path(partition["shards"][0]["outputs"]["tokens"]["files"]["bulk"])
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    assert path.name in story.refusal("verify")
    story.json("verify", "--repair")
    assert story.build() == {"tokens": ["en|2026-03-01"]}
    assert story.json("verify")["damaged"] == []


def test_a_notebook_holding_the_catalog_open_blocks_no_build(story):
    story.build()
    with duckdb.connect(str(story.root / "catalog.duckdb")) as notebook:
        notebook.execute("CREATE TABLE mine AS SELECT 1")
        before = notebook.sql("SELECT count(*) FROM documents").fetchall()[0][0]
        story.deliver("en", [english("late")], "late.jsonl")
        story.build()
        assert notebook.sql("SELECT count(*) FROM documents").fetchall() == [(before,)]
    with duckdb.connect(str(story.root / "catalog.duckdb"), read_only=True) as again:
        assert again.sql("SELECT count(*) FROM documents").fetchall() == [(before + 1,)]


def test_a_trained_tokenizer_stays_pinned_until_a_refit(shop):
    shop.set("tokenizer", None)
    shop.deliver("en", [english(0)])
    shop.build()
    shop.stock()
    assert "tokenizer" not in shop.build()
    assert any("corpus refit tokenizer" in note for note in shop.json("plan")["notes"])
    shop.json("refit", "tokenizer")
    assert "tokenizer" in shop.build()
    assert shop.snapshot.message.startswith("refit: tokenizer")
    assert shop.train == shop.fresh().train

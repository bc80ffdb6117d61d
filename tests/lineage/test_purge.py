import click
import dagster as dg
import pyarrow.parquet as pq
import pytest

from corpus_assets import api
from corpus_assets.cli import takedown
from corpus_assets.resources.instance import dagster_home, open_instance
from tests.prose import english

# Its words are in no other document, so that even a topic's terms are found.
PHRASE = "The quokkas smuggled marzipan"
LISTED = [{"id": f"gone{n}", "text": f"{PHRASE} past the old harbour wall.\n{english(('gone', n))}"} for n in range(12)]
OTHERS = [{"id": f"other{n}", "text": english(n)} for n in range(24)]


def holders(shop):
    """Every file of the project with a word of the phrase in its bytes, or in its rows if it is a table."""
    found = set()
    for path in shop.root.rglob("*"):
        content = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
        if content.startswith(b"PAR1"):
            content += str(pq.read_table(path).to_pylist()).encode()
        if any(word.encode() in content for word in PHRASE.split()[1:]):
            found.add("/".join(path.relative_to(shop.root).parts[:3]))
    return found


def build(shop):
    return api.build(shop.root, workers=1)


def test_a_purge_leaves_no_word_in_anything_that_we_wrote(shop):
    shop.deliver("web", LISTED, "2026-03-01.jsonl")
    shop.deliver("web", OTHERS, "2026-03-02.jsonl")
    build(shop)
    shop.json("report")
    shop.json("tag", "v1")
    assert holders(shop) > {f".corpus/{name}" for name in ("dagster/history", "store/snapshots", "store/reports")}
    assert any(name.startswith("pinned/") for name in holders(shop))

    shop.write("takedowns.txt", "".join(f"{record['id']}\n" for record in LISTED))
    assert "takedowns.txt: " in shop.refusal("restore", "v1", "--to", "old")
    (shop.root / "data/web/2026-03-01.jsonl").unlink()
    build(shop)
    assert "`corpus refit templates --only web`" in shop.refusal("takedown", "--purge")
    shop.json("refit", "templates", "--only", "web")
    build(shop)
    # A UI that is running keeps the write-ahead log open.
    with open_instance(shop.root) as instance:
        foreign = dg.materialize([dg.asset(name="theirs")(lambda: None)], instance=instance).run_id
        purged = shop.json("takedown", "--purge")
        assert holders(shop) == set()
        assert len(purged["purged"]) == 2 and "exports" in purged["out_of_reach"][0]
        assert instance.get_run_ids() == [foreign]

        latest = shop.snapshot.id
        assert build(shop).snapshot == latest and holders(shop) == set()
        assert instance.get_latest_materialization_event(dg.AssetKey("selection"))
    assert len(shop.json("log")) == 3 and shop.json("diff")["documents"] is None
    assert shop.json("blame", "--metric", "documents")["after"] == len(OTHERS)
    assert shop.json("report") and shop.json("why", "other1")["kept"] and not shop.json("verify")["damaged"]


def test_a_template_line_that_other_documents_have_stays(shop):
    footer = "\nWrite to the editor at desk@example.org with news from your own street."
    shop.deliver("web", [english(n) + footer for n in range(36)])
    shop.deliver("web", [{"id": "gone", "text": english("gone") + footer}], "late.jsonl")
    shop.write("takedowns.txt", "gone\n")
    shop.build()
    (shop.root / "data/web/late.jsonl").unlink()
    shop.build()
    assert shop.sql("SELECT count(*) FROM templates") == [(1,)]
    assert len(shop.json("takedown", "--purge")["purged"]) == 1


@pytest.mark.parametrize(("options", "purged"), [((), False), (("--yes",), True)])
def test_a_terminal_is_asked_first(story, monkeypatch, options, purged):
    def decline(*_, **__):
        raise click.Abort

    story.json("tag", "v1")
    story.write("takedowns.txt", "en/2026-03-16/0\n")
    (story.root / "data/en/2026-03-16.jsonl").unlink()
    story.build()
    monkeypatch.setattr(takedown, "sys", type("sys", (), {"stdin": type("tty", (), {"isatty": lambda: True})}))
    monkeypatch.setattr(click, "confirm", decline)
    shown = story.run("takedown", "--purge", *options).stdout
    assert f"retire {story.ids[-1]}" in shown and "v1" in shown
    assert any(entry["retired"] for entry in story.json("log")) == purged


def test_a_history_that_cannot_be_reached_is_an_error(story):
    story.write("takedowns.txt", "unknown\n")
    story.build()
    (dagster_home(story.root) / "dagster.yaml").write_text("storage: 7\n")
    assert "may still quote" in story.refusal("takedown", "--purge")


def test_naming_a_document_says_how_to_list_it(story):
    assert "takedowns.txt" in story.refusal("takedown", "en/2026-03-16/0")

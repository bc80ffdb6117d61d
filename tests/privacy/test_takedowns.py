import hashlib
import json

import pyarrow.parquet as pq
import pytest

from tests.prose import chinese, english
from tests.workshop import byte_tokenizer

SECRET = "The lighthouse keeper hid a zebra in the cellar. " + english("secret", 30)
OTHERS = [{"id": f"other{n}", "text": english(n)} for n in range(3)]
LISTED = {"id": "007", "url": "https://www.example.org/a/b/", "text": SECRET}
COPIES = [{"id": "copy", "text": SECRET}, {"id": "near", "text": SECRET + " Reprinted by leave."}]


def taken_down(shop):
    return {name for name, reason in shop.fates().items() if reason == "taken_down"}


@pytest.mark.parametrize(
    "takedowns",
    [
        {"ids": "web:007"},
        {"urls": ["http://example.org/a/b?utm_source=x#top"]},
        {"hashes": [hashlib.sha256(SECRET.encode()).hexdigest().upper()]},
        {"file": "gone.csv"},
    ],
)
def test_a_listed_document_leaves_with_its_duplicates(shop, takedowns):
    shop.write("gone.csv", "URL,why\r\nhttps://example.org/a/b,asked\r\n".encode("utf-8-sig"))
    shop.deliver("web", [LISTED, *COPIES, *OTHERS])
    shop.set("takedowns", takedowns)
    shop.build()
    assert taken_down(shop) == {"007", "copy", "near"}
    assert shop.snapshot.checks["takedowns.takedowns_match"].passed


def test_copies_stay_out_of_later_deliveries_after_the_original_has_gone(shop):
    shop.deliver("web", [LISTED, *OTHERS], "2026-03-01.jsonl")
    shop.write("takedowns.txt", "# asked by its author\n007\n".encode("utf-16"))
    shop.build()
    shop.deliver("web", OTHERS, "2026-03-01.jsonl")
    shop.deliver("web", COPIES, "2026-04-01.jsonl")
    shop.write("takedowns.txt", "007\nmistyped\n")
    assert "mistyped" not in str(shop.build())
    assert taken_down(shop) == taken_down(shop.fresh()) == {"copy", "near"}
    assert not shop.snapshot.checks["takedowns.takedowns_match"].passed


def test_a_document_listed_by_its_hash_stays_out_when_it_comes_to_be_read_differently(shop):
    shop.deliver("web", [LISTED | {"summary": english("short")}, *(row | {"summary": row["text"]} for row in OTHERS)])
    shop.set("takedowns.hashes", [hashlib.sha256(SECRET.encode()).hexdigest()])
    shop.build()
    shop.set("sources.web.fields.text", "summary")
    shop.build()
    assert taken_down(shop) == {"007"}


def test_a_new_entry_in_a_new_clone_keeps_the_prints_of_documents_that_have_gone(shop):
    shop.deliver("web", [LISTED, *OTHERS])
    shop.set("takedowns.ids", ["007"])
    shop.build()
    shop.deliver("web", [*COPIES, *OTHERS])
    shop.set("takedowns.ids", ["007", "other0"])
    assert taken_down(shop.fresh()) == {"copy", "near", "other0"}


def test_conversations_that_share_a_system_prompt_are_not_copies(shop):
    def talk(n):
        turns = (("system", english("prompt", 60)), ("user", f"Question {n}?"), ("assistant", chinese(n, 1)))
        return {"id": f"c{n}", "messages": [{"role": role, "content": text} for role, text in turns]}

    shop.deliver("chat", [talk(1), talk(2), talk(1) | {"id": "again"}])
    shop.set("domains.chat", {"profile": "none", "dedup": {"near": False}})
    shop.set("takedowns.ids", ["c1"])
    shop.build()
    assert taken_down(shop) == {"c1", "again"}


def traces(shop):
    """The stored files that hold the text, as bytes, in a table, or as tokens."""
    words = "hid a zebra in the cellar"
    tokens = b"".join(token.to_bytes(2, "little") for token in byte_tokenizer().encode(words).ids)
    found = []
    for path in shop.project.store.root.rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        if content.startswith(b"PAR1"):
            content = str(pq.read_table(path).to_pylist()).encode()
        found += [path] if words.encode() in content or tokens in content else []
    return found


def test_a_purge_erases_every_trace_and_old_snapshots_say_why(shop, tmp_path):
    shop.deliver("web", OTHERS)
    shop.build()
    clean = shop.snapshot.id
    shop.deliver("web", [LISTED, COPIES[1]], "2026-03-01.jsonl")
    shop.build()
    holder = shop.snapshot.id
    shop.run("tag", "v1")
    shop.set("takedowns.ids", ["007"])
    found = shop.json("takedown")
    assert list(found["snapshots"]) == [holder] and len(found["snapshots"][holder]["documents"]) == 2
    assert [(row["source_file"], row["line"]) for row in found["in_sources"]] == [
        ("2026-03-01.jsonl", n) for n in (1, 2)
    ]
    assert "taken down" in shop.refusal("restore", holder, "--to", tmp_path / "a")
    assert "corpus build" in shop.refusal("takedown", "--purge")

    assert not {"masked", "tokens"} & set(shop.build())
    assert "not complete" in shop.refusal("takedown", "--purge")
    assert "purged by `corpus takedown`" in shop.refusal("restore", holder, "--to", tmp_path / "a")
    assert traces(shop)

    (shop.root / "data/web/2026-03-01.jsonl").unlink()
    shop.build()
    assert len(json.loads(shop.run("takedown", "--purge", "--json").stdout)["purged"]) == 1
    assert traces(shop) == []
    assert shop.run("restore", clean, "--to", tmp_path / "b").exit_code == 0
    assert shop.run("verify").exit_code == 0
    shop.deliver("web", COPIES[:1], "2026-05-01.jsonl")
    shop.build()
    assert taken_down(shop) == {"copy"}

import re

import pytest

from tests.prose import chinese, english

KEY = "domains.zh.rules.too_short.min"
SHORT = "zh/2026-03-01/0"


@pytest.mark.parametrize("metric", ["tokens:zh", "kept_tokens.zh", "zh kept", "too_short:zh", "dropped"])
def test_one_blame_names_the_snapshot_the_asset_and_the_key(story, metric):
    found = story.json("blame", "--metric", metric)
    assert (found["snapshot"], found["asset"], found["cause"]) == (story.ids[2], "verdicts", f"{KEY}: 20 → 280")
    assert found["partitions"] == ["zh|2026-03-01", "zh|2026-03-02", "zh|2026-03-09"]
    assert KEY in story.run("blame", "--metric", metric).stdout


def test_diff_shows_the_lost_documents(story):
    found = story.json("diff", story.ids[1], story.ids[2])
    lost = story.sql("SELECT count(*) FROM documents WHERE drop_reason = 'too_short'")[0][0]
    assert lost > 18
    assert found["recipe"] == [
        {"key": KEY, "before": 20, "after": 280},
        {"key": "mixture.seed", "before": 42, "after": 7},
    ]
    assert found["first_asset"] == "verdicts"
    assert [found["documents"][change] for change in ("added", "removed", "changed")] == [0, lost, 0]
    assert [(group["source"], group["reason"]) for group in found["documents"]["groups"]] == [("zh", "too_short")]
    assert found["documents"]["examples"][0]["excerpt"][:20] in story.run("diff", "latest~3", "latest~2").stdout
    assert {shift["domain"] for shift in found["mixture"]} == {"zh", "en"}


def test_snapshots_are_named_for_their_kind_of_change(story):
    log = story.json("log")
    assert [entry["snapshot"] for entry in log] == story.ids[::-1]
    kinds = [re.fullmatch(r"corpus_\d{8}_(.+)_[0-9a-f]{8}", name)[1] for name in story.ids]
    assert kinds == ["initial", "data", "rules-mix", "data", "mix"]
    assert KEY in log[2]["message"]


def test_blame_follows_a_document_to_a_rule_or_a_delivery(story):
    found = story.json("blame", "--doc", SHORT)
    assert (found["snapshot"], found["asset"], found["after"]) == (story.ids[2], "verdicts", "too_short")
    assert found["cause"].startswith(KEY)
    found = story.json("blame", "--doc", "en/2026-03-16/0")
    assert (found["snapshot"], found["asset"]) == (story.ids[3], "raw")
    assert "en|2026-03-16" in found["cause"]
    assert story.json("blame", "--metric", "tokens:en")["snapshot"] == story.ids[3]
    assert "mixture.weights" in story.json("blame", "--metric", "share:en", "--since", story.ids[3])["cause"]


def test_blame_finds_the_delivery_that_made_a_document_a_duplicate(shop):
    shop.deliver("new", [english(1), english(2)], "2026-03-02.jsonl")
    shop.deliver("other", [english(3)])
    shop.build()
    shop.deliver("aside", [english(4)])
    shop.deliver("old", [english(1)], "2026-03-01.jsonl")
    shop.set("sources.old.priority", 1)
    shop.build()
    found = shop.json("blame", "--doc", "new/2026-03-02/0")
    assert found["asset"] == "duplicates"
    assert found["cause"].startswith("delivery old|2026-03-01")


def test_an_edit_of_the_text_is_a_change_that_diff_and_blame_see(shop):
    shop.deliver("en", [english(1) + " Write to desk@example.org today.", english(2)])
    shop.build()
    shop.set("domains.en.pii.allow", ["desk@example.org"])
    shop.build()
    assert shop.json("diff")["documents"]["changed"] == 1
    found = shop.json("blame", "--doc", "en/part/0")
    assert (found["asset"], found["cause"].split(":")[0]) == ("masked", "domains.en.pii.allow")


def test_a_new_version_of_a_stage_is_named_as_the_cause(shop, monkeypatch):
    from corpus_assets.engine.graph import STAGES

    shop.stock(2).build()
    monkeypatch.setitem(STAGES["signals"].__dict__, "version", STAGES["signals"].version + 1)
    causes = shop.json("plan")["causes"]
    assert causes[0]["asset"] == "signals"
    assert causes[0]["cause"].startswith("code: stage signals version")


def test_why_tells_the_whole_story(story):
    found = story.json("why", SHORT)
    assert (found["source_file"], found["line"], found["dropped_by"]) == ("2026-03-01.jsonl", 1, "verdicts")
    short = next(signal for signal in found["signals"] if signal["rule"] == "too_short")
    assert short["fired"] and short["value"] < short["min"] == 280
    assert list(found["snapshots"].values()) == ["too_short"] * 3 + ["kept"] * 2
    assert story.json("why", found["doc_id"][:8], "--snapshot", story.ids[0])["drawn"] == {"main": 1}
    assert "too_short" in story.run("why", SHORT).stdout


def test_why_shows_a_duplicate_beside_the_kept_document_masked(shop):
    text = chinese(1, 30)
    shop.deliver("zh", [text, text + "电话13800138000请记下。"])
    shop.build()
    name = next(name for name, reason in shop.fates().items() if reason)
    cluster = shop.json("why", name)["cluster"]
    assert cluster["size"] == 2 and cluster["similarity"] > 0.8
    assert "电话[PHONE]请记下。" in cluster["passages"][1].values()
    assert "13800138000" not in shop.run("why", name).stdout


def test_a_training_step_leads_to_the_text_in_its_samples(story):
    from tests.workshop import byte_tokenizer

    release, texts = story.release(), dict(story.sql("SELECT doc_id, text FROM documents"))
    found = story.json("why", "--step", 5, "--batch-size", 8)["documents"]
    assert {row["sample"] for row in found} == set(range(40, 48))
    for row in found:
        ids = release[row["sample"]][row["offset"] : row["offset"] + row["tokens"]].tolist()
        assert bytes(ids) in bytes(byte_tokenizer().encode(texts[row["doc_id"]]).ids)
        assert row["domain"] == release.domain(row["sample"])
    assert "samples 0 to" in story.refusal("why", "--sample", 10**9)


def test_an_unknown_or_ambiguous_name_gets_the_near_matches(story):
    assert story.ids[4] in story.refusal("diff", story.ids[4][:-1] + "z", "latest")
    assert all(story.ids[n] in story.refusal("report", "_data_") for n in (1, 3))
    assert SHORT in story.refusal("why", "zh/2026-03-01/0x")
    assert "`zh`" in story.refusal("blame", "--metric", "tokens:zhh")
    story.deliver("en", [{"id": "7", "text": english("a")}], "a.jsonl")
    story.deliver("zh", [{"id": "7", "text": chinese("a", 20)}], "a.jsonl")
    story.build()
    assert "en:7" in story.refusal("why", "7") and "zh:7" in story.refusal("why", "7")
    assert story.json("why", "zh:7")["source"] == "zh"


def test_history_can_be_read_while_the_recipe_is_broken(story):
    story.set("sourcez", 1)
    assert len(story.json("log")) == 5


def test_a_decision_overrules_a_verdict_and_is_versioned(story):
    story.json("keep", SHORT, "-m", "=1+1")
    story.json("drop", "en/2026-03-01/3")
    assert "'=1+1" in (story.root / "decisions.csv").read_text()
    assert "verdicts" not in story.build()
    assert (story.fates()[SHORT], story.fates()["en/2026-03-01/3"]) == (None, "dropped_by_user")
    found = story.json("blame", "--doc", SHORT)
    assert found["asset"] == "eligible" and found["cause"].startswith("decisions")


def test_decisions_saved_by_a_spreadsheet_read_the_same(story):
    story.write(
        "decisions.csv", f"Doc;Decision;备注\r\n{SHORT}; Keep ;这一篇虽然很短，但是内容很好\r\n;;\r\n".encode("gb18030")
    )
    story.build()
    assert story.fates()[SHORT] is None

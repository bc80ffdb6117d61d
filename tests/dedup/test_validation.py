"""Validation data is pinned, capped, and has no near-copy in training."""

from tests.dedup.texts import deliver, edited, finding, removals, text
from tests.prose import chinese, english


def split(shop, name):
    return {source_id for (source_id,) in shop.sql(f"SELECT source_id FROM documents WHERE split = '{name}'")}


def test_each_language_gets_its_share_up_to_the_cap(shop):
    deliver(shop, "web", {f"en{n}": english(n) for n in range(40)} | {f"zh{n}": chinese(n) for n in range(20)})
    shop.set("mixture.validation", 0.2)
    shop.build()
    counted = "SELECT language, count(*), sum(tokens) FROM documents WHERE split = 'validation' GROUP BY 1 ORDER BY 1"
    assert [row[:2] for row in shop.sql(counted)] == [("en", 8), ("zh", 4)]
    before = shop.snapshot
    shop.set("validation_tokens", 1500)
    shop.build()
    assert [750 < tokens <= 1500 for *_, tokens in shop.sql(counted)] == [True, True]
    assert not finding(shop, "steady_validation", before).passed


def test_no_later_copy_moves_validation_data_or_trains(shop):
    texts = {str(n): text(n) for n in range(30)}
    deliver(shop, "web", texts, "2026-01-02.jsonl")
    deliver(shop, "law", {f"law{n}": text(("law", n)) for n in range(10)}, dedup={"near": False})
    shop.set("mixture.validation", 0.2)
    shop.build()
    members, before = split(shop, "validation"), shop.snapshot
    assert {"law" in name for name in members} == {True, False}
    copies = {f"near {name}": edited(own, 1) for name, own in texts.items()}
    deliver(shop, "better", copies | {f"same {name}": own for name, own in texts.items()}, "2020-01-01.jsonl")
    shop.set("sources.better.priority", 9)
    shop.set("sources.better.domain", "web")
    shop.set("domains.better", None)
    deliver(shop, "law", {f"amended law{n}": edited(text(("law", n)), 1) for n in range(10)}, "2026-02-01.jsonl")
    shop.build()
    assert split(shop, "validation") == members
    assert finding(shop, "steady_validation", before).passed
    assert not {name.split()[-1] for name in split(shop, "train")} & members
    assert split(shop, "withheld") == {f"amended {name}" for name in members if "law" in name}
    assert not set(texts) & split(shop, "train")
    assert shop.train == shop.fresh().train


def test_being_named_by_the_pin_does_not_change_which_copy_survives_at_first(shop):
    deliver(shop, "poor", {f"poor{n}": edited(text(n), n % 2) for n in range(20)})
    deliver(shop, "good", {f"good{n}": text(n) for n in range(20)})
    shop.set("sources.good.priority", 1)
    shop.set("mixture.validation", 0.3)
    shop.build()
    assert set(removals(shop)) == {f"poor{n}" for n in range(20)}
    assert len(split(shop, "validation")) == 6


def test_a_domain_that_has_outgrown_an_empty_pin_is_told_how_to_get_validation_data(shop):
    shop.deliver("en", [english("alone")], "2026-03-01.jsonl")
    shop.set("mixture.validation", 0.1)
    shop.build()
    assert finding(shop, "has_validation").passed
    shop.deliver("en", [english(n) for n in range(30)], "2026-03-02.jsonl")
    shop.build()
    assert "corpus refit validation --only en" in finding(shop, "has_validation").message
    shop.json("refit", "validation", "--only", "en")
    shop.build()
    assert finding(shop, "has_validation").passed and len(shop.release().validation("en"))

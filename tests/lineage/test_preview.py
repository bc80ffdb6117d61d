from tests.prose import chinese, english


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_preview_foretells_the_build_and_writes_nothing(story):
    story.set("domains.en.rules.too_short.min", 100)
    story.set("domains.zh.rules.too_short.min", 200)
    before = contents(story.root)
    found = story.json("preview")
    assert "too_short" in story.run("preview").stdout
    assert contents(story.root) == before
    story.build()
    assert found["complete"] and found["documents"] == story.json("diff")["documents"]
    english_, chinese_ = found["domains"]
    assert english_["tokens_lost"] > 0 == english_["tokens_gained"]
    assert chinese_["tokens_gained"] > 0 == chinese_["tokens_lost"]
    rule = next(row for row in found["rules"] if (row["domain"], row["rule"]) == ("en", "too_short"))
    assert rule["rate_before"] == 0 < rule["rate"]


def test_preview_works_before_the_first_build_and_pins_nothing(shop):
    shop.set("tokenizer", None)
    shop.deliver("en", [english(1), english(2), english(3), "Hi"])
    before = contents(shop.root)
    found = shop.json("preview")
    assert contents(shop.root) == before
    assert found["against"] is None
    assert next(row["rate"] for row in found["rules"] if row["rule"] == "too_short") == 0.25
    assert found["documents"]["examples"][0]["excerpt"] == "Hi"


def test_a_sample_covers_every_domain_and_invents_no_change(shop):
    texts = [english(n) for n in range(200)]
    shop.deliver("en", texts + texts)
    shop.deliver("zh", [chinese(n) for n in range(10)])
    shop.build()
    found = shop.json("preview", "--documents", 100)
    assert not found["complete"]
    assert {row["domain"]: row["documents"] for row in found["domains"]} == {"en": 90, "zh": 10}
    assert found["documents"]["groups"] == []

"""The health and the topics of a domain."""

import random

import polars as pl
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from corpus_assets.labeling.terms import find_topics
from tests.prose import chinese, english


def test_each_fault_is_counted_in_real_tokens(shop):
    records = [
        {"text": chinese(1), "label": "a", "timestamp": "2026-02-19"},
        {"text": chinese(1), "label": "b", "timestamp": "2026-02-19"},
        {"text": chinese(2), "label": "B"},
        {"text": chinese(3, 200)},
        {"text": "好的"},
        {"text": "# 第一章 总则"},
        {"text": "年度报告摘要", "title": "年度报告摘要"},
        {"text": " \n"},
    ]
    shop.deliver("zh", records, "2026-03-01.jsonl")
    shop.deliver("en", [english(n) for n in range(4)])
    shop.set("domains.zh", {"profile": "none", "dedup": {"near": False}})
    shop.build()
    en, zh = shop.json("labels", "health")["health"]
    counts = ("documents", "empty", "titles_only", "too_long", "conflicts", "median_age_days", "oldest")
    assert [zh[name] for name in counts] == [8, 1, 2, 1, 1, 10, "2026-02-19"]
    blank = shop.sql("SELECT count(*) FROM documents WHERE kept AND trim(text, ' ' || chr(10)) = ''")[0][0]
    assert (zh["fragments"], zh["too_short"]) == (1 + blank, 3 + blank)
    assert zh["tokens_per_character"] == pytest.approx(3, abs=0.01) and zh["coverage"] < 0.01
    assert (en["tokens_per_character"], en["coverage"], en["too_short"], en["label_entropy"]) == (1, 1, 0, None)
    assert shop.json("labels", "health", "en", "--short", 5000)["health"][0]["too_short"] == 4
    assert "zh: " in shop.snapshot.checks["health.domains_are_healthy"].message
    assert "tokens_per_character" in shop.run("labels", "health", "en").stdout


def test_label_entropy_and_unknown_tokens(shop):
    tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0, "the": 1}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(["<|endoftext|>"])
    tokenizer.save(str(shop.root / "tokenizer.json"))
    shop.deliver("en", [{"text": english(n), "label": label} for n, label in enumerate("aAbBccdd")])
    shop.build()
    ((entropy, coverage, unknown),) = shop.sql("SELECT label_entropy, coverage, unknown_share FROM health")
    assert entropy == 2 and 0.05 < coverage < 0.2 and coverage + unknown == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
def test_topics_are_found_and_one_under_a_hundredth_is_flagged(seed):
    subjects = {
        "striker goal referee penalty stadium league keeper tackle season coach": 700,
        "flour butter oven sugar dough simmer garlic pepper saucepan recipe": 500,
        "股票 基金 利率 银行 债券 投资 收益 市场 风险 资本": 292,
        "telescope nebula orbit comet galaxy eclipse planet quasar lunar stellar": 8,
    }
    draw = random.Random(seed)
    texts = [
        " the ".join(draw.sample(words.split(), 7)) + " [PHONE]" for words, n in subjects.items() for _ in range(n)
    ]
    draw.shuffle(texts)
    found = find_topics(pl.DataFrame({"doc_id": [str(n) for n in range(len(texts))], "excerpt": texts}))
    assert [(topic["sampled"], topic["rare"]) for topic in found] == [(n, n < 15) for n in subjects.values()]
    assert all(set(topic["terms"]) <= set(words.split()) for topic, words in zip(found, subjects, strict=True))

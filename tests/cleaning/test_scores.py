"""Perplexity and classifiers: what they drop, and that a changed limit scores nothing again."""

import json
import random

import numpy as np
import pytest

from corpus_assets import CorpusError
from corpus_assets.cleaning import scores
from corpus_assets.cleaning.ngrams import NgramModel
from tests.cleaning.texts import column, shuffled, varied
from tests.prose import chinese, english

CORPUS = {n: varied(n) for n in range(300)}
VERSE = (
    "月落小桥西，风来野渡低。一灯人未睡，几处夜乌啼。远水浮寒树，空山过旧蹊。故园书不至，春草又萋萋。"
    "晓色开平野，孤帆下碧溪。云深僧寺远，沙暖鹭群栖。客路逢残雪，乡心逐马蹄。何时归旧隐，把酒听黄鹂。"
)


def review(n):
    verdict = ("Splendid work, I would order again.", "A dreadful mess, never again.")[n % 2]
    return f"{english(n, 3)} {verdict}"


def test_shuffled_text_is_dropped_and_neither_verse_nor_another_language_is_judged(shop):
    rows = shop.clean(CORPUS | {"shuffled": shuffled(varied("x", 20)), "verse": VERSE, "en": english(1)})
    assert {name: row["drop_reason"] for name, row in rows.items() if row["drop_reason"]} == {"shuffled": "shuffled"}
    assert rows["en"]["perplexity"] is rows["verse"]["perplexity"] is None
    assert rows["shuffled"]["perplexity"] > 3 * rows["0"]["perplexity"]
    assert max(path.stat().st_size for path in (shop.root / "pinned").iterdir()) < 400_000


def test_the_models_probabilities_add_up_to_one_at_most():
    model = NgramModel.fit(column(*CORPUS.values()))
    single = (model.keys > 0) & (model.keys < 1 << 18)
    assert 0.95 < np.exp2(model.bits[single, 0]).sum() <= 1.01
    pairs = (model.keys >> np.uint64(18)) == ord("的")
    assert 0.3 < np.exp2(model.bits[pairs, 0]).sum() <= 1.01


@pytest.mark.parametrize("texts", [[varied(n) for n in range(10)], [chinese(n, 30) for n in range(100)]])
def test_no_model_is_fitted_on_too_little_text_or_variety(shop, texts):
    rows = shop.clean([*texts, varied("new")])
    assert {(row["perplexity"], row["drop_reason"]) for row in rows.values()} == {(None, None)}


def test_tails_are_cut_at_frozen_values_and_a_limit_scores_nothing_again(shop, monkeypatch):
    shop.clean(CORPUS)
    with monkeypatch.context() as patch:
        patch.setattr(scores, "score", None)
        before = shop.reasons(rules={"perplexity_tails": {"min": "5%", "max": "95%"}})
        assert shop.computed == {"eligible"}
        assert set(before.values()) == {"perplexity_tails"}
        assert 20 <= len(before) <= 40
        assert "too_short" in shop.reasons(**{"rules.too_short": {"min": 250}}).values()
        assert shop.computed == {"verdicts", "scores", "eligible"}
    shop.set("domains.web.rules.too_short", None)
    shop.deliver("web", [varied(n, 3) * 2 for n in range(500, 600)], "later.jsonl")
    assert {name: reason for name, reason in shop.reasons().items() if name.isdigit()} == before


def test_a_new_domain_adds_pins_and_moves_none(shop):
    shop.clean(CORPUS)
    before = json.loads((shop.root / "corpus.lock").read_text())["pins"]
    shop.deliver("more", [varied(-n) for n in range(1, 200)])
    shop.clean()
    after = json.loads((shop.root / "corpus.lock").read_text())["pins"]
    assert all(after[asset]["web"] == pins["web"] for asset, pins in before.items())
    assert after["ngrams"]["more"]["output"]["files"]


def test_a_classifier_learns_from_labels_and_scores_only_what_passed(shop):
    shop.write("labels.csv", "Text,Label\n" + "".join(f'"{review(n)}",{("fine", "Rude")[n % 2]}\n' for n in range(80)))
    shop.deliver("web", [{"id": str(n), "text": review(n)} for n in (100, 101)] + [{"id": "stub", "text": "Dreadful."}])
    shop.set("domains.web", {"classifiers": {"rude": {"labels": "labels.csv", "label": "rude"}}})
    shop.set("domains.web.rules.rude.max", 0.5)
    shop.build()
    assert shop.fates() == {"100": None, "101": "rude", "stub": "too_short"}
    assert shop.sql("SELECT count(*) FROM scores") == [(2,)]
    [(examples, held_out, accuracy)] = shop.sql("SELECT examples, held_out, accuracy FROM classifiers")
    assert examples == 80 and 5 < held_out < 30 and accuracy > 0.9
    assert shop.reasons(rules={"harsh": {"drop_if": "rude > 0.5 AND words > 5"}}) == {
        "101": "harsh",
        "stub": "too_short",
    }
    assert shop.computed == {"eligible"}


def test_labels_may_be_votes_on_documents_of_the_corpus(shop):
    votes = [
        {"item": str(n), "label": n % 2 if who else random.Random(n).randrange(2)}
        for n in range(60)
        for who in range(3)
    ]
    shop.write("votes.jsonl", votes)
    rows = shop.clean([review(n) for n in range(64)], classifiers={"rude": {"labels": "votes.jsonl"}})
    assert [rows[str(n)]["rude"] > 0.5 for n in range(60, 64)] == [False, True, False, True]


def test_a_classifier_learns_from_a_good_and_a_bad_source_in_other_domains(shop):
    shop.deliver("praise", [review(2 * n) for n in range(25)])
    shop.deliver("rants", [review(2 * n + 1) for n in range(25)])
    rows = shop.clean([review(100), review(101)], classifiers={"worth": {"good": "praise", "bad": "rants"}})
    assert rows["0"]["quality"] == pytest.approx(rows["0"]["worth"])
    assert rows["0"]["worth"] > 0.5 > rows["1"]["worth"]


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        ({"labels": "labels.csv"}, "set `label`.*fine, rude"),
        ({"labels": "labels.csv", "label": "rude"}, "needs 10 of each"),
        ({"good": "web", "bad": "wbe"}, "no source `wbe`"),
    ],
)
def test_a_classifier_that_cannot_be_trained_says_why(shop, classifier, message):
    shop.write("labels.csv", "text,label\nthanks,fine\ngo away,rude\n")
    with pytest.raises(CorpusError, match=message):
        shop.clean([english(1)], classifiers={"rude": classifier})

"""Hugging Face models, small ones, through the real stages."""

import pytest

from corpus_assets import CorpusError
from tests.cleaning.texts import shuffled
from tests.prose import english

pytestmark = pytest.mark.slow
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def test_a_causal_model_scores_instead_of_ngrams(shop):
    words = english("odd", 2).split()
    salad = " ".join(words[ord(place)] for place in shuffled("".join(map(chr, range(len(words))))))
    rows = shop.clean(
        {n: english(n, 2) for n in range(30)} | {"salad": salad + "."}, perplexity="distilbert/distilgpt2"
    )
    assert max(rows, key=lambda name: rows[name].get("perplexity") or 0) == "salad"
    assert rows["salad"]["perplexity_rank"] > 0.95
    assert "salad" in shop.reasons(rules={"perplexity_tails": {"max": "95%"}})


def test_a_hub_classifier_scores_the_named_label(shop):
    documents = {
        "glad": "What a wonderful afternoon that was, and everyone agreed that it had been the best concert of the "
        "whole year by far.",
        "sour": "What a miserable afternoon that was, and everyone agreed that it had been the worst concert of the "
        "whole year by far.",
    }
    classifiers = {"gloom": {"model": SENTIMENT, "label": "negative"}}
    assert shop.reasons(documents, classifiers=classifiers, rules={"gloom": {"max": 0.5}}) == {"sour": "gloom"}
    with pytest.raises(CorpusError, match="Did you mean `negative`"):
        shop.clean(**{"classifiers.gloom.label": "negativ"})


def test_a_model_with_no_trained_head_is_refused(shop):
    with pytest.raises(CorpusError, match="not a trained text classifier"):
        shop.clean([english(1)], classifiers={"gloom": {"model": "distilbert/distilgpt2"}})


def test_a_folder_beside_the_recipe_is_a_model_too(shop):
    import transformers

    for kind in (transformers.AutoTokenizer, transformers.AutoModelForSequenceClassification):
        kind.from_pretrained(SENTIMENT).save_pretrained(shop.root / "mood")
    row = shop.clean([english(1)], classifiers={"gloom": {"model": "mood", "label": "NEGATIVE"}})["0"]
    assert 0 < row["gloom"] < 1

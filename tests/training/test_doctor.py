"""Each test plants one fault in a healthy project, and the doctor must rank it first."""

import copy
import random
import shutil

import pytest

from corpus_assets.training.doctor.symptoms import SYMPTOMS, symptom_named
from tests.prose import chinese, english
from tests.workshop import Workshop


def texts(write, count, seed="planted", sentences=6):
    return [write((seed, n), sentences) for n in range(count)]


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("healthy") / "project")
    del shop.recipe["tokenizer"]
    shop.recipe["vocab_size"] = 700
    shop.deliver("zh", texts(chinese, 20, "healthy"))
    shop.deliver("en", texts(english, 20, "healthy"))
    shop.build()
    return shop


@pytest.fixture
def shop(healthy, tmp_path):
    shop = Workshop(tmp_path / "project")
    shutil.copytree(healthy.root, shop.root, symlinks=True, dirs_exist_ok=True)
    shop.recipe = copy.deepcopy(healthy.recipe)
    return shop


def run(shop, name, losses=(3.5, 2.5), commit="abc"):
    shop.write(f"{name}.log", "".join(f"step {n} | loss: {loss:.3f}\n" for n, loss in enumerate(losses)))
    shop.json("runs", "add", f"{name}.log", "--snapshot", "latest", *(["--commit", commit] if commit else []))


def test_a_healthy_project_gets_no_finding(shop):
    run(shop, "first")
    for symptom in ("", *SYMPTOMS):
        assert shop.json("doctor", symptom)["findings"] == [], symptom
    assert shop.json("doctor")["checklist"] == {"intake": 0, "cleaning": 0, "labelling": 0, "release": 0}
    assert "Nothing found" in shop.run("doctor").stdout


def near_copies(shop, source="en"):
    shop.deliver(source, [f"{english('one', 30)} Copy {n} ends here." for n in range(8)], "copies.jsonl")


def copies_kept(shop):
    near_copies(shop)
    shop.set("domains.en.dedup.near", False)


def evals_named_late(shop):
    run(shop, "first")
    shop.write("quiz.jsonl", [{"question": text} for text in texts(english, 3, "healthy")])
    shop.set("evals.quiz.path", "quiz.jsonl")


def template(shop):
    shop.deliver(
        "en", [f"{text}\nThe Valley Courier thanks you for reading." for text in texts(english, 20)], "b.jsonl"
    )
    shop.set("domains.en.boilerplate", False)


def little_chinese(shop):
    shop.recipe["mixture"] |= {"weights": {"en": 0.995, "zh": 0.005}, "tokens": 2000}


def chinese_killed(shop):
    shop.deliver("zh", texts(chinese, 30, sentences=3), "short.jsonl")
    shop.set("domains.zh.rules.too_short", {"min": 100})


def code_as_prose(shop):
    functions = [
        f"def f{n}(a):\n" + "".join(f"    a[{k}] = ({k * n} + {k}) % 97\n" for k in range(20)) for n in range(8)
    ]
    shop.deliver("code", functions + texts(english, 3))


def swinging_schedule(shop):
    phases = [{"share": 0.125, "weights": {"en": 1 + 8 * (n % 2), "zh": 9 - 8 * (n % 2)}} for n in range(8)]
    shop.recipe["mixture"] |= {"schedule": phases, "tokens": 3000}


def huge_document(shop):
    shop.deliver("books", [english("book", 2500)])
    shop.recipe["mixture"]["block_tokens"] = "1M"
    shop.set("domains.books.profile", "none")


def same_teeth(shop):
    for name in ("first", "second"):
        run(shop, name, [3 - n / 200 - n % 6 / 20 for n in range(64)])


def curated(shop, content):
    shop.deliver("extra", content)
    shop.set("domains.extra.profile", "none")


def junk_passes(shop):
    curated(shop, [f"{text} " + f"Buy the blue kettle {n} now. " * 40 for n, text in enumerate(texts(english, 8))])


def stray_languages(shop):
    sentence = "мельник сосед починил ворота утром после дождя и продал лодку своему другу на рынке у реки"
    words = sentence.split()
    shop.deliver("extra", texts(english, 8), "en.jsonl")
    curated(shop, [" ".join(random.Random(n).sample(words, len(words))) + "." for n in range(15)])


def byte_tokens(shop):
    shop.recipe["tokenizer"] = "tokenizer.json"


def fragments(shop):
    curated(shop, [" ".join(text.split()[:7]) for text in texts(english, 20)])


def many_epochs(shop):
    shop.recipe["mixture"] |= {"weights": {"en": 1, "zh": 1}, "tokens": 40_000, "max_epochs": 100}


def statutes_merged(shop):
    near_copies(shop, "statutes")
    shop.recipe["domains"] = {"statutes": {"profile": "legal", "dedup": {"near": 0.8}}}


def many_masks(shop):
    letters = [f"{text} Write to a{n}@example.org or b{n}@example.org." for n, text in enumerate(texts(english, 40))]
    shop.deliver("en", letters, "letters.jsonl")


def keyword_rule(shop):
    advice = [f"{text} Never trust a casino that promises a win." for text in texts(english, 5)]
    shop.deliver("en", advice, "advice.jsonl")
    shop.set("domains.en.sensitive.keywords", {"gambling": ["casino"]})
    shop.set("domains.en.rules.no_casinos", {"drop_if": "len(sensitive) > 0"})


def english_in_chinese(shop):
    shop.deliver("zh", texts(english, 8), "english.jsonl")


def data_moved_on(shop):
    run(shop, "first")
    shop.recipe["mixture"]["seed"] = 7


def uncommitted_code(shop):
    run(shop, "first", commit="abc-dirty")


def votes(shop, batch, agreeing):
    """The two annotators of a hundred items differ on those past the first `agreeing`."""
    rows = [f"{batch}-{n},{who},{'ab'[(n + (who == 'y' and n >= agreeing)) % 2]}\n" for n in range(100) for who in "xy"]
    shop.write(f"votes/{batch}.csv", "item,annotator,label\n" + "".join(rows))
    shop.set("labels.tone.path", "votes")


def agreement_falls(shop):
    votes(shop, "batch1", 99)
    votes(shop, "batch2", 75)


def stale_guideline(shop):
    agreement_falls(shop)
    shop.write("guide.md", "# Tone\n\nVersion: 2\n")
    shop.recipe["labels"]["tone"] |= {"guideline": "guide.md", "followed": {"batch1": "2", "batch2": "1"}}


FAULTS = [
    ("agreement-decaying", stale_guideline, "guideline", "labels.tone.guideline"),
    ("agreement-decaying", agreement_falls, "decay", "labels.tone.guideline"),
    ("tasks-worse", copies_kept, "duplicates", "domains.en.dedup.near"),
    ("tasks-worse", evals_named_late, "contamination", "evals"),
    ("boilerplate", template, "templates", "domains.en.boilerplate.mine"),
    ("chinese-weak", little_chinese, "chinese_share", "mixture.weights.zh"),
    ("chinese-weak", chinese_killed, "chinese_survival", "domains.zh.rules.too_short"),
    ("code-worse", code_as_prose, "drop_reasons", "domains.code.profile"),
    ("saw-tooth", swinging_schedule, "windows", "mixture.schedule"),
    ("saw-tooth", huge_document, "huge_documents", "mixture.block_tokens"),
    ("saw-tooth", same_teeth, "seed", "mixture.seed"),
    ("plateau", junk_passes, "pass_rates", "domains.extra.rules.looped"),
    ("plateau", stray_languages, "language", "domains.extra.languages"),
    ("plateau", byte_tokens, "tokenizer_coverage", "tokenizer"),
    ("plateau", fragments, "fragments", "domains.extra.rules.too_short"),
    ("repetitive", copies_kept, "duplicates", "domains.en.dedup.near"),
    ("repetitive", many_epochs, "epochs", "mixture.max_epochs"),
    ("repetitive", little_chinese, "dominant_domain", "mixture.weights.en"),
    ("domain-not-learnt", chinese_killed, "survival", "domains.zh.rules.too_short"),
    ("domain-not-learnt", little_chinese, "share", "mixture.weights.zh"),
    ("law-worse", statutes_merged, "too_much_dedup", "domains.statutes.dedup.near"),
    ("worse-after-masking", many_masks, "drift", "domains.en.pii.strategy"),
    ("advice-deleted", keyword_rule, "keywords", "domains.en.rules.no_casinos"),
    ("english-in-chinese", english_in_chinese, "routing", "domains.zh.route.en"),
    ("not-reproducible", data_moved_on, "snapshot", None),
    ("not-reproducible", uncommitted_code, "commit", None),
]


@pytest.mark.parametrize(("symptom", "plant", "cause", "key"), FAULTS)
def test_a_planted_fault_is_ranked_first(shop, symptom, plant, cause, key):
    plant(shop)
    shop.set()
    shop.build()
    first = shop.json("doctor", symptom)["findings"][0]
    assert (first["cause"], first["key"]) == (cause, key)
    assert "@example.org" not in str(first)


def test_lost_pins_are_ranked_first(shop):
    run(shop, "first", commit="abc-dirty")
    shutil.rmtree(shop.root / "pinned")
    assert [one["cause"] for one in shop.json("doctor", "not-reproducible")["findings"]] == ["pins", "commit"]


def test_the_checklist_covers_each_phase(shop):
    english_in_chinese(shop)
    keyword_rule(shop)
    shop.write("data/en/broken.jsonl", '{"text": "Whole."}\n' * 9 + '{"text": broken\n' * 3)
    shop.build()
    shop.set("mixture.seed", 7)
    found = shop.json("doctor")
    assert {"routing", "rejects", "keywords", "stale"} <= {one["cause"] for one in found["findings"]}
    assert [found["checklist"][phase] for phase in ("intake", "labelling", "release")] == [2, 0, 1]
    assert "Change: domains.zh.route.en" in shop.run("doctor").stdout


def test_a_symptom_can_be_described_in_words(shop):
    assert [symptom_named(symptom.about) for symptom in SYMPTOMS.values()] == list(SYMPTOMS)
    assert "saw-tooth" in shop.refusal("doctor", "hiccups")

"""Everything here is counted from train.bin itself."""

import pickle
from collections import Counter

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from corpus_assets import CorpusError
from corpus_assets.mixing import packing
from corpus_assets.mixing.release import pack_folder
from corpus_assets.stage.compute import Inline
from corpus_assets.store.tables import put_batches, read_table
from tests.prose import chinese, english
from tests.workshop import byte_tokenizer

END = 256


def stream(release, domain):
    return release.samples[release.domain_ids == release.domains.index(domain)].ravel()


def documents(release, domain):
    """The texts that a domain's samples hold whole."""
    tokenizer, ids = Tokenizer.from_file(str(release.folder / "tokenizer.json")), stream(release, domain)
    ends = np.flatnonzero(ids == release.manifest["tokenizer"]["separator_id"])
    pieces = [piece[:-1] for piece in np.split(ids, ends + 1)[:-1] if len(piece) > 1]
    return [tokenizer.decode(piece.tolist(), skip_special_tokens=False) for piece in pieces]


def kept(shop, domain, split="train"):
    return [text for (text,) in shop.sql(f"SELECT text FROM documents WHERE domain = '{domain}' AND split = '{split}'")]


def is_chinese(release):
    """By the bytes alone."""
    vocabulary = byte_tokenizer().get_vocab()
    return ~(release.samples == vocabulary["Ġ"]).any(axis=1)


def test_with_no_weights_every_kept_document_is_there_once(shop):
    shop.stock().set("mixture.validation", 0.2)
    shop.build()
    release = shop.release()
    for domain in ("zh", "en"):
        assert sorted(documents(release, domain)) == sorted(kept(shop, domain))
        assert sorted(documents(release.validation(domain), domain)) == sorted(kept(shop, domain, "validation"))
    assert pickle.loads(pickle.dumps(release))[3].tolist() == release[3].tolist()


def test_shares_windows_and_epochs_are_exact(shop):
    shop.stock().set(
        "mixture", {"weights": {"zh": 0.37, "en": 0.63}, "tokens": 64_000, "sequence_length": 64, "validation": 0}
    )
    shop.build()
    release = shop.release()
    assert abs(is_chinese(release).mean() - 0.37) <= 0.001
    assert np.ptp(np.cumsum(is_chinese(release) - 0.37)) < 2
    texts, drawn = kept(shop, "en"), documents(release, "en")
    first, second = drawn[: len(texts)], drawn[len(texts) : 2 * len(texts)]
    assert sorted(first) == sorted(second) == sorted(texts) and first != second
    assert max(Counter(drawn).values()) <= np.ceil(release.manifest["domains"]["en"]["epochs"]) <= 4

    shop.set("mixture.weights.zh", 0.6)
    assert shop.json("plan")["mixtures"]["main"]["zh"]["target"] == pytest.approx(0.6 / 1.23)
    assert "divided" in shop.run("plan").stderr
    shop.build()
    after = documents(shop.release(), "en")
    assert after == drawn[: len(after)]


def test_a_schedule_moves_the_shares_and_ends_in_its_annealing_phase(shop):
    shop.stock().set("mixture.tokens", 64_000)
    shop.set("mixture.weights", {"zh": 1, "en": 9})
    shop.set(
        "mixture.schedule", [{"share": 0.8, "end_weights": {"zh": 1, "en": 1}}, {"share": 0.2, "weights": {"zh": 1}}]
    )
    shop.build()
    due = np.concatenate([0.1 + 0.4 * (np.arange(800) + 0.5) / 800, np.ones(200)])
    assert np.ptp(np.cumsum(is_chinese(shop.release()) - due)) < 2
    assert shop.snapshot.checks["mixture.follows_schedule"].passed
    assert "10.6% at the start, 100.0% at the end" in open(shop.json("report")["report"], encoding="utf-8").read()  # noqa: SIM115


def test_languages_can_be_weighted_within_a_domain(shop):
    shop.deliver("web", [chinese(n) for n in range(5)] + [english(n) for n in range(30)])
    shop.set("mixture.within", {"web": {"languages": {"zh": 1, "en": 3}}})
    shop.set("mixture.tokens", 12_800)
    shop.build()
    assert is_chinese(shop.release()).sum() == 50
    shop.set("mixture.tokens", 128_000)
    with pytest.raises(CorpusError, match="in `zh`"):
        shop.build()


def test_a_domain_without_a_weight_is_named(shop):
    shop.stock(4).set("mixture.weights", {"zh": 1})
    shop.build()
    assert "`en`" in (finding := shop.snapshot.checks["mixture.nothing_forgotten"]).message and not finding.passed
    shop.set("mixture.weights.en", 0)
    shop.build()
    assert shop.snapshot.checks["mixture.nothing_forgotten"].passed


def test_each_mixture_has_its_own_release_and_is_redone_alone(shop):
    shop.stock(4).set("mixture", None)
    shop.set(
        "mixtures", {name: {"weights": {name: 1}, "sequence_length": 32, "validation": 0} for name in ("zh", "en")}
    )
    shop.build()
    untouched = (shop.root / "releases/en/train.bin").stat()
    shop.set("mixtures.zh.seed", 1)
    shop.build()
    assert (shop.root / "releases/en/train.bin").stat() == untouched
    assert is_chinese(shop.release("zh")).all() and not is_chinese(shop.release("en")).any()


def test_a_huge_document_is_spread_in_blocks_and_loses_nothing(shop):
    huge = english("huge", 200)
    shop.deliver("en", [huge, *map(english, range(30))])
    shop.set("domains.en", {"profile": "none"})
    shop.set("mixture.block_tokens", 1000)
    shop.build()
    drawn = documents(shop.release(), "en")
    blocks = [huge[start : start + 1000] for start in range(0, len(huge), 1000)]
    assert sorted(drawn) == sorted([*blocks, *map(english, range(30))])
    assert np.ptp([drawn.index(block) for block in blocks]) > 2 * len(blocks)


def test_overlap_and_truncation(shop):
    shop.deliver("en", [english(n) for n in range(5)])
    shop.set("mixture.truncate", 100)
    shop.build()
    plain = shop.release().samples.ravel().copy()
    assert sorted(documents(shop.release(), "en")) == sorted(english(n)[:100] + " [...]" for n in range(5))
    shop.set("mixture.overlap", 16)
    shop.build()
    samples = shop.release().samples
    assert (samples[1:, :16] == samples[:-1, -16:]).all()
    assert np.concatenate([samples[0], samples[1:, 16:].ravel()])[:535].tolist() == plain[:535].tolist()


def test_the_separator_in_a_text_stays_text_and_a_tokenizers_own_limits_are_ignored(shop):
    tokenizer = byte_tokenizer()
    tokenizer.enable_truncation(8)
    tokenizer.enable_padding(length=2000)
    tokenizer.save(str(shop.root / "tokenizer.json"))
    text = english(1) + " The marker <|endoftext|> ends a file."
    shop.deliver("en", [text])
    shop.set("mixture.sequence_length", len(text) + 1)
    shop.build()
    assert shop.release()[0].tolist().count(END) == 1
    assert documents(shop.release(), "en") == [text]


def test_a_tokenizer_with_large_ids_gives_a_32_bit_file(shop):
    text = english(1).replace(".", "")
    vocabulary = {word: 70_000 - place for place, word in enumerate(dict.fromkeys(["</s>", *text.split()]))}
    tokenizer = Tokenizer(models.WordLevel(vocabulary | {f"w{n}": n for n in range(min(vocabulary.values()))}, "</s>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(shop.root / "tokenizer.json"))
    shop.deliver("en", [text])
    shop.set("domains.en", {"profile": "none"})
    shop.build()
    assert shop.release().manifest["dtype"] == "int32" and documents(shop.release(), "en") == [text]


def test_ten_documents_cannot_fill_a_large_budget(shop):
    shop.stock(5).build()
    shop.set("mixture.weights", {"zh": 30, "en": 70})
    shop.set("mixture.tokens", "50M")
    assert "epochs" in shop.json("plan")["notes"][-1]
    before = shop.train
    with pytest.raises(CorpusError, match=r"would take [\d,.]+ epochs.*largest share that fits is 0\.0\d+%"):
        shop.build()
    assert shop.train == before


def test_ranks_and_workers_share_each_step_and_resume_exactly(shop):
    shop.stock().build()
    release = shop.release()
    whole = list(release.batches(8, positions=True))
    assert np.array_equal(np.concatenate([batch["input_ids"] for batch in whole]), release[: len(whole) * 8])
    for worker in range(3):
        ranks = [release.batches(8, rank=rank, world_size=2, start_step=5, worker=worker, workers=3) for rank in (0, 1)]
        assert len(ranks[0]) == len(whole[5 + worker :: 3])
        for step, *halves in zip(ranks[0].steps, *ranks, strict=True):
            assert np.array_equal(np.concatenate([half["input_ids"] for half in halves]), whole[step]["input_ids"])
    row = next(row for row in range(len(release)) if END in release[row][:-1])
    start = release[row].tolist().index(END) + 1
    assert release.boundaries(row).tolist() == [0, start, 64]
    assert whole[row // 8]["position_ids"][row % 8].tolist() == [*range(start), *range(64 - start)]
    assert shop.json("sample", row)["text"].count("<|endoftext|>") == 1


def test_packing_gives_the_same_bytes_however_its_rows_and_tasks_are_cut(shop, monkeypatch):
    shop.stock(6).set("mixture", {"sequence_length": 64, "overlap": 7, "tokens": 20_000, "validation": 0.2})
    shop.build()
    inputs = {name: next(iter(shop.snapshot.whole[name].values())) for name in ("mixture", "tokenizer")}
    store, table = shop.project.store, read_table(shop.project.store, inputs["mixture"].files["table"])
    inputs["mixture"].files["table"] = put_batches(store, table.to_reader(max_chunksize=3))
    monkeypatch.setattr(packing, "_TASK_TOKENS", 200)
    monkeypatch.setattr(packing, "_WAVE", 2)
    pack_folder(store, Inline(), shop.root / "again", inputs)
    packed = sorted((shop.root / "again").rglob("*.bin"))
    assert len(packed) == 3
    for path in packed:
        assert path.read_bytes() == (shop.root / "releases/main" / path.relative_to(shop.root / "again")).read_bytes()


def test_a_share_that_a_small_domain_cannot_fill_is_refused_before_the_others_are_cleaned(shop, monkeypatch):
    monkeypatch.setattr("corpus_assets.engine.build._WORTH_SPARING", 1)
    shop.stock(40).deliver("rare", [english("rare", 4)])
    shop.set("mixture", {"sequence_length": 64, "tokens": 20_000, "weights": {"en": 0.7, "rare": 0.3}, "validation": 0})
    with pytest.raises(CorpusError, match=r"`rare` has .* epochs or more.*largest share that fits is [\d.]+%"):
        shop.build()
    assert [key[:2] for key in shop.json("plan")["stale"]["tokens"]] == ["en", "en", "zh", "zh"]
    shop.set("mixture.weights", {"en": 0.96, "rare": 0.04})
    shop.build()
    assert shop.train == shop.fresh().train

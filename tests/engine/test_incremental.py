"""A change costs only what it touches, and the result is what a fresh build gives."""

import gzip
import shutil

import pytest

from corpus_assets import CorpusError, api
from corpus_assets.engine.graph import PARTITIONED, STAGES, reads_partitions
from corpus_assets.engine.targets import Targets
from corpus_assets.stage.declare import load
from tests.prose import english

ZH = ["zh|2026-03-01", "zh|2026-03-02"]


@pytest.fixture
def built(shop):
    shop.stock().build()
    return shop


def test_every_stage_follows_its_inputs_and_names_a_real_function():
    for place, stage in enumerate(STAGES.values()):
        assert set(stage.inputs) <= set(list(STAGES)[:place])
        assert callable(load(stage.run))


def test_a_second_build_redoes_nothing(built):
    first = built.snapshot.id
    assert api.plan(built.root).stale == {}
    assert built.build() == {}
    assert built.snapshot.id == first


def test_a_weight_change_redoes_the_mixture_and_what_follows(built):
    built.set("mixture.weights", {"zh": 0.45, "en": 0.55})
    assert set(api.plan(built.root).stale) == {"mixture", "release", "snapshot"}
    assert built.build() == {"mixture": [], "release": [], "snapshot": []}
    assert built.train == built.fresh().train


def test_a_threshold_change_redoes_its_domain_from_verdicts_on(built):
    before = built.train
    built.set("domains.zh.rules.too_short.min", 150)
    plan = api.plan(built.root)
    assert {reason.cause for reason in plan.causes} == {"domains.zh.rules.too_short.min: 20 → 150"}
    redone = built.build()
    assert redone == plan.stale
    assert not {"raw", "extracted", "text", "signals"} & set(redone)
    assert all(redone[asset] == ZH for asset in redone if asset in PARTITIONED)
    assert before != built.train == built.fresh().train


def test_a_change_that_moves_no_document_stops_at_verdicts(built):
    built.set("domains.zh.rules.too_short.min", 21)
    assert built.build() == {"verdicts": ZH, "snapshot": []}


def test_documents_that_come_back_get_the_rows_of_a_fresh_build(shop):
    shop.stock().set("domains.zh.rules.too_short.min", 200)
    shop.build()
    shop.set("domains.zh.rules.too_short.min", 120)
    shop.build()
    assert shop.snapshot.partitions == shop.fresh().snapshot.partitions


def test_a_new_delivery_touches_no_old_partition(built):
    built.deliver("en", [english(n) for n in range(5)], "2026-03-09.jsonl")
    redone = built.build()
    assert all(redone[asset] == ["en|2026-03-09"] for asset in PARTITIONED)
    assert built.train == built.fresh().train


def test_a_deleted_or_replaced_file_gives_a_fresh_build(built):
    (built.root / "data/zh/2026-03-01.jsonl").unlink()
    built.deliver("en", [english("other")], "2026-03-02.jsonl")
    built.build()
    assert built.sql("SELECT count(*) FROM documents") == [(25,)]
    assert built.train == built.fresh().train


def test_a_source_that_is_suddenly_empty_stops_the_build_until_confirmed(built):
    for file in (built.root / "data/zh").iterdir():
        file.unlink()
    with pytest.raises(CorpusError, match=r"`zh`.*holds no files"):
        built.build()
    built.set("sources.zh.allow_empty", True)
    built.build()
    assert built.sql("SELECT DISTINCT source FROM documents") == [("en",)]


def test_one_failed_partition_releases_nothing_and_costs_the_others_nothing(shop):
    whole = gzip.compress(
        shop.stock().deliver("en", [english(n) for n in range(40)], "2026-03-09.jsonl.gz").read_bytes()
    )
    shop.write("data/en/2026-03-09.jsonl.gz", whole[:-200])
    with pytest.raises(CorpusError, match=r"en\|2026-03-09.*2026-03-09.jsonl.gz"):
        shop.build()
    assert not (shop.root / "releases").exists()
    shop.write("data/en/2026-03-09.jsonl.gz", whole)
    assert {key for keys in shop.build().values() for key in keys} == {"en|2026-03-09"}


def test_the_release_alone_is_refused_while_partitions_are_stale(built):
    built.set("domains.zh.rules.too_short.min", 150)
    built.build(Targets(PARTITIONED, ZH[:1]))
    with pytest.raises(CorpusError, match=r"out of date: zh\|2026-03-02\."):
        built.build(Targets(["release"]))


def test_a_partition_whose_documents_are_all_dropped_is_empty_and_counted(built):
    built.deliver("en", ["Hi", "Bye"], "2026-03-09.jsonl")
    before = built.train
    built.build()
    assert built.sql("SELECT drop_reason FROM documents WHERE date = '2026-03-09'") == [("too_short",)] * 2
    assert built.train == before


def test_a_moved_project_redoes_nothing_and_its_links_hold(built):
    train = built.train
    built.root = shutil.move(built.root, built.root.with_name("it's [moved]"))
    assert built.build() == {}
    assert built.train == train
    assert built.sql("SELECT count(*) FROM documents") == [(48,)]


def test_a_deleted_release_is_packed_again(built):
    train = built.train
    (built.root / "releases/main/train.bin").unlink()
    assert built.build() == {"release": []}
    assert built.train == train


def test_any_asset_can_be_the_first_that_is_asked_for(shop):
    shop.stock(2).set("tokenizer", None)
    for name in STAGES:
        if name in PARTITIONED or not reads_partitions(name):
            shutil.rmtree(shop.root / ".corpus", ignore_errors=True)
            (shop.root / "corpus.lock").unlink(missing_ok=True)
            assert name in shop.build(Targets([name])), name

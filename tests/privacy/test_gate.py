import datetime as dt
import re
from types import SimpleNamespace

import pytest

from corpus_assets.engine.targets import Targets
from corpus_assets.errors import CorpusError
from corpus_assets.privacy import gate
from corpus_assets.privacy.licences import refusal
from corpus_assets.recipe.rules import SENSITIVE
from tests.prose import chinese


@pytest.fixture
def news(shop):
    shop.deliver("news", [chinese(1), chinese(2) + "请求来自47.93.120.8。"], "2026-03-01.jsonl")
    return shop


def waiver(item, covers="news"):
    return [{"item": item, "covers": covers, "by": "Legal desk", "reason": "Letter of 3 March"}]


def card(shop):
    return (shop.root / "releases/main/README.md").read_text()


@pytest.mark.parametrize(
    ("licence", "widest"),
    [
        *((name, "commercial") for name in ("own", "MIT", "CC BY-SA 4.0", "Apache License 2.0", "GPL-2.0-or-later")),
        *((name, "commercial") for name in ("ODC-By-1.0", "MIT OR CC-BY-NC-4.0", "GPL-2.0 WITH Linux-syscall-note")),
        ("https://creativecommons.org/publicdomain/zero/1.0/", "commercial"),
        *((name, "research") for name in ("CC-BY-NC-4.0", "cc-by-nc-sa-3.0", "CC-BY-ND-4.0", "CC-BY-NC")),
        ("(MIT OR BSD-3-Clause) AND CC-BY-NC-4.0", "research"),
        ("https://creativecommons.org/licenses/by-nc/4.0/", "research"),
        *((name, None) for name in ("unknown", "", "no-training", "MIT WITH no-ai", "All rights reserved", "(MIT")),
        *((name, None) for name in ("LicenseRef-acme", "MIT AND other", "research-only, no training")),
    ],
)
def test_a_licence_allows_no_more_than_its_terms(licence, widest):
    allowed = [use for use in ("commercial", "research") if not refusal(licence, use, {})]
    assert next(iter(allowed), None) == widest


def test_only_a_licence_that_is_not_known_can_be_declared():
    declared = dict.fromkeys(["Acme and Sons 2026", "CC-BY-NC-4.0", "unknown"], "commercial")
    assert [bool(refusal(name, "commercial", declared)) for name in declared] == [False, True, True]


@pytest.mark.parametrize(
    ("item", "key", "value", "subject"),
    [
        ("license", "sources.news.license", "CC-BY-NC-4.0", "news"),
        ("license", "sources.news.license", "unknown", "news"),
        ("personal_data", "domains.news.pii.keep", "IP", "news"),
        ("sensitive", f"domains.news.rules.{SENSITIVE[0]}", False, "news"),
        ("expiry", "sources.news.expires", "2020-01-01", "news"),
        ("region", "sources.news.region", "EU", "news"),
        ("labels", "labels.tone", {"path": "votes.csv", "vendor": "An outside firm"}, "tone"),
    ],
)
def test_each_item_blocks_naming_its_subject_and_line_until_a_waiver_is_on_the_card(news, item, key, value, subject):
    news.write("votes.csv", "item,annotator,label\n1,a,x\n1,b,x\n")
    news.set(key, value)
    with pytest.raises(CorpusError, match=f"`{subject}`") as blocked:
        news.build()
    line = int(re.search(r"corpus\.yaml:(\d+)", str(blocked.value))[1])
    assert f'"{key.split(".")[-1]}"' in (news.root / "corpus.yaml").read_text().splitlines()[line - 1]
    assert not (news.root / "releases").exists()
    news.set("waivers", waiver(item, subject))
    news.build()
    assert f"| {item} | {subject} | waived |" in card(news)
    assert f"| {item} | {subject} | Legal desk | Letter of 3 March |" in card(news)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"by": " "}, "waivers.0.by"), ({"reason": None}, "reason: missing"), ({"covers": "new"}, "Did you mean `news`")],
)
def test_a_waiver_needs_a_name_a_reason_and_a_real_subject(news, change, message):
    news.set("waivers", [waiver("license")[0] | change])
    with pytest.raises(CorpusError, match=message):
        news.build()


def test_the_card_and_the_snapshot_record_every_source_and_item(news):
    news.deliver("news", [chinese(3)], "2026-04-01.jsonl")
    news.recipe["sources"]["news"] |= {"origin": "Town paper", "region": "EU", "approval": "SCC 7", "license": "MIT"}
    news.set("region", "CN")
    news.set("domains.news.profile", "none")
    news.build()
    (tokens,) = news.sql("SELECT sum(tokens) FROM documents WHERE kept")[0]
    assert f"| news | Town paper | MIT | 2026-03-01 to 2026-04-01 |  | 3 | {tokens:,} |" in card(news)
    items = {item["item"]: item for item in news.snapshot.whole["compliance"][""].stats["items"]}
    assert items["sensitive"]["status"] == "exempt" and "SCC 7" in items["region"]["evidence"]
    assert set(items) == {"license", "personal_data", "sensitive", "expiry", "region"}
    news.recipe["sources"]["news"] |= {"license": "Apache-2.0", "expires": "2999-01-01"}
    news.set()
    assert set(news.build()) == {"compliance", "release", "snapshot"}


def test_a_records_own_licence_is_honoured_and_a_licensed_copy_survives(shop):
    licences = {"nc": "cc-by-nc-4.0", "mit": "MIT", "both": ["MIT", "other"], "bare": None}
    records = [{"id": name, "text": chinese(name), "license": licence} for name, licence in licences.items()]
    shop.deliver("mixed", [*records, {"id": "copy", "text": chinese("nc"), "license": "CC0-1.0"}])
    shop.build()
    assert shop.fates() == {"nc": "unlicensed", "mit": None, "both": "unlicensed", "bare": None, "copy": None}
    shop.set("sources.mixed.license", "per-record")
    assert not {"masked", "tokens"} & set(shop.build())
    assert shop.fates()["bare"] == "unlicensed"


def test_expiry_blocks_build_restore_and_export_when_only_the_day_has_changed(news, monkeypatch, tmp_path):
    news.set("sources.news.expires", "2999-01-01")
    news.build()
    tomorrow = SimpleNamespace(date=SimpleNamespace(today=lambda: dt.date(2999, 1, 2)))
    monkeypatch.setattr(gate, "dt", tomorrow)
    assert "expired on 2999-01-01" in news.refusal("build")
    assert "expired on 2999-01-01" in news.refusal("restore", "latest", "--to", tmp_path / "old")
    assert "expired on 2999-01-01" in news.refusal("export", "jsonl", "--to", tmp_path / "out")
    with pytest.raises(CorpusError, match="expired"):
        news.build(Targets({"release"}))


def test_an_old_snapshot_is_held_to_todays_use_even_for_a_source_that_has_left(news):
    news.deliver("papers", [chinese(9)])
    news.set("sources.papers.license", "CC-BY-NC-4.0")
    news.set("use", "research")
    news.build()
    old = news.snapshot
    news.set("sources.papers", None)
    gate.require_releasable(news.project, old)
    news.set("use", "commercial")
    with pytest.raises(CorpusError, match=r"`papers`.*does not allow commercial use"):
        gate.require_releasable(news.project, old)
    news.set("waivers", waiver("license", "papers"))
    gate.require_compliance(news.project)
    gate.require_releasable(news.project, old)


def test_the_gate_holds_when_dagster_materialises_the_release_alone(news):
    import dagster as dg

    from corpus_assets.assets.jobs import BUILD
    from corpus_assets.definitions import definitions

    news.set("domains.news.pii.keep", "IP")
    with pytest.raises(CorpusError):
        news.build()
    job = definitions(news.root).resolve_job_def(BUILD.name)
    with pytest.raises(dg.Failure, match="still holds 1 IP"):
        job.execute_in_process(asset_selection=[dg.AssetKey("release")])
    assert not (news.root / "releases").exists()

"""What is removed, for which kept document, and what stays."""

import itertools
import random
import subprocess
import sys

import pytest
from datasketch import MinHashLSH

from corpus_assets.dedup import bands, spliced, verify
from corpus_assets.dedup.minhashes import read_minhashes
from corpus_assets.engine.graph import PARTITIONED
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.resources.pool import Pool
from tests.dedup.texts import deliver, edited, finding, han, removals, similarity, text, words
from tests.workshop import Workshop

ARTICLE = text("article")


def chat(*turns):
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


def test_short_texts_match_only_exactly_and_figures_are_never_folded(shop):
    header = "Item Unit Price Quantity Total\n"
    tables = {f"table{n}": header + "\n".join(f"pears kg {n + k} {n * k} {n}{k}" for k in range(9)) for n in (3, 40)}
    short = {"a": "早安", "b": "谢谢", "c": "x = 1", "d": "早安", "e": "12+30=42", "f": "7-5=2", "g": "早安！"}
    deliver(shop, "web", short | tables)
    shop.build()
    assert removals(shop) in ({"a": ("exact_duplicate", "d", 1)}, {"d": ("exact_duplicate", "a", 1)})


def test_with_no_duplicates_everything_is_kept_and_every_check_passes(shop):
    deliver(shop, "web", {str(n): text(n) for n in range(20)})
    shop.build()
    assert removals(shop) == {}
    assert all(finding(shop, name).passed for name in ("removed_share", "duplicates_left", "domain_shares"))


def test_sliding_windows_are_never_removed_through_a_chain(shop):
    whole = words("long", 500)
    windows = {str(n): " ".join(whole[10 * n : 10 * n + 200]) for n in range(30)}
    deliver(shop, "web", windows)
    shop.build()
    removed = removals(shop)
    assert len(removed) > 15
    for name, (reason, keeper, alike) in removed.items():
        assert reason == "near_duplicate"
        assert alike == similarity(windows[name], windows[keeper]) >= 0.8
    kept = sorted(int(name) for name in windows if name not in removed)
    assert kept[0] <= 2 and kept[-1] >= 27


def test_against_brute_force_nothing_below_the_threshold_goes_and_no_pair_well_above_stays(shop):
    draw = random.Random(1)
    texts = {f"{n}.{k}": edited(text(n), draw.randrange(7), (n, k)) for n in range(40) for k in range(4)}
    deliver(shop, "web", texts)
    shop.build()
    removed = removals(shop)
    assert all(alike == similarity(texts[name], texts[keeper]) >= 0.8 for name, (_, keeper, alike) in removed.items())
    for _, family in itertools.groupby((name for name in texts if name not in removed), lambda name: name[:-2]):
        assert all(similarity(texts[a], texts[b]) < 0.85 for a, b in itertools.combinations(family, 2))
    clusters = shop.sql("SELECT count(*), cluster_size FROM documents WHERE dup_id NOT NULL GROUP BY dup_id, 2")
    assert all(members == size for members, size in clusters)
    pairs = finding(shop, "threshold_pairs").evidence
    assert {(pair["fate"], pair["similarity"] >= 0.8) for pair in pairs} == {("removed", True), ("kept", False)}
    assert not finding(shop, "removed_share").passed


def test_one_survivor_whatever_the_workers_the_tasks_or_the_order_of_files(shop, tmp_path, monkeypatch):
    other = Workshop(tmp_path / "other")
    dates = ["2026-03-02", "2026-03-01", "2026-03-03"]
    for project, order in ((shop, dates), (other, dates[::-1])):
        for date in order:
            documents = {date: ARTICLE, f"near {date}": edited(text("b"), 1, date), f"own {date}": text(date)}
            deliver(project, "web", documents, f"{date}.jsonl")
    shop.build()
    monkeypatch.setattr("corpus_assets.resources.pool._WORTH_WORKERS", 0)
    for module, name in ((bands, "KEYS_PER_TASK"), (spliced, "KEYS_PER_TASK"), (verify, "_PAIRS_PER_TASK")):
        monkeypatch.setattr(module, name, 1)
    other.build(Targets(PARTITIONED))
    with Pool(4) as pool:
        other.build(compute=pool)
    assert {keeper for _, keeper, _ in removals(shop).values()} == {"2026-03-01", "near 2026-03-01"}
    assert len(removals(shop)) == 4
    assert removals(shop) == removals(other)
    assert shop.train == other.train


def test_the_survivor_has_a_weight_then_priority_then_age_and_another_takes_its_place(shop):
    def survivors():
        shop.build()
        return [name for name, reason in shop.fates().items() if not reason and "own" not in name]

    for source, date in (("old", "2020-01-01"), ("new", "2026-01-01"), ("rich", "2027-01-01")):
        deliver(shop, source, {source: edited(ARTICLE, 1, source), f"own {source}": text(source, 400)}, f"{date}.jsonl")
    assert survivors() == ["old"]
    shop.set("sources.rich.priority", 5)
    assert survivors() == ["rich"]
    shop.set("mixture.weights", {"old": 1, "new": 1})
    shop.set("domains.old.rules.too_short.min", 300)
    assert survivors() == ["new"]
    for key in ("mixture.weights", "sources.new", "domains.new"):
        shop.set(key, None)
    assert survivors() == ["rich"]


def test_conversations_are_compared_without_their_system_prompt_and_never_lose_to_web_text(shop):
    prompt = ("system", text("prompt", 600))
    talks = {str(n): chat(prompt, ("user", text(("u", n), 8)), ("assistant", text(("a", n), 12))) for n in range(1000)}
    talks["again"] = chat(("system", "Be brief."), *[(m["role"], m["content"]) for m in talks["0"]["messages"][1:]])
    talks["long"] = chat(("user", "Tell me"), ("assistant", ARTICLE))
    deliver(shop, "talk", talks, "2026-05-01.jsonl")
    deliver(shop, "web", {"page": ARTICLE}, "2020-01-01.jsonl")
    shop.set("sources.web.priority", 9)
    shop.build()
    removed = removals(shop)
    assert removed.pop("page")[:2] == ("near_duplicate", "long")
    assert removed in ({"0": ("exact_duplicate", "again", 1)}, {"again": ("exact_duplicate", "0", 1)})
    shop.set("mixture.weights", {"web": 1})
    shop.build()
    assert not {"page", "long"} & set(removals(shop))


def test_statutes_that_differ_in_one_word_both_stay_and_their_reprint_goes(shop):
    should, must = (f"{han(1, 500)}{word}{han(2, 500)}" for word in ("应当", "必须"))
    deliver(shop, "law", {"should": should, "must": must}, "2026-01-01.jsonl", profile="legal")
    deliver(shop, "law", {"copy": must}, "2026-01-02.jsonl")
    deliver(shop, "web", {"reprint": f"转载{must}"}, "2020-01-01.jsonl")
    shop.build()
    assert {name: fate[:2] for name, fate in removals(shop).items()} == {
        "copy": ("exact_duplicate", "must"),
        "reprint": ("near_duplicate", "must"),
    }
    shop.set("sources.web.priority", 1)
    shop.build()
    assert set(removals(shop)) == {"copy"}


def test_reindenting_code_hides_nothing_and_its_operators_count(shop):
    names = words("code", 90)
    lines = [f"{a} = {b} + {c}" for a, b, c in zip(names[::3], names[1::3], names[2::3], strict=True)]
    source = "def run():\n" + "".join(f"    {line}\n" for line in lines)
    deliver(shop, "code", {"spaces": source}, "2026-01-01.jsonl", profile="code")
    others = {"tabs": source.replace("    ", "\t").replace(" + ", "+"), "minus": source.replace("+", "-")}
    deliver(shop, "code", others, "2026-01-02.jsonl")
    shop.build()
    assert removals(shop) == {"tabs": ("near_duplicate", "spaces", 1)}


def test_each_domain_has_its_threshold_and_pairs_across_have_theirs(shop):
    close = edited(ARTICLE, 3)
    deliver(shop, "loose", {"a": ARTICLE, "b": text(1)}, "2026-01-01.jsonl")
    deliver(shop, "loose", {"a2": close}, "2026-01-02.jsonl")
    deliver(shop, "strict", {"b2": edited(text(1), 3), "c": text(2), "c2": edited(text(2), 3)}, dedup={"near": 0.95})
    # The same text as one that goes, but held to its own domain's threshold.
    deliver(shop, "strict", {"a3": close}, "more.jsonl")
    shop.build()
    assert set(removals(shop)) == {"a2"}
    shop.set("dedup.across", 0.8)
    assert not {"signatures", "tokens"} & set(shop.build())
    assert set(removals(shop)) == {"a2", "a3", "b2"}


def test_a_spliced_repost_goes_and_names_the_documents_it_was_taken_from(shop):
    def page(*parts):
        return "\n\n".join(text(part, 40) for part in parts)

    pages = {name: page(*(f"{name}{n}" for n in range(6))) for name in "abc"}
    pages |= {"splice": "Our digest\n" + page("a1", "b4", "a2", "c0"), "half": page("b1", "b2", "own", "more")}
    pages |= {"part1": page("p", "q", "r"), "part2": page("s", "t", "u"), "whole": page(*"pqrstu")}
    deliver(shop, "web", pages | {"original": page("x", "y", "z")}, "2026-01-01.jsonl")
    deliver(shop, "web", {"again": pages["splice"], "reply": page("x", "y", "z", "v", "w")}, "2026-01-02.jsonl")
    shop.build()
    removed = removals(shop)
    assert set(removed) == {"splice", "again", "whole"}
    assert removed["splice"] == removed["again"] == ("spliced_duplicate", "a", pytest.approx(160 / 162))
    assert shop.sql("SELECT len(spliced_from) FROM duplicates WHERE dup_of NOT NULL ORDER BY 1") == [(2,), (3,), (3,)]


def test_a_flood_of_copies_and_a_huge_bucket_take_few_comparisons_a_document(shop, monkeypatch):
    compared = []
    measure = verify.Verifier.similarities
    monkeypatch.setattr(
        verify.Verifier, "similarities", lambda self, a, b: compared.append(len(a)) or measure(self, a, b)
    )
    page, template = text("page", 60), text("template", 60)
    documents = {f"copy{n}": page for n in range(2000)} | {f"near{n}": f"{page} {n}" for n in range(2000)}
    deliver(shop, "web", documents | {f"form{n}": f"{template} {text(n, 12)}" for n in range(2000)})
    shop.build()
    assert sum(name.startswith("form") for name in removals(shop)) == 0
    assert len(removals(shop)) == 3999
    assert sum(compared) < 60 * 4000


def test_a_rebuild_reads_only_the_text_of_new_candidates_and_equals_a_fresh_build(shop, monkeypatch):
    deliver(
        shop, "web", {"a": text(1), "a2": edited(text(1), 1), "b": text(2), "tiny": text(3, 30)}, "2026-01-01.jsonl"
    )
    shop.build()
    read = []
    shingle = verify._shingle
    monkeypatch.setattr(verify, "_shingle", lambda task: read.append(len(task[1])) or shingle(task))
    shop.set("domains.web.rules.too_short.min", 50)
    assert "duplicates" in shop.build()
    assert read == []
    deliver(shop, "web", {"b2": edited(text(2), 1), "c": text(4)}, "2026-01-02.jsonl")
    shop.build()
    assert read == [1, 1]
    assert shop.snapshot.whole == shop.fresh().snapshot.whole


def test_the_stages_import_no_compiled_code_until_they_need_it():
    modules = ("duplicates", "selection", "contamination", "eval_index", "eval_matches", "protected", "validation")
    imports = ", ".join(f"corpus_assets.dedup.{module}" for module in modules)
    subprocess.run([sys.executable, "-c", f"import sys, {imports}; assert 'numba' not in sys.modules"], check=True)


def test_a_corpus_with_no_eligible_document_has_no_duplicates(shop):
    deliver(shop, "web", {"a": "Hi", "b": "Hi"}, rules={"too_short": {"min": 9}})
    shop.build(Targets([*PARTITIONED, "selection"]))
    assert Survey(shop.project).state.whole["selection"][""].stats["domains"]["web"]["drop_reason.too_short"] == 2


def test_the_audits_find_what_dedup_left(shop, monkeypatch):
    monkeypatch.setattr(bands.Bands, "buckets", lambda self, among: [])
    masked = {f"mail{n}": f"Write to tea{n}@example.org" for n in range(2)}
    deliver(shop, "web", {f"{n}.{k}": edited(text(n), k) for n in range(9) for k in (0, 1)} | masked)
    shop.set("domains.web.dedup.near", 0.9)
    shop.build()
    left = finding(shop, "duplicates_left")
    assert not left.passed
    exact, near = left.evidence
    assert (exact["left"], exact["sampled"]) == (1, 20)
    assert 7 <= near["left"] <= 9


def test_stored_signatures_work_in_datasketchs_index(shop):
    deliver(shop, "web", {"a": ARTICLE, "a2": edited(ARTICLE, 1), "b": text(2), "short": "Hello"})
    shop.build()
    names = dict(shop.sql("SELECT doc_id, source_id FROM documents"))
    signatures = {names[doc_id]: signature for doc_id, signature in read_minhashes(shop.root)}
    index = MinHashLSH(0.7)
    for name, signature in signatures.items():
        index.insert(name, signature)
    assert set(signatures) == {"a", "a2", "b"}
    assert sorted(index.query(signatures["a"])) == ["a", "a2"]

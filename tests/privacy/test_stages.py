import pytest
from tokenizers import Tokenizer

from corpus_assets.errors import CorpusError
from tests.prose import chinese

ROSTER = "\n".join(f"客户{n} 138{n * 7919:08} user{n}@example.com" for n in range(1, 30))


def test_a_dense_document_is_dropped_and_its_threshold_masks_nothing_again(shop):
    shop.deliver("web", [ROSTER, chinese(1) + "电话13800138000。"])
    shop.set("domains.web.profile", "none")
    shop.build()
    assert shop.fates() == {"web/part/0": "personal_data", "web/part/1": None}
    shop.set("domains.web.pii.dense_share", False)
    assert not {"masked", "tokens"} & set(shop.build())
    assert set(shop.fates().values()) == {None}
    drift = shop.snapshot.checks["privacy_review.masking_drift"]
    assert not drift.passed and "domains.web.pii.strategy: synthesize" in drift.message
    assert drift.evidence[0]["placeholders_per_million_tokens"] > 5000 and drift.evidence[0]["shift"] > 0.1


def test_the_review_list_names_documents_and_lines(shop):
    shop.deliver("web", [chinese(1), chinese(2) + "\n她是女的，性别：女，生日1990年3月7日。"])
    shop.build()
    listed = shop.sql("SELECT source_id, reason, r.line FROM privacy_review r JOIN documents USING (doc_id)")
    assert listed == [("web/part/1", "quasi_identifiers", 2)]
    assert shop.snapshot.checks["privacy_review.masking_drift"].passed


def test_an_excerpt_never_shows_half_of_an_identifier(shop):
    key = "sk-" + "a1B2" * 55
    shop.deliver("web", ["甲" * 155 + "13800138000" + chinese(1), f"{key} " + "乙" * 172 + "13800138000"])
    shop.set("domains.web.profile", "none")
    shop.build()
    assert shop.sql("SELECT excerpt FROM excerpts") == [("甲" * 155 + "[PHON",), ("[SECRET]",)]


def test_a_bad_recogniser_is_refused_with_its_line(shop):
    shop.stock(1).set("domains.zh.pii.recognizers.staff.pattern", "S(")
    with pytest.raises(CorpusError, match=r"corpus.yaml:\d+: .*pattern: is not a regular expression"):
        shop.build()


def test_a_planted_identifier_is_in_no_release_report_log_or_dagster_storage(shop, caplog):
    planted = ("13857204961", "qiu.wenlan@example.org", "邱文澜")
    line = "联系人：{2}，电话{0}，邮箱{1}。".format(*planted)
    kept = {"id": "kept", "text": line + chinese(1), "title": line, "author": planted[1]}
    shop.deliver("web", [kept, kept | {"id": "copy"}, {"id": "short", "text": planted[0]}, chinese(2)])
    shop.write("data/web/torn.jsonl", f'{{"text": "{chinese(3)}"}}\n{{"text": "{line}\n')
    shop.recipe.pop("tokenizer")
    shop.set("vocab_size", 400)
    shop.set("sources.web.origin", "sent by desk@example.org")
    results = [shop.run("build"), shop.run("report"), shop.run("why", "copy"), shop.run("why", "short")]
    results.append(shop.run("export", "jsonl", "--meta", "--to", shop.root / "exported"))
    assert [result.exit_code for result in results] == [0] * 5, [result.output for result in results]
    tokenizer = Tokenizer.from_file(str(shop.root / "releases/main/tokenizer.json"))
    trained = tokenizer.decode([int(token) for sample in shop.release() for token in sample])
    assert "联系人：[NAME]，电话[PHONE]，邮箱[EMAIL]。" in trained
    assert "sent by \\[EMAIL\\]" in (shop.root / "releases/main/README.md").read_text()
    private = (shop.root / "data", shop.project.store.root / "objects")
    files = [path for path in shop.root.rglob("*") if path.is_file() and not any(map(path.is_relative_to, private))]
    assert {".db", ".html", ".bin", ".jsonl"} <= {path.suffix for path in files}
    shown = {path: path.read_bytes() for path in files}
    shown["output"] = "".join([trained, caplog.text, *(result.output for result in results)]).encode()
    spellings = [*(value.encode() for value in planted), planted[2].encode("unicode_escape")]
    assert [(place, value) for place, content in shown.items() for value in spellings if value in content] == []

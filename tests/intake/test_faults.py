"""Faults of reading that corpus tools are known for."""

import gzip
import io
import json
import shutil
import zipfile

import pytest

from benchmarks.writers import WRITERS, jsonl, tarred, zipped, zstd
from corpus_assets.errors import CorpusError
from corpus_assets.intake import containers, decoding, extract
from corpus_assets.resources.pool import Pool
from tests.prose import chinese, english

MANY = [{"id": str(n), "text": english(n) + ', "quoted"'} for n in range(60)]


@pytest.mark.parametrize("ending", [ending for ending in WRITERS if ending != "tsv"])
def test_a_file_cut_short_fails_its_partition_by_name(read, ending):
    content = WRITERS[ending](MANY)
    with pytest.raises(CorpusError, match=rf"part\.{ending}.* is cut short"):
        read({f"part.{ending}": content[: len(content) * 3 // 5]})


def test_a_tar_cut_between_two_files_is_cut_short(read):
    with pytest.raises(CorpusError, match="cut short"):
        read({"a.tar": tarred({"a.txt": b"one", "b.txt": b"two"})[:1024]})


def test_nothing_half_read_is_released(shop):
    shop.stock(3).deliver("en", gzip.compress(jsonl(MANY))[:-20], "2026-03-03.jsonl.gz")
    with pytest.raises(CorpusError, match=r"en\|2026-03-03 failed: 2026-03-03.jsonl.gz is cut short"):
        shop.build()
    assert not (shop.root / "releases").exists()


@pytest.mark.parametrize(("ending", "pack"), [("gz", gzip.compress), ("zst", zstd)])
def test_every_frame_is_read_and_an_empty_file_is_no_error(read, ending, pack):
    found = read({f"a.jsonl.{ending}": pack(jsonl(MANY[:2])) + pack(jsonl(MANY[2:5])), f"b.jsonl.{ending}": pack(b"")})
    assert (found["source_id"], found.rejects) == (list("01234"), [])


def test_only_a_line_feed_ends_a_record(read):
    assert read({"a.jsonl": ["one\u2028two\x85three"]})["text"] == ["one\u2028two\x85three"]


@pytest.mark.parametrize("first", [True, False])
def test_a_bad_record_is_mended_or_rejected_alone(read, first):
    lines = ['{"text":"cut \\ud83d here"}', '{"text": null}', '{"text": "last", "score": NaN}']
    lines.insert(0 if first else 1, '{"text": "broken')
    found = read({"a.jsonl": "\n".join(lines) + "\n"})
    assert found["text"] == ["cut \ufffd here", "last"]
    assert found.rejects == [(1 if first else 2, "not valid JSON"), (3, "its text is null")]


def test_a_mostly_unreadable_file_fails_and_names_the_cause(read):
    with pytest.raises(
        CorpusError, match=r"a.jsonl is mostly unreadable: 20 of 23 records, first on line 4: not valid"
    ):
        read({"a.jsonl": jsonl(MANY[:3]) + b"<p>oops</p>\n" * 20})


@pytest.mark.parametrize("record", [{"story": "a", "teaser": "b"}, {"content": "a", "body": "b"}])
def test_an_unclear_text_field_is_asked_for(read, record):
    first, second = record
    with pytest.raises(CorpusError, match=rf"`{first}`, `{second}`.*`sources.s.fields.text`"):
        read({"a.jsonl": [record]})
    assert read({"a.jsonl": [record]}, fields={"text": second})["text"] == ["b"]


def test_the_first_row_of_a_table_with_no_header_is_masked_in_the_message(read):
    with pytest.raises(CorpusError, match=r"\[EMAIL\]"):
        read({"a.csv": "1,write to tea@example.org\n2,or call\n"})


def test_a_field_that_comes_late_is_in_meta(read):
    records = [{"text": "中", "early": None}] * 4999 + [{"text": "中", "early": 1, "late": {"a": [2]}}]
    assert json.loads(read({"a.jsonl": records})["meta"][-1]) == {"early": 1, "late": {"a": [2]}}


def test_ids_stay_exact_and_doc_ids_unique(read):
    ids = [7, "7b", "007", 18446744073709551617, "03-04-2021", 7, "7"]
    found = read({"a.jsonl": [{"id": own, "text": "same"} for own in ids]})
    assert (found["source_id"], len(set(found["doc_id"]))) == (list(map(str, ids)), len(ids))


def test_a_40_mb_record_is_read(read):
    found = read({"a.jsonl": ["before", "word " * 8_000_000, "after"]}, domain={"profile": "code"})
    assert list(map(len, found["text"])) == [6, 40_000_000, 5]


def test_a_record_past_a_limit_is_rejected_alone(read, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_RECORD", 2 << 20)
    deep = [b'{"text": "deep", "x": ' + b"[" * depth + b"]" * depth + b"}\n" for depth in (150, 250, 50_000)]
    found = read({"a.jsonl": jsonl([{"text": "a"}, {"text": "x" * (3 << 20)}, {"text": "b"}]) + b"".join(deep)})
    assert found["text"] == ["a", "b", "deep"]
    assert [(line, reason.split()[-1]) for line, reason in found.rejects] == [
        (2, "record"),
        (5, "nesting"),
        (6, "nesting"),
    ]


def test_a_file_that_expands_or_nests_without_end_is_refused(read, monkeypatch):
    monkeypatch.setattr(containers, "FREE_EXPANSION", 1 << 20)
    with pytest.raises(CorpusError, match="expands to over 200 times"):
        read({"a.jsonl.zst": zstd(b"\n" * (8 << 20))})
    content = b"text"
    for _ in range(8):
        content = zipped({"a.zip": content})
    with pytest.raises(CorpusError, match="layers deep"):
        read({"a.zip": content})


def test_files_with_odd_names_are_all_read(read):
    names = ["a/part.jsonl", "b/part.jsonl", "新闻, 三月.jsonl", "shard[1].jsonl", "it's.jsonl"]
    found = read({name: [{"id": 1, "text": "same"}] for name in names})
    assert (found["source_file"], len(set(found["doc_id"]))) == (sorted(names), 5)


@pytest.mark.parametrize("route", [{}, {"zh": "other"}])
def test_pieces_give_the_ids_of_an_uncut_file_on_any_number_of_workers(read, monkeypatch, route):
    files = {"a.jsonl": [{"text": (chinese, english)[n % 2](n % 50, 20)} for n in range(900)]}
    whole = read(files)
    monkeypatch.setattr(extract, "PIECE_BYTES", 1 << 18)
    cut = read(files, domain={"route": route})
    assert len(cut.outputs[0].stats["shards"]) >= 4
    assert dict(zip(cut["line"], cut["doc_id"], strict=True)) == dict(zip(whole["line"], whole["doc_id"], strict=True))
    assert len(set(cut["doc_id"])) == 900
    if route:
        monkeypatch.setattr("corpus_assets.engine.intake._WORTH_SPREADING", 1)
        with Pool(2) as pool:
            assert read(files, domain={"route": route}, compute=pool).outputs == cut.outputs


def test_a_skipped_file_inside_an_archive_that_workers_share_is_listed(read, monkeypatch):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("a.jsonl", jsonl(MANY))
        archive.writestr("b.pdf", "%PDF")
    monkeypatch.setattr("corpus_assets.engine.intake._WORTH_SPREADING", 1)
    with Pool(2) as pool:
        pool.prepare([], 1 << 30)
        (output,) = read({"a.zip": content.getvalue()}, compute=pool).outputs
    assert (output.stats["documents"], output.stats["skipped"]) == (len(MANY), 1)


def test_after_a_file_is_deleted_or_replaced_the_build_equals_a_fresh_one(shop):
    shop.stock(4).build()
    (shop.root / "data/zh/2026-03-01.jsonl").unlink()
    shop.deliver("en", [english(n) for n in range(5)], "2026-03-02.jsonl")
    shop.build()
    assert shop.train == shop.fresh().train
    assert shop.sql("SELECT count(*) FROM documents") == [(13,)]


def test_a_source_that_is_suddenly_empty_stops_the_build(shop):
    shop.stock(4).build()
    shutil.rmtree(shop.root / "data/zh")
    (shop.root / "data/zh").mkdir()
    with pytest.raises(CorpusError, match=r"holds no files.*allow_empty"):
        shop.build()
    shop.set("sources.zh.allow_empty", True)
    shop.build()
    assert shop.sql("SELECT DISTINCT source FROM documents") == [("en",)]


def test_the_intake_record_counts_names_and_masks(shop):
    shop.deliver("s", [{"text": f"Write to tea@example.org. {english(1)}", "topic": "a"}, {"text": None}])
    shop.deliver("s", b"\x89PNG", "logo.png")
    shop.build()
    [row] = shop.sql("SELECT files, records, documents, rejects, fields, skipped_files, sample[1].excerpt FROM intake")
    assert row[:5] == (2, 2, 1, 1, {"text": 2, "topic": 1})
    assert row[5][0].startswith("logo.png: ") and row[6].startswith("Write to [EMAIL].")

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.writers import WRITERS, delimited, jsonl, sqlite, tarred, warc_entry, workbook, zipped, zstd
from corpus_assets.errors import CorpusError
from corpus_assets.intake.readers import read_records
from tests.prose import chinese, english

POSTS = [{"id": f"p{n}", "text": (chinese, english)[n % 2](n) + '\n\n"Well", she said; 镕'} for n in range(4)]
TEXTS = [post["text"] for post in POSTS]
# What a spreadsheet cannot hold is left out: control codes, a leading `=`, and spaces at a cell's ends.
_CHARACTERS = st.sampled_from(",;|\t\n\"\\'{}[] \u2028\x85中é😀") | st.characters(
    categories=["L", "N", "P", "Sc", "So"]
)
_CELLS = st.text(_CHARACTERS, min_size=1, max_size=30).map(str.strip).filter(bool)


@pytest.mark.parametrize("ending", WRITERS)
@settings(max_examples=8)
@given(rows=st.lists(st.tuples(_CELLS, _CELLS), min_size=1, max_size=6))
def test_any_records_in_any_format_read_back_the_same(ending, rows):
    records = [{"id": f"r{n}", "text": text, "note": note} for n, (text, note) in enumerate(rows)]
    names = ("id", "text") if ending == "wet" else ("id", "text", "note")
    found = [record for _, record in read_records(WRITERS[ending](records), f"part.{ending}")]
    assert [[record[name] for name in names] for record in found] == [[r[name] for name in names] for r in records]


def test_every_format_gives_the_same_documents(read):
    found = read({f"part.{ending}": write(POSTS) for ending, write in WRITERS.items()})
    assert found["text"] == TEXTS * len(WRITERS)
    assert found["source_id"] == ["p0", "p1", "p2", "p3"] * len(WRITERS)
    assert len(set(found["doc_id"])) == len(found.documents)


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_in_another_encoding_equals_the_clean_one(read, encoding):
    files = {f"a.{ending}": WRITERS[ending](POSTS) for ending in ("jsonl", "json", "csv")} | {
        "b.txt": TEXTS[0].encode()
    }
    saved = {
        name: content.decode().replace("\r\n", "\n").replace("\n", "\r\n").encode(encoding)
        for name, content in files.items()
    }
    assert read(saved).documents == read(files).documents


def test_big5_is_detected_and_simplified_on_request(read):
    text = "臺灣的鐵路沿著海岸線興建，連接了許多重要的城市與港口，對經濟發展有很大的幫助。"
    assert read({"a.txt": text.encode("big5")})["text"] == [text]
    assert "铁路" in read({"a.txt": text.encode("big5")}, simplify=True)["text"][0]


def test_the_source_overrules_the_detector(read):
    assert read({"a.txt": "Привет".encode("koi8-r")}, encoding="KOI8-R")["text"] == ["Привет"]


def test_gbk_after_a_long_ascii_start_is_detected(read):
    content = jsonl([{"text": english(1)}] * 1500 + POSTS).decode().encode("gbk")
    assert read({"a.jsonl": content})["text"][-4:] == TEXTS


def test_one_spoilt_character_does_not_garble_its_neighbours(read):
    found = read({"a.jsonl": jsonl(POSTS) + b'{"text": "\xe4\xb8"}\n'})
    assert (found["text"], found.rejects) == (TEXTS, [(5, "not valid UTF-8")])
    spoilt = chinese(1, 60).encode("gbk")[:-1] + b"\n" + chinese(2).encode("gbk")
    with pytest.raises(CorpusError, match="`encoding`"):
        read({"a.csv": b"text\n" + spoilt})


@pytest.mark.parametrize("field", ["Text", "content", "正文", " TEXT "])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_table_is_read_under_its_title_and_around_empty_rows(read, field, delimiter):
    table = delimited([{"ID": post["id"], field: post["text"]} for post in POSTS], delimiter)
    found = read({"a.csv": f"Posts, March 2026\n{delimiter}\n".encode() + table + f"\n{delimiter}\n".encode()})
    assert (found["text"], found["source_id"], found["line"][0]) == (TEXTS, ["p0", "p1", "p2", "p3"], 4)


def test_spaces_typed_after_separators_are_no_part_of_the_text(read):
    assert read({"a.csv": 'id, text\n1, "one, two"\n'})["text"] == ["one, two"]
    assert read({"a.csv": "id,text\n1,  indented\n"})["text"] == ["  indented"]


@pytest.mark.parametrize(("ending", "encoding"), [("jsonl", "utf-16"), ("json", "gb18030"), ("csv", "utf-16")])
def test_a_file_of_many_chunks_reads_whole(ending, encoding):
    content = WRITERS[ending](POSTS * 700).decode().encode(encoding)
    assert [record for _, record in read_records(content, f"a.{ending}")] == POSTS * 700


def test_one_column_keeps_its_commas_and_semicolons(read):
    assert read({"a.csv": "text\nfirst; one, two\nsecond; three\n"})["text"] == ["first; one, two", "second; three"]


def test_a_stray_quote_spoils_one_row_at_most(read):
    assert read({"a.tsv": 'id\ttext\n1\t"Go" he said\n2\t"open\n3\tplain\n'})["text"] == [
        '"Go" he said',
        '"open',
        "plain",
    ]
    found = read({"a.csv": 'id,text\n1,"open\n2,plain\n3,"quoted, whole"\n4,one,too many\n'})
    assert (found["text"], [line for line, _ in found.rejects]) == (["plain", "quoted, whole"], [2, 5])


def test_a_workbook_gives_every_sheet_or_the_named_one(read):
    book = workbook(
        a=[["March"], [], ["编号", "正文"], [7, "one"], [], [8, "two"]],
        b=[["text"], ["three"]],
        c=[],
        d=[["Total"], [3]],
    )
    found = read({"x.xlsx": book})
    assert (found["source_id"], found["line"]) == (["7", "8", None], [4, 6, 2])
    assert found["source_file"] == ["x.xlsx/a", "x.xlsx/a", "x.xlsx/b"]
    assert found.skipped == [("x.xlsx/d", "a sheet with no text field")]
    assert read({"x.xlsx": book}, table="b")["text"] == ["three"]


def test_a_database_needs_a_table_or_a_query_when_it_has_several(read):
    files = {"x.db": sqlite(posts=POSTS, users=[{"name": "a"}])}
    with pytest.raises(CorpusError, match=r"posts, users.*`table`"):
        read(files)
    assert read(files, table="posts")["text"] == TEXTS
    assert read(files, query="SELECT text FROM posts WHERE id = 'p1'")["text"] == TEXTS[1:2]
    with pytest.raises(CorpusError, match=r"`query` failed.*readonly"):
        read(files, query="DELETE FROM posts")
    with pytest.raises(CorpusError, match="not in its database yet"):
        read(files | {"x.db-wal": b"7\x7f"}, table="posts")


def test_a_duckdb_query_reads_that_file_alone(read, tmp_path):
    (tmp_path / "other.csv").write_text("text\nelsewhere\n")
    with pytest.raises(CorpusError, match="`query` failed"):
        read({"x.duckdb": WRITERS["duckdb"](POSTS)}, query=f"FROM '{tmp_path}/other.csv'")


def test_plain_text_is_a_document_a_file_a_line_or_a_block(read):
    files = {"a.txt": "one\r\ntwo\r\n \r\n\r\nthree"}
    assert read(files)["text"] == ["one\ntwo\n \n\nthree"]
    assert read(files, split="line")["line"] == [1, 2, 5]
    assert [(d["line"], d["text"]) for d in read(files, split="block").documents] == [(1, "one\ntwo"), (5, "three")]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(POSTS),
        json.dumps({"version": 2, "data": POSTS}),
        json.dumps({"version": 2, "data": POSTS}, indent=2),
        "\n".join(json.dumps(post, indent=2) for post in POSTS),
        "[" + ",\n".join(map(json.dumps, POSTS)) + "]",
        json.dumps(TEXTS),
        json.dumps({post["id"]: {"text": post["text"]} for post in POSTS}),
        json.dumps({name: {row: post[name] for row, post in enumerate(POSTS)} for name in ("id", "text")}),
        jsonl(POSTS),
    ],
    ids=range(9),
)
def test_json_is_read_in_whichever_shape_it_has(read, content):
    assert read({"a.json": content})["text"] == TEXTS


def test_archives_are_read_in_place_and_what_is_skipped_is_named(read):
    inner = gzip.compress(tarred({"b/c.md": b"# Notes", "logo.png": b"\x89PNG"}))
    archive = zipped(
        {"a.jsonl.zst": zstd(jsonl(POSTS)), "in.tgz": inner, "__MACOSX/._a": b"\0", "core": b"\0\1\2" * 99}
    )
    found = read({"all.zip": archive, "empty.txt": b"", "info.json": '{"rows": 4}', "x.pdf": "%PDF-1.4"})
    assert found["source_file"] == ["all.zip/a.jsonl.zst"] * 4 + ["all.zip/in.tgz/b/c.md"]
    assert sorted(dict(found.skipped)) == ["all.zip/core", "all.zip/in.tgz/logo.png", "empty.txt", "info.json", "x.pdf"]


def test_a_zip_made_by_chinese_windows_keeps_its_names(read):
    name = "新闻资料/三月的文章.txt".encode("gbk")
    archive = zipped({"x" * len(name): b"words"}).replace(b"x" * len(name), name)
    assert read({"a.zip": archive})["source_file"] == ["a.zip/新闻资料/三月的文章.txt"]


def test_a_source_tree_is_read_as_text_less_what_is_excluded(read):
    files = {"a.py": "s = 'e\u0301\u200b'\r\n", "t.csv": "a,b\n", "vendor/x/b.js": "f()", "lib/c.min.js": "g()"}
    found = read(files, format="text", exclude=["vendor", "*.min.js"], domain={"profile": "code"})
    assert (found["source_id"], found["text"]) == (["a.py", "t.csv"], ["s = 'e\u0301\u200b'\n", "a,b\n"])


def test_a_crawl_gives_its_pages_and_rejects_the_rest_one_by_one(read):
    page = f"<title>Mills - Town News</title><article><p>{english(1)}</p><p>{english(2)}</p></article>".encode()
    entries = [
        warc_entry("info", b"software: x", "warcinfo"),
        warc_entry("a", gzip.compress(page), "response", "200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip"),
        warc_entry("b", page, "response", "404 Not Found"),
        warc_entry("c", b"\x89PNG", "response", "200 OK\r\nContent-Type: image/png"),
        warc_entry("d", b"<div>" * 60_000, "response", "200 OK"),
    ]
    found = read({"crawl.warc.gz": b"".join(map(gzip.compress, entries))})
    assert (found["title"], found["url"]) == (["Mills"], ["https://example.org/a"])
    assert (found["text"], str(found["timestamp"][0])) == ([f"{english(1)}\n{english(2)}"], "2026-03-01 08:00:00")
    assert [line for line, _ in found.rejects] == [3, 4, 5]

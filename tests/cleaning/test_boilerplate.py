import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_assets.cleaning.boilerplate import unwanted, without_lines
from corpus_assets.recipe.cleaning import EntryList
from tests.cleaning.texts import column, varied
from tests.prose import chinese

FOOTER = "本文由河畔日报编辑部整理，欢迎各位读者来信指正"


def cleaned(*texts):
    edits = without_lines(column(*texts), unwanted(("anywhere", "prose"), EntryList(), EntryList(), ()))
    return [text if new is None else new for text, new in zip(texts, edits["text"].to_pylist(), strict=True)]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("广告\n新的广告法今天生效。", "新的广告法今天生效。"),
        ("甲\n\n【点击展开】\n\n乙\n阅读全文 >>", "甲\n\n乙"),
        ("One.\n  CLICK HERE to subscribe!\nTwo.\n", "One.\nTwo.\n"),
        ("正文\n（责任编辑：小林）\n责任编辑应当核对引文。", "正文\n责任编辑应当核对引文。"),
        ("```\nloading\n```\n    loading\n# Contact us\n“Back to top!”\nSign in\n=======", None),
        ("问\x1e广告\n答", None),
    ],
)
def test_whole_lines_go_and_what_belongs_to_the_text_stays(text, left):
    assert cleaned(text) == [left or text]


@given(st.lists(st.lists(st.sampled_from(["广告", "Read more…", "正文", "广告法", "a", ""]), max_size=8), max_size=4))
def test_exactly_the_listed_lines_are_removed(documents):
    for lines, left in zip(documents, cleaned(*map("\n".join, documents)), strict=True):
        assert left.split() == [line for line in lines if line not in ("广告", "Read more…", "")]


def test_users_add_thousands_of_phrases_and_spare_others(shop):
    shop.write("phrases.txt", "\r\n".join(f"关注第{n}频道" for n in range(5000)).encode("gbk"))
    text = f"关注第4321频道\n{chinese(1)}\n广告"
    row = shop.clean([text], boilerplate={"phrases": "phrases.txt", "keep": ["广告"]})["0"]
    assert row["text"] == f"{chinese(1)}\n广告"
    assert shop.clean(boilerplate=False)["0"]["text"] == text


def test_a_sources_template_lines_are_mined_and_a_page_of_little_else_is_dropped(shop):
    contact = "有线索请拨打电话13800138000或写信到tea@example.org"
    pages = {n: f"{varied(n)}\n{FOOTER}\n{contact}" for n in range(40)} | {"bare": f"{FOOTER}\n" * 9 + varied(99, 1)}
    rows = shop.clean(pages)
    assert all(rows[str(n)]["text"] == varied(n) for n in range(40))
    assert "mostly_template" in rows["bare"]["fired"]
    pinned = b"".join(path.read_bytes() for path in (shop.root / "pinned").iterdir())
    assert b"13800138000" not in pinned


def test_a_small_source_and_an_encyclopedias_headings_lose_nothing(shop):
    few = [f"{varied(n)}\n{FOOTER}" for n in range(20)]
    assert [row["text"] for row in shop.clean(few).values()] == few
    (shop.root / "corpus.lock").unlink()
    entries = [f"{varied(n)}\n{'历史沿革' if n % 3 == 0 else ''}\n{varied(-n - 1)}" for n in range(60)]
    assert [row["text"] for row in shop.clean(entries).values()] == entries


def test_the_lines_of_copies_and_near_copies_are_left_for_dedup(shop):
    article = [varied(f"p{n}", 3) for n in range(8)]
    edited = [
        "\n".join(f"{line}{n}号" if n % 8 == place else line for place, line in enumerate(article)) for n in range(30)
    ]
    texts = ["\n".join(article)] * 20 + edited + [varied(n) for n in range(30)]
    rows = shop.clean([f"{text}\n{FOOTER}" for text in texts])
    assert [row["text"] for row in rows.values()] == texts


def test_a_template_that_arrives_later_is_listed_for_review_and_moves_no_pin(shop):
    shop.deliver("web", [f"{varied(n)}\n{FOOTER}" for n in range(35)], "2026-03-01.jsonl")
    shop.build()
    lock = (shop.root / "corpus.lock").read_bytes()
    shop.deliver(
        "web", [f"{varied(-n)}\n新版客户端已上线，咨询电话13800138000" for n in range(1, 9)], "2026-03-02.jsonl"
    )
    shop.build()
    assert shop.sql("SELECT source, line FROM templates") == [("web", FOOTER)]
    assert shop.sql("SELECT line, documents FROM new_templates") == [("新版客户端已上线，咨询电话[PHONE]", 8)]
    assert (shop.root / "corpus.lock").read_bytes() == lock

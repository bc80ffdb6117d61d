"""Each rule drops its kind of junk under its own name, and good text of every kind stays."""

import base64
import random
import re
from pathlib import Path

import pytest

from corpus_assets import CorpusError
from corpus_assets.cleaning.reference import rule_tables
from tests.cleaning.texts import shuffled, varied
from tests.prose import chinese, english

DRAW = random.Random(0)
QUOTED = "“It isn’t far,” she said. " + english(1, 4)
JUNK = {
    "stub": ("详情请见下文。", "too_short"),
    "utf-8 as latin": (chinese(1).encode().decode("cp1252", "replace"), "mojibake"),
    "utf-8 as gbk": (chinese(2).encode().decode("gbk", "ignore"), "mojibake"),
    "gbk as latin": (
        "".join(f"{s} " for s in re.findall("...", chinese(3))).encode("gbk").decode("latin-1"),
        "mojibake",
    ),
    "quotes": (QUOTED.encode().decode("cp1252", "replace"), "mojibake"),
    "binary": (english(2).replace(" ", " \ue000\u0600"), "control_characters"),
    "blob": (english(3, 2) + base64.b64encode(DRAW.randbytes(900)).decode(), "encoded_blob"),
    "advert": (varied(1, 80)[:2000] + "全场清仓低至一折，买一送一先到先得！" * 1000, "looped"),
    "table": ("\n".join(" | ".join(f"{DRAW.random():.2f}" for _ in range(6)) for _ in range(20)), "few_letters"),
    "emoji": (" ".join(f"{word}🎉🎈🎁" for word in english(4).split()), "symbols"),
    "lines": ("\n".join(DRAW.choices([english(n, 1) for n in range(8)], k=40)), "repeated_lines"),
    "terms": (
        " ".join(DRAW.choices(["装修公司", "的最低价", "二手房源", "搬家电话", "疏通管道", "上门开锁"], k=80)),
        "keyword_stuffing",
    ),
    "worked in": (english(5, 12).replace(" the ", " sneakers the sneakers "), "repeated_word"),
    "menu": ("首页 | 新闻 | 财经 | 体育 | 娱乐 | 关于我们 | 联系我们 | 我的订单 | 帮助中心", "no_sentences"),
    "letters": (shuffled(english(6, 10)), "no_language"),
    "half translated": ("".join(f"{chinese(n, 1)} {english(n, 1)} " for n in range(8)), "alternating_languages"),
}
GOOD = {
    "en": english(0, 80),
    "zh": chinese(0, 80),
    "quotes": QUOTED,
    "forum en": "so i finally got the bike back from the shop and it still makes that noise when i go up a hill\n"
    "has anyone else had this or is it just me",
    "forum zh": "今天下班去了那家新开的面馆 排队排了半个多小时 不过味道是真的不错 下次还想带我妈一起去",
    "verse": "月落小桥西，风来野渡低。\n一灯人未睡，几处夜乌啼。\n远水浮寒树，空山过旧蹊。",
    "french": "« Il a déjà été réparé\u00a0», dit le meunier à sa voisine. Après le marché, elle a mesuré la fenêtre "
    "et compté les poires qui restaient dans la caisse.",
    "link": english(7, 2) + " See https://example.org/r/gardening/comments/why_do_my_tomatoes_split_after_heavy_rain/",
    "spaced": ("\n" * 6).join(english(n, 2) for n in range(4)),
    "parallel": "\n".join(f"{chinese(n, 1)}\n{english(n, 1)}" for n in range(8)),
}


def test_each_kind_of_junk_is_dropped_under_its_own_name_and_good_text_is_not(shop):
    texts = {name: text for name, (text, _) in JUNK.items()} | {f"good {name}": text for name, text in GOOD.items()}
    assert shop.reasons(texts) == {name: reason for name, (_, reason) in JUNK.items()}


def test_every_rule_that_fires_is_recorded_and_the_first_is_the_reason(shop):
    row = shop.clean(["1 | 2 | 3"])["0"]
    assert row["drop_reason"] == "too_short"
    assert {"too_short", "few_letters", "no_sentences"} <= set(row["fired"])


def test_curated_text_meets_no_rule_and_loses_no_line(shop):
    texts = [text for text, _ in JUNK.values()] + ["广告\n" + chinese(1)]
    rows = shop.clean(texts, profile="none")
    assert not any(row["fired"] for row in rows.values())
    assert rows[str(len(JUNK))]["text"] == texts[-1]


def test_maths_keeps_its_formulas(shop):
    text = "Then\n$$\n" + " \\\\\n".join(f"a_{{{n}}} &= \\frac{{{n}}}{{{n + 1}}} x^{n}" for n in range(30)) + "\n$$"
    row = shop.clean([text], profile="math")["0"]
    assert (row["drop_reason"], row["text"]) == (None, text)


def test_age_goes_by_the_timestamp_and_a_record_with_none_stays(shop):
    stamps = {"old": "2019-12-31", "new": "2020-01-01", "fresh": "2026-02-20", "none": None}
    shop.deliver("web", [{"id": n, "text": english(n), "timestamp": t} for n, t in stamps.items()], "2026-03-01.jsonl")
    assert shop.reasons(rules={"too_old": {"min": "2020-01-01"}}) == {"old": "too_old"}
    assert shop.reasons(rules={"outdated": {"max": 30}}) == {"old": "outdated", "new": "outdated"}


def test_a_block_list_takes_hosts_with_their_subdomains_and_whole_path_segments(shop):
    shop.write("blocked.txt", "\ufeff# spam\r\nBad.example\r\n0.0.0.0 ads.test\r\nhttps://www.mixed.test/bad/\r\n")
    blocked = ["http://bad.example", "https://a.b.BAD.example:8080/x", "ads.test/1", "http://mixed.test/bad?p=1"]
    spared = ["http://notbad.example/", "http://ok.test/bad.example", "http://mixed.test/badminton", "", None]
    documents = {str(url): {"text": english(url), "url": url} for url in blocked + spared}
    assert shop.reasons(documents, block_urls="blocked.txt") == dict.fromkeys(blocked, "blocked_url")
    shop.clean(block_urls=["ok.test"])
    assert shop.computed == {"verdicts", "scores", "eligible"}


@pytest.mark.parametrize(
    ("preset", "reasons"),
    [
        ("gopher", {"short": "too_short", "tags": "hash_ratio", "twice": "duplicate_5gram_share"}),
        ("c4", {"short": "sentences", "tags": "sentences", "braces": "braces"}),
        ("popular", {"short": "characters", "twice": "character_4gram_share"}),
    ],
)
def test_a_preset_replaces_the_profiles_rules(shop, preset, reasons):
    good = (
        "The ferry leaves at six, when the tide allows. Most of its passengers work in town, and know each other well. "
        "They bring bicycles, dogs or crates of fish. Nobody minds a short delay. In winter, fog can hold everything "
        "up for hours, so a stove burns in the waiting room, with tea beside it."
    )
    tags = " ".join(f"#{word}" if n % 4 == 0 else word for n, word in enumerate(good.split())).rstrip(".")
    texts = {
        "good": good,
        "short": "It left at six.",
        "tags": tags,
        "twice": f"{good} {good}",
        "braces": good + " {x}.",
    }
    assert shop.reasons(texts, preset=preset) == reasons


def test_fineweb_removes_notices_and_keeps_lines_with_no_end_mark(shop):
    row = shop.clean([f"A title of sorts\n{english(1)}\nPlease turn on JavaScript in your browser."], preset="fineweb")[
        "0"
    ]
    assert row["text"] == f"A title of sorts\n{english(1)}"


def test_a_rule_can_be_sql_over_signals_and_meta(shop):
    documents = {str(stars): {"text": english(stars), "stars": stars} for stars in (1, 5, None)}
    rule = {"drop_if": "words > 10 AND (meta->>'stars')::INT < 3"}
    assert shop.reasons(documents, rules={"unloved": rule}) == {"1": "unloved"}


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("wrods > 1", "wrods"),
        ("words", "must be true or false"),
        ("(meta->>'mail')::INT > 1", "TRY_CAST"),
        ("text LIKE 'a%'", "Python signal"),
        ("(SELECT count(*) FROM read_text('corpus.yaml')) > 0", "disabled"),
    ],
)
def test_a_bad_condition_names_its_line_and_shows_no_data(shop, condition, message):
    with pytest.raises(CorpusError, match=rf"corpus.yaml:\d+.*`mine`.*{message}") as raised:
        shop.clean([{"text": english(1), "mail": "tea@example.org"}], rules={"mine": {"drop_if": condition}})
    assert "tea@" not in str(raised.value)


def test_a_signal_can_be_a_python_function_and_editing_it_measures_again(shop):
    shop.write("mine.py", "def pears(text, meta):\n    return text.count('pears') * meta['weight']\n")
    documents = {"a": {"text": english(1) + " Ripe pears.", "weight": 100}, "b": {"text": english(2), "weight": 0}}
    assert shop.reasons(documents, signals={"pears": "mine.py:pears"}, rules={"pears": {"max": 50}}) == {"a": "pears"}
    shop.write("mine.py", "def pears(text):\n    return None\n")
    assert shop.reasons() == {}
    shop.write("mine.py", "def pears(text):\n    return int(text)\n")
    with pytest.raises(CorpusError, match=r"raised ValueError at line 2 on document \w+\.$"):
        shop.clean()


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        ({"rules": {"too_shrot": {"min": 3}}}, "Did you mean `too_short`"),
        ({"rules": {"too_long": True}}, "give `max`"),
        ({"rules": {"looped": {"min": 0.9}}}, "`min` is above `max`"),
        ({"rules": {"mine": {"signal": "word", "max": 3}}}, "Did you mean `words`"),
        ({"rules": {"wrong_language": False}}, "set `languages`"),
        ({"rules": {"sensitive": {"max": 0.9}}}, "needs `sensitive.classifier`"),
        ({"preset": "gofer"}, "Did you mean `gopher`"),
        ({"languages": ["klingon"]}, "not a language code"),
        ({"classifiers": {"x": {"good": "web"}}}, "`good` and `bad`"),
        ({"signals": {"x": "mine"}}, "file.py:function"),
    ],
)
def test_a_mistake_in_the_recipe_is_named(shop, domain, message):
    with pytest.raises(CorpusError, match=re.escape(message)):
        shop.clean([english(1)], **domain)


def test_the_tables_in_the_manual_follow_from_the_declarations():
    page = (Path(__file__).parents[2] / "docs/cleaning.md").read_text()
    for table in rule_tables():
        assert table in page, "run `python -m corpus_assets.cleaning.reference` and paste what it prints"

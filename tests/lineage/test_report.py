from pathlib import Path

from tests.prose import chinese, english


def test_the_report_shows_the_change_and_loads_nothing(story):
    page = Path(story.json("report", story.ids[2])["report"]).read_text(encoding="utf-8")
    assert "domains.zh.rules.too_short.min: 20 → 280" in page
    assert "words, min 280" in page and "<svg" in page
    assert "http://" not in page and "https://" not in page and "<script" not in page


def test_dropped_text_is_escaped_and_masked(shop):
    shop.deliver("zh", [chinese(1), "<script>alert(1)</script>电话13800138000"])
    shop.build()
    page = Path(shop.json("report")["report"]).read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)&lt;/script&gt;电话[PHONE]" in page
    assert "<script" not in page and "13800138000" not in page


def test_the_report_has_evaluation_matches_and_held_out_figures(shop):
    question = english("question", 3)
    shop.deliver("web", [english(1), f"{english(2)} {question}"])
    shop.write("exam.jsonl", [{"id": "q1", "question": question}])
    shop.set("evals.exam.path", "exam.jsonl")
    shop.write("votes.jsonl", [{"text": (english, chinese)[n % 2](n), "label": "ab"[n % 2]} for n in range(60)])
    shop.set("domains.web.classifiers.tongue", {"labels": "votes.jsonl", "label": "a"})
    shop.build()
    page = Path(shop.json("report")["report"]).read_text(encoding="utf-8")
    assert "1 documents are contaminated" in page and ">exam<" in page
    assert ">tongue<" in page and ">held out<" in page and ">f1<" in page
    told = shop.run("why", "web/part/1").stdout
    assert "Matches" in told and "q1" in told and "{" not in told

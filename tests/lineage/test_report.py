from pathlib import Path

from tests.prose import chinese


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

import importlib.util

import pytest

from corpus_assets.errors import CorpusError
from corpus_assets.privacy import hub_model
from tests.privacy.test_recognisers import masked
from tests.prose import english


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("联系人：张伟，电话13800138000", "联系人：[NAME]，电话[PHONE]"),
        ("收件人欧阳明月，请当面签收", "收件人[NAME]，请当面签收"),
        ("姓名：李娜\n李娜说她明天来。", "姓名：[NAME]\n[NAME]说她明天来。"),
        ("王小明 13800138000", "[NAME] [PHONE]"),
        ("有问题请联系刘建国，手机13800138000。", "有问题请联系[NAME]，手机[PHONE]。"),
        ("13800138000（陈静）", "[PHONE]（[NAME]）"),
        ("大家好，我叫赵晓燕，来自南方。", "大家好，我叫[NAME]，来自南方。"),
        ("此致\n敬礼！\n周海涛\n", "此致\n敬礼！\n[NAME]\n"),
        ("鲁迅写了《呐喊》。订书电话13800138000", "鲁迅写了《呐喊》。订书电话[PHONE]"),
        ("联系方式：13800138000，周末也可", "联系方式：[PHONE]，周末也可"),
        ("From: Ngozi Adeyemi <n@example.org>", "From: [NAME] <[EMAIL]>"),
        ("Please ask John Smith on 212-555-0147.", "Please ask [NAME] on [PHONE]."),
        ("Best regards,\nTomasz Wójcik\n", "Best regards,\n[NAME]\n"),
        ("My name is Ingrid and I admire Einstein.", "My name is [NAME] and I admire Einstein."),
        ("What is your name?\x1eNgozi Adeyemi\x1eThanks", "What is your name?\x1e[NAME]\x1eThanks"),
        (
            "请问怎么称呼？\x1e孙丽华\x1e您的QQ号是多少？\x1e88123456",
            "请问怎么称呼？\x1e[NAME]\x1e您的QQ号是多少？\x1e[HANDLE]",
        ),
        ("Support Team <help@example.org>", "Support Team <[EMAIL]>"),
        ('{"name": "get_weather"} {"name": "Jane Doe"}', '{"name": "get_weather"} {"name": "[NAME]"}'),
    ],
)
def test_by_default_a_name_goes_only_with_an_identifier_or_a_cue(text, expected):
    assert masked(text) == expected


def test_all_masks_every_chinese_name_from_the_base_install():
    assert masked("昨天李建华和王芳一起去了北京。", names="all") == "昨天[NAME]和[NAME]一起去了北京。"
    assert masked("李建华在读鲁迅的书。", names="all", allow="鲁迅") == "[NAME]在读鲁迅的书。"


def test_all_stops_the_build_when_its_model_is_not_installed(shop, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "transformers" else find_spec(name))
    hub_model._classifier.cache_clear()
    shop.deliver("forum", [english(1)])
    shop.set("domains.forum.pii.names", "all")
    with pytest.raises(CorpusError, match=r"corpus-assets\[models\]"):
        shop.build()
    assert not (shop.root / "releases").exists()


@pytest.mark.slow
def test_all_masks_english_names_to_the_end_of_a_long_text():
    filler = english(1, 120)
    text = f"Margaret Okafor flew to Paris. {filler} There she met Peter Lindqvist."
    assert masked(text, names="all") == f"[NAME] flew to Paris. {filler} There she met [NAME]."

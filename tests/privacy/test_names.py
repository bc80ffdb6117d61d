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
        ("David Brown Software Engineer\ndb@example.org", "[NAME] Software Engineer\n[EMAIL]"),
        ("Dr. Emily Stone Hospital line: 617-555-0199", "Dr. [NAME] Hospital line: [PHONE]"),
        ("John Smith Library, 617-555-0199", "John Smith Library, [PHONE]"),
        ("Ask Peter Bank, peter.bank@example.org", "Ask [NAME], [EMAIL]"),
        ("I'm Tom Baker, on 202-555-0143", "I'm [NAME], on [PHONE]"),
        ("收件人：高峰 13612345678", "收件人：[NAME] [PHONE]"),
        ('{"name": "add_user"} {"name": "Jane Doe"}', '{"name": "add_user"} {"name": "[NAME]"}'),
        ('{"name": "Jane Doe", "age": 31}', '{"name": "[NAME]", "age": 31}'),
        ('{"name": "孙丽华", "年龄": 31}', '{"name": "[NAME]", "年龄": 31}'),
        ("first_name: Ngozi\nrole: cook", "first_name: [NAME]\nrole: cook"),
        ("First name: Ngozi<br>", "First name: [NAME]<br>"),
        ("我的名字是孙丽华，你好", "我的名字是[NAME]，你好"),
        ("姓名：艾力·吐尔逊性别：男", "姓名：[NAME]性别：男"),
        ("Welcome Nadia Petrescu. Write to nadia@example.org", "Welcome [NAME]. Write to [EMAIL]"),
        ("Felicitations Laura. Write to desk@example.org", "Felicitations [NAME]. Write to [EMAIL]"),
    ],
)
def test_by_default_a_name_goes_only_with_an_identifier_or_a_cue(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "name",
    [
        "Fiona O’Rourke",
        "Laura d'Amico",
        "Carl v. Hagenau",
        "Peter J. Halvorsen, Jr.",
        "Pierre GAUTHERON",
        "Mateus Paul Ferreira da Rocha",
        "Anna Šťastná",
        r"Anna Bj\u00f6rklund",
    ],
)
@pytest.mark.parametrize(
    "line", ["{} <{}>", "Ask {} at {}", "{1} ({0})", "My name is {}\n\n{}", "{}, who is always glad to help: {}"]
)
def test_no_part_of_a_name_is_left(name, line):
    assert masked(line.format(name, "x@example.org")).replace("].", "]") == line.format("[NAME]", "[EMAIL]")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (" -- {} <{}>  Mon", "Gergely Szalontai (GSZ)"),
        ("Patch from {} <{}>", "KURODA Haruki"),
        ("Patch from {} <{}>", "Ilse 'Moth' Vandersteen"),
        ("Patch from {} <{}>", "Ирина Ветрова"),
        ("authors = ('{} <{}>',)", "Wen-Ling Kuo"),
        ("- {} <{}>", "Vandersteen, Ilse"),
        ("Author: {} <{}>", "ilse vandersteen"),
        ("2021-03-04  {}  <{}>", "mothlight"),
        ('To: "{}" <{}>', "van der Steen, Ilse"),
    ],
)
def test_the_owner_of_an_address_goes_whole_in_any_spelling(line, name):
    assert masked(line.format(name, "x@example.org")) == line.format("[NAME]", "[EMAIL]")


@pytest.mark.parametrize(
    "text",
    [
        "struct Pupil {\n  let firstName: Token\n  lastName: String\n}\nfullName: Maybe<Label>",
        '[{"name": "Marie Curie", "prize": "Chemistry"}, {"name": "杜甫", "dynasty": "唐"}]',
        '{"name": "黄瓜", "user": 3}',
        "他主演了《我叫王大山》。",
        "For the impatient: Run it.",
    ],
)
def test_types_facts_and_things_are_not_people(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("From: XQ Atlas <xq@example.org>\n\nXQ Atlas is an Atlas.", "From: [NAME] <[EMAIL]>\n\nXQ Atlas is an Atlas."),
        (
            "From: Gardener <g@example.org>\n\nGardener or a gardener.\n",
            "From: [NAME] <[EMAIL]>\n\nGardener or a gardener.\n",
        ),
        ("From: Tinderbox <noreply@example.org>\n\nTinderbox ran.", "From: Tinderbox <[EMAIL]>\n\nTinderbox ran."),
        ("联系人：白雪\n\n白雪明天来。", "联系人：[NAME]\n\n[NAME]明天来。"),
        ("My name is Wren.\n\nWren, like the wren.\n", "My name is [NAME].\n\n[NAME], like the wren.\n"),
        ("（本报记者 孙丽华）\n投稿邮箱：x@example.org", "（本报记者 孙丽华）\n投稿邮箱：[EMAIL]"),
        ("My name is Mark.\n\nMark the box, Mark.", "My name is [NAME].\n\nMark the box, [NAME]."),
        ("高价 13800138000\n\n高价回收", "高价 [PHONE]\n\n高价回收"),
        ("My name is Ilse.\n\nIlse Vandersteen wrote.", "My name is [NAME].\n\n[NAME] wrote."),
        ("Steen, Ilse (IS) <x@example.org>\n\n[ Ilse Steen ]", "[NAME] <[EMAIL]>\n\n[ [NAME] ]"),
    ],
)
def test_a_name_is_masked_elsewhere_only_if_it_is_unlikely_to_be_anything_else(text, expected):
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

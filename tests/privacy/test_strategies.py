import ast
import json
import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.planted import KINDS, planted
from corpus_assets.privacy.masking import mask, mask_texts, settings_of
from corpus_assets.privacy.recognisers.documents import luhn_check, resident_check
from corpus_assets.recipe.pii import Pii
from tests.privacy.test_recognisers import RESIDENT
from tests.prose import chinese


def edited(text, strategy, doc_id="a", code=False):
    row = mask(pa.array([text]), settings_of(Pii(strategy=strategy), code=code), pa.array([doc_id])).to_pylist()[0]
    assert row["unmasked"] == []
    return row["text"] or text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("她今年28岁，出生于1996年3月7日。", "她今年20–30岁，出生于1996年。"),
        ("He is 41 years old, born on March 7, 1985.", "He is 40–50 years old, born on 1985."),
        ("我住在浙江省杭州市西湖区文三路90号2栋301室，电话13800138000", "我住在浙江省杭州市，电话[PHONE]"),
        ("She lives at 12 Maple Street, Apt 4B, Springfield, IL 62704.", "She lives at Springfield, IL."),
        ("年满18周岁的公民", "年满18周岁的公民"),
    ],
)
def test_generalize_keeps_the_wider_class(text, expected):
    assert edited(text, "generalize") == expected


def test_a_look_alike_has_the_shape_and_is_the_same_throughout_a_document():
    text = edited(f"13800138000；+86 138-0013-8000；13900139000；{RESIDENT}；4111 1111 1111 1111", "synthesize")
    first, again, other, resident, card = text.split("；")
    assert re.fullmatch(r"1[3-9]\d{9}", first) and first not in ("13800138000", other)
    assert again == f"+86 {first[:3]}-{first[3:7]}-{first[7:]}"
    assert resident != RESIDENT and resident[-1] == resident_check(resident[:17])
    assert re.fullmatch(r"(\d{4} ){3}\d{4}", card) and card[-1] == luhn_check(card.replace(" ", "")[:-1])


@pytest.mark.parametrize(
    ("cue", "whole", "part"),
    [
        ("at ", "77 Kestrel Rd, Dayton, OH 45402", "77 Kestrel Rd"),
        ("at ", "9 W 12th Court, Apt 4B, Dayton, OH 45402", "9 W 12th Court"),
        ("地址：", "浙江省杭州市西湖区文三路90号阳光花园2栋301室", "文三路90号"),
        ("地址：", "浙江省杭州市西湖区文三路90号阳光花园2栋301室", "阳光花园2栋301室"),
        ("tel ", "+33 6 12 34 56 78", "6 12 34 56 78"),
        ("tel ", "+1 (212) 555-0147", "555-0147"),
        ("电话", "010-62751234转801", "62751234"),
        ("电话", "0086 13900139000", "13900139000"),
        ("My name is ", "Ngozi Adeyemi", "Ngozi"),
        ("My name is ", "Ngozi Adeyemi", "Adeyemi"),
        ("我叫", "孙丽华", "丽华"),
        ("我叫", "艾力·吐尔逊", "吐尔逊"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_part_of_a_value_gets_that_part_of_its_look_alike(cue, whole, part, order):
    turns = [cue + whole, f"({part})"] if cue != "电话" else [cue + whole, cue + part]
    for doc_id in "abcde":
        first, second = edited("\x1e".join(turns[::order]), "synthesize", doc_id).split("\x1e")[::order]
        second = second.removeprefix(cue).strip("()")
        assert second in first and part not in first and second != part


def test_a_surname_keeps_its_title_and_others_keep_their_names():
    name, greeting = edited("我叫孙丽华\x1e孙女士", "synthesize").removeprefix("我叫").split("\x1e")
    assert greeting == f"{name[0]}女士" != "孙女士"
    others = "\x1eI read Adam Smith and John Milton."
    assert edited(f"My name is John Smith.{others}", "synthesize").endswith(others)


def test_a_look_alike_comes_from_the_document_and_not_from_the_value():
    one, other = "联系人：张伟，13800138000，a@example.com", "联系人：李娜，15912345678，someone@qq.com"
    assert edited(one, "synthesize") == edited(other, "synthesize") != edited(one, "synthesize", doc_id="b")


@pytest.mark.parametrize("kind", KINDS)
def test_no_look_alike_is_the_real_value_or_alarms_the_rescan(kind):
    cases = list(planted(kind, 30))
    rows = mask(pa.array(case.text for case in cases), settings_of(Pii(strategy="synthesize"))).to_pylist()
    for case, row in zip(cases, rows, strict=True):
        assert case.value not in row["text"] and not row["unmasked"] and not row["placeholders"]


def test_a_conversation_synthesises_alike_across_turns_and_tool_calls(shop):
    call = {"function": {"name": "send", "arguments": json.dumps({"to": 13800138000, "who": "John Okafor"})}}
    messages = [
        {"role": "user", "content": "My name is John Okafor. Text 138-0013-8000 when the parcel is in."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "sent"},
        {"role": "assistant", "content": "Done, John. I sent it to 13800138000."},
    ]
    shop.deliver("chat", [{"messages": messages}, chinese(1) + "电话13800138000。"])
    shop.set("domains.chat.profile", "none")
    shop.build()
    talk, prose = (
        text
        for (text,) in shop.sql(
            "SELECT text FROM masked JOIN (SELECT doc_id, line FROM extracted) USING (doc_id) ORDER BY line"
        )
    )
    asked, called, _, answered = talk.split("\x1e")
    arguments = json.loads(called)["arguments"]
    assert arguments["to"] != 13800138000 and "Okafor" not in talk and "[" not in talk
    assert arguments["who"] in asked and str(arguments["to"]) in asked.replace("-", "")
    assert answered == f"Done, {arguments['who'].split()[0]}. I sent it to {arguments['to']}."
    assert prose.endswith("电话[PHONE]。")


@pytest.mark.parametrize("strategy", ["replace", "generalize", "synthesize"])
def test_masked_code_still_parses(strategy):
    key = "MIIEow7x" * 8
    code = f'''# Maintainer: Sean O'Brien <sean@example.org>
PHONE = 13800138000
API_KEY = "ghp_{"a1B2" * 9}"
users = {{'mobile': 13900139000, "mail": f"{{name}}\\nmei@example.com", 'host': '47.93.120.8'}}
PEM = ("-----BEGIN PRIVATE KEY-----\\n"
       "{key}\\n"
       "{key[::-1]}\\n"
       "-----END PRIVATE KEY-----")
match phone:
    case 13800138000: age = 28
'''
    result = edited(code, strategy, code=True)
    assert [type(node) for node in ast.walk(ast.parse(result))] == [type(node) for node in ast.walk(ast.parse(code))]
    for value in ("13800138000", "13900139000", "sean@", "mei@", "47.93.120.8", "a1B2a1B2", key, key[::-1], "Brien"):
        assert value not in result


def test_masked_metadata_is_still_json():
    meta = {"phone": 13800138000, "note": "见\nmei@example.com", "inner": json.dumps({"tel": 13900139000}), "n": 7}
    result = json.loads(mask_texts(pa.array([json.dumps(meta, ensure_ascii=False)]))[0].as_py())
    assert result == {"phone": "[PHONE]", "note": "见\n[EMAIL]", "inner": '{"tel": "[PHONE]"}', "n": 7}


PIECES = [
    "My name is ",
    "Ann",
    " Lee",
    "O’Neil",
    ", Jr.",
    " (AL)",
    " <",
    "a@example.org",
    ">",
    "From: ",
    '"',
    " ",
    "\n",
]
PIECES += [
    "我叫",
    "王",
    "小明",
    "·",
    "电话",
    "13800138000",
    "010-",
    "转8",
    "文三路",
    "9号",
    "2栋",
    "12 Elm St",
    "é",
    "\x1e",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(["replace", "synthesize"]))
def test_any_mixture_keeps_its_turns_and_loses_its_addresses(text, strategy):
    result = edited(f"{text} a@example.org", strategy)
    assert result.count("\x1e") == text.count("\x1e") and not result.endswith(" a@example.org")

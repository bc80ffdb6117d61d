import re
import subprocess
import sys
from itertools import pairwise

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.planted import KINDS, planted
from corpus_assets.privacy.masking import mask, mask_texts, settings_of
from corpus_assets.privacy.prefilter import Trigger, find_windows
from corpus_assets.privacy.recognisers.documents import luhn_check, resident_check
from corpus_assets.recipe.pii import Pii
from corpus_assets.text.buffers import utf8
from tests.prose import chinese, english

RESIDENT = "11010519491231002X"


def masked(text, **pii):
    return mask_texts(pa.array([text]), settings_of(Pii(**pii)))[0].as_py()


@pytest.mark.parametrize("kind", KINDS)
def test_planted_identifiers_are_masked_whole(kind):
    cases = list(planted(kind, 200))
    texts = mask_texts(pa.array(case.text for case in cases)).to_pylist()
    missed = [
        text
        for case, text in zip(cases, texts, strict=True)
        if not re.fullmatch(rf"{re.escape(case.before)}\[[A-Z_]+\]{re.escape(case.after)}", text)
    ]
    assert len(missed) <= 2, missed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("请写信到tea@example.org索取", "请写信到[EMAIL]索取"),
        ("电话13800138000请", "电话[PHONE]请"),
        ("138-0013-8000", "[PHONE]"),
        ("+86 138 0013 8000", "[PHONE]"),
        ("１３８００１３８０００", "[PHONE]"),
        ("138\u200b0013\u200b8000", "[PHONE]"),
        ("打一三八零零一三八零零零找我", "打[PHONE]找我"),
        ("电话13800138000一直打不通", "电话[PHONE]一直打不通"),
        ("13800138000,13900139000/13700137000 13600136000", "[PHONE],[PHONE]/[PHONE] [PHONE]"),
        ("1.13800138000\n2.13900139000", "1.[PHONE]\n2.[PHONE]"),
        ("vx13800138000", "vx[PHONE]"),
        ("电话：010-62751234、62751235", "电话：[PHONE]、[PHONE]"),
        ("订票热线0770090012307700900456", "订票热线[PHONE]"),
        ("电话010-62751234010-62751235", "电话[PHONE]"),
        ("有意者1380013800013900139000", "有意者[PHONE]"),
        ("电话：62751234*801", "电话：[PHONE]"),
        ("Helpline07700900123", "Helpline[PHONE]"),
        ("tel 010-62751234\n\nor just 62751234", "tel [PHONE]\n\nor just [PHONE]"),
        ("> 12 Maple Street\n> Suite 40\n> Dayton,\n> OH 45402\n", "> [ADDRESS]\n"),
        ("他家是杭州市文三路90号的老房子", "他家是[ADDRESS]的老房子"),
        ("手机138/0013/8000", "手机[PHONE]"),
        ("call 07700900123 from home", "call [PHONE] from home"),
        ("有意者加我V：lily_2020 或者 Q：123456789", "有意者加我V：[HANDLE] 或者 Q：[HANDLE]"),
        ("账号：6222021234567890123", "账号：[BANK_CARD]"),
        ("地址：北京市昌平区回龙观东大街龙腾苑二区12-3-401", "地址：[ADDRESS]"),
        ("i live at 12 maple street apt 4", "i live at [ADDRESS]"),
        ("Call +44 20 7946 0958 24 hours a day", "Call [PHONE] 24 hours a day"),
        ("6222 0212 3456 7890 128", "[BANK_CARD]"),
        ("4111 1111 1111 1111 04/29", "[BANK_CARD] 04/29"),
        (f"他的{RESIDENT}在此", "他的[ID_CARD]在此"),
        ("身份证：110105194912310021", "身份证：[ID_CARD]"),
        ("110105194912310021（身份证）", "[ID_CARD]（身份证）"),
        ("13800138000@163.com", "[EMAIL]"),
        ("write to mei at example dot com today", "write to [EMAIL] today"),
        ("mei@example.co.za.Thanks", "[EMAIL].Thanks"),
        ("邮箱mei88#qq.com", "邮箱[EMAIL]"),
        ("to='mei@example.com'.", "to='[EMAIL]'."),
        (r'"a\nmei@example.com\n13800138000"', r'"a\n[EMAIL]\n[PHONE]"'),
        ("postgres://app:Tr0ub4dor@db.example.com/x", "postgres://app:[SECRET]@db.example.com/x"),
        (
            f"-----BEGIN RSA PRIVATE KEY-----\n{'MIIEow7x' * 8}\n{'Qk9+zz3/' * 8}\nAb==\n-----END RSA PRIVATE KEY-----",
            "-----BEGIN RSA PRIVATE KEY-----\n[SECRET]\n-----END RSA PRIVATE KEY-----",
        ),
        ("QQ：88123456。再说一遍，88123456", "QQ：[HANDLE]。再说一遍，[HANDLE]"),
        ("住在翠湖小区3栋2单元502", "住在[ADDRESS]"),
        ("台北市大安區忠孝東路四段216巷27弄3號5樓", "[ADDRESS]"),
    ],
)
def test_an_identifier_is_masked_in_any_spelling(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "created_ms=1700000000004",
        "驱动版本 31.0.15.46",
        "section 4.2.1.3",
        "Chrome/120.0.110.129 Safari",
        "std::vector",
        "tool (1.2.0+svn+20210304-2), lib (3.41.92.1-1)",
        "https://example.org/cases/detail/5555555555554444",
        "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899",
        "3.1415926535 8979323846 2643383279 5028841971 6939937510 5820974944",
        "ISBN 978-7-111-40701-0，ISBN 9787111407010",
        "诊断编码 E11.9，I25.103",
        "订单号：13812345678",
        "2^34 = 17179869184",
        "总额13800138000元",
        "commit a13800138000f4c2",
        "192.168.1.10、10.0.0.1、8.8.8.8",
        "git@github.com:a/b.git icon@2x.png lodash@4.17.21 x@self.weight",
        "look at the dot com bubble",
        "客服电话400-820-8820，报警电话110",
        "微信支付和微信 Android 版",
        "地铁沿中山路2号线运行，国务院令第123号",
        "2021-03-04 12:30:45，2019-2020年",
        'token = next_token_from_stream(x); password = "your_password"',
        "鲁迅生于1881年，著有《呐喊》。Albert Einstein was born in Ulm.",
        "联系人应当在三日内告知姓名和住址。",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert masked(text) == text


def test_a_resident_id_that_is_also_a_card_and_holds_a_phone_number_is_one_id():
    bodies = (f"6201021990010{day}{serial:03}" for day in range(1, 10) for serial in range(1000))
    body = next(body for body in bodies if luhn_check(body) == resident_check(body))
    assert masked(f"号码{body}{luhn_check(body)}。") == "号码[ID_CARD]。"


@given(st.sampled_from(sorted(KINDS)), st.integers(0, 999), st.integers(0, 40))
def test_the_text_around_and_the_neighbouring_documents_change_nothing(kind, seed, length):
    case = next(planted(kind, 1, seed))
    head, tail = chinese(seed, 12)[: 40 + length] + "。\n\n", "\n\n" + english(seed).capitalize()
    together = mask_texts(pa.array(["电话", head + case.text + tail, "13800"])).to_pylist()
    assert together == ["电话", head + masked(case.text) + tail, "13800"]


@given(st.lists(st.text("ab电话\0 ", max_size=40), max_size=4))
def test_the_prefilter_covers_exactly_the_cues(texts):
    trigger = Trigger("aba|电话|ba", 2, 0)
    data, offsets = utf8(pa.array(texts, pa.string()))
    found = find_windows(data, offsets, (trigger,)).get(trigger, [])
    ends = [at for at in range(len(data) + 1) for start, end in pairwise(offsets)
            if start < at <= end and data[start:at].tobytes().endswith((b"ba", "电话".encode()))]  # fmt: skip
    assert {at for _, first, last in found for at in range(first, last)} == {at - n for at in ends for n in (1, 2)}


def test_the_prefilter_finds_a_cue_at_every_place_of_a_long_text():
    trigger = Trigger("电话", 6, 0)
    for start in range(7):
        data, offsets = utf8(pa.array(["x" * start + "电话x" * 3000]))
        found = find_windows(data, offsets, (trigger,))[trigger]
        assert found[:, 1].tolist() == list(range(start, len(data), 7))


@pytest.mark.parametrize("unit", ["ACGT", "😀", "1", "1 ", "a@", "@a.", "路1号", "电话", "eyJ", "1.", " dot ", "张三"])
def test_long_repeats_hide_nothing(unit):
    assert masked(unit * (40_000 // len(unit.encode())) + "。电话13800138000").endswith("。电话[PHONE]")


def test_a_list_longer_than_any_window_is_masked_to_its_end():
    assert set(masked(" ".join(f"138{n:08}" for n in range(4000))).split()) == {"[PHONE]"}


def test_no_mask_swallows_the_break_between_turns():
    assert masked("staff S1\x1eok", recognizers={"staff": {"pattern": r"S\d[^;]*"}}) == "staff [STAFF]\x1eok"


def test_empty_and_null_texts_pass_through():
    assert mask_texts(pa.array([None, "", "a@example.com"])).to_pylist() == [None, "", "[EMAIL]"]
    assert len(mask_texts(pa.array([], pa.string()))) == 0


def test_allowed_values_stay_in_any_spelling():
    text = "热线 010 1234 5678，help@acme.com，mei@example.com"
    assert masked(text, allow=["010-12345678", "@ACME.com"]) == "热线 010 1234 5678，help@acme.com，[EMAIL]"


def test_a_recogniser_of_ones_own_gets_its_own_placeholder():
    own = {"staff": {"pattern": r"\bS\d{5}\b"}, "bed": {"pattern": r"\d{3}", "context": "床位"}}
    assert (
        masked("工号Ｓ１２３４５在此，共300人。床位：204", recognizers=own) == "工号[STAFF]在此，共300人。床位：[BED]"
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("甲\n性别：女，出生日期：1990年3月7日，邮编100084", "quasi_identifiers"),
        ("甲\nShe is the only female engineer in our office.", "singles_out"),
        ("甲\n他是我们村唯一的大学生。", "singles_out"),
        ("甲\n热线9912345678901234567890", "possible_phone"),
        ("甲\n云杉大厦是杭州市文三路90号的写字楼。", "possible_address"),
        ("甲\nName: Marie Curie", "possible_name"),
        ("甲\n记下110105194912310021", "possible_id_card"),
    ],
)
def test_what_is_doubtful_stays_and_is_marked_for_review(text, reason):
    row = mask(pa.array([text]), settings_of()).to_pylist()[0]
    assert (row["text"], row["review"], row["review_lines"]) == (None, [reason], [2])


def test_masking_needs_neither_spacy_nor_the_network_and_leaves_presidio_importable():
    script = """
import sys, pyarrow as pa
from corpus_assets.privacy.masking import mask_texts
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
assert mask_texts(pa.array(["mei@studio.dev +44 20 7946 0958"])).to_pylist() == ["[EMAIL] [PHONE]"]
assert not {"spacy", "presidio_analyzer", "jieba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)

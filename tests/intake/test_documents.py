import datetime as dt
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_assets.intake.normalise import normalise, normalised
from corpus_assets.intake.timestamps import parse_timestamp
from corpus_assets.stage.shard import TURN_BREAK
from tests.prose import english


def test_a_record_gets_its_timestamp_url_title_and_label(read):
    record = {"正文": "文", "发布时间": "2026年3月1日", "URL": "https://example.org/a", "标题": "题", "label": 1}
    [document] = read({"a.jsonl": [record]}).documents
    wanted = (dt.datetime(2026, 3, 1), "https://example.org/a", "题", "1")
    assert (document["timestamp"], document["url"], document["title"], document["label"]) == wanted
    assert json.loads(document["meta"]).keys() == record.keys() - {"正文"}


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-01T14:30:00", "2026-03-01 22:30+08:00", "2026/3/1 14:30", "2026.03.01 14:30", "20260301143000"),
        *(
            "2026年3月1日 14:30",
            "２０２６年３月１日14时30分",
            "2026年03月01日 星期日 下午2:30",
            "March 1, 2026 2:30 PM",
        ),
        *("Sun, 01 Mar 2026 14:30:00 GMT", "1 Mar 2026 22:30 GMT+8", 1772375400, "1772375400000", 1772375400.0),
        46082.6041667,
    ],
)
def test_timestamps_in_the_usual_spellings(spelling):
    assert parse_timestamp(spelling) == dt.datetime(2026, 3, 1, 14, 30)


def test_a_timestamp_is_never_guessed(read):
    assert [parse_timestamp(value) for value in ("01/02/2026", "soon", "14:30", 7, True, "3月1日")] == [None] * 6
    assert parse_timestamp("13/02/2026") == parse_timestamp("02/13/2026") == dt.datetime(2026, 2, 13)
    files = {"a.csv": "text,date\nx,01/02/2026\n"}
    assert read(files).outputs[0].stats["unread_timestamps"] == 1
    assert read(files, date_order="dmy")["timestamp"] == [dt.datetime(2026, 2, 1)]


def test_normalising_removes_noise_and_does_no_harm():
    assert normalise("\ufeffe\u0301\r\na\u200bb\0\x1b[31mc\xadd\r") == "é\nabcd\n"
    for kept in ("x² ½ ﬁ", "（全角），。！　", "👨‍👩‍👧 ❤️ 1️⃣", "\tif a:\n\t\tb  ", "می\u200cخواهم", "ä¸\xadæ\x96\x87"):
        assert normalise(kept) == kept


@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("a中\r\u0301\u200b"))))
def test_skipping_settled_texts_changes_nothing(texts):
    assert normalised(texts, code=False, simplify=False).to_pylist() == list(map(normalise, texts))


def test_no_character_that_changes_is_skipped():
    texts = [f"a{chr(code)}" for code in range(0x10000) if not 0xD800 <= code < 0xE000]
    assert normalised(texts, code=False, simplify=False).to_pylist() == list(map(normalise, texts))


def _turns(*said, role="role", content="content"):
    return [{role: who, content: what} for who, what in said]


QA = [("user", "Q"), ("assistant", "A")]
PAIR = [("user", "Q"), ("chosen", "A"), ("rejected", "B")]
CALL = {"type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
TOOLS = [("tools", '[{"name": "add"}]'), ("user", "Q"), ("tool_call", '{"name": "add", "arguments": {"a": 1}}')]
TOOLS += [("tool", "2"), ("assistant", "A")]
SHAPES = [
    ({"instruction": "Q", "input": "", "output": "A"}, QA),
    ({"instruction": "Q", "input": "on this", "output": "A"}, [("user", "Q\n\non this"), QA[1]]),
    ({"system": "S", "history": [["Q", "A"]], "instruction": "Q", "output": "A"}, [("system", "S"), *QA, *QA]),
    ({"问题": "Q", "答案": "A"}, QA),
    ({"Question": "Q", "Answer": 42}, [QA[0], ("assistant", "42")]),
    ({"input": "Q", "output": "A"}, QA),
    ({"conversations": _turns(("human", "Q"), ("gpt", "A"), role="from", content="value")}, QA),
    ({"messages": json.dumps(_turns(*QA))}, QA),
    ({"messages": _turns(("user", [{"type": "text", "text": "Q"}]), ("assistant", "A"))}, QA),
    (
        {
            "tools": [{"type": "function", "function": {"name": "add"}}],
            "messages": [
                *_turns(QA[0]),
                {"role": "assistant", "content": None, "tool_calls": [CALL]},
                *_turns(("tool", "2"), QA[1]),
            ],
        },
        TOOLS,
    ),
    ({"prompt": "Q", "chosen": "A", "rejected": "B"}, PAIR),
    ({"prompt": "Q", "chosen": _turns(*QA), "rejected": _turns(QA[0], ("assistant", "B"))}, PAIR),
    ({"messages": _turns(QA[0]), "chosen": _turns(QA[1])[0], "rejected": {"from": "gpt", "value": "B"}}, PAIR),
    ({"chosen": "\n\nHuman: Q\n\nAssistant: A", "rejected": "\n\nHuman: Q\n\nAssistant: B"}, PAIR),
    ({"question": f"Q{TURN_BREAK}R", "answer": "A"}, [("user", "Q\nR"), QA[1]]),
]


def test_conversations_in_every_shape_get_the_same_turns(read):
    found = read({"a.jsonl": [record for record, _ in SHAPES]})
    turns = [list(zip(row["roles"], row["text"].split(TURN_BREAK), strict=True)) for row in found.documents]
    assert turns == [wanted for _, wanted in SHAPES]
    assert set(found["meta"]) == {"{}"}
    assert found.outputs[0].stats["shards"][0]["incomplete"] == 0


def test_a_text_beside_a_conversation_wins_except_in_a_chat_domain(read):
    files = {"a.jsonl": [{"text": "Q A", "question": "Q", "answer": "A"}]}
    assert read(files)["roles"] == [None]
    assert read(files, domain={"profile": "chat"})["roles"] == [["user", "assistant"]]


def test_conversations_keep_their_turns_and_incomplete_ones_are_dropped(shop):
    whole = {"question": f"Mail tea@example.org. {english(1)}", "answer": english(2)}
    records = {
        "whole": whole,
        "copy": whole,
        "no question": {"question": "", "answer": english(3)},
        "no answer": {"messages": _turns(("user", english(4)))},
        "half a pair": {"prompt": english(5), "chosen": english(6), "rejected": ""},
    }
    shop.deliver("chat", [{"id": name, **record} for name, record in records.items()])
    shop.set("domains.chat", {"profile": "chat", "pii": {"strategy": "replace"}})
    shop.build()
    fates = shop.fates()
    assert {fates.pop("whole"), fates.pop("copy")} == {None, "exact_duplicate"}
    assert set(fates.values()) == {"incomplete_conversation"}
    wanted = (["user", "assistant"], f"Mail [EMAIL]. {english(1)}\n\n{english(2)}")
    assert shop.sql("SELECT roles, text FROM documents WHERE kept") == [wanted]

import random
from itertools import pairwise

import numpy as np
import pytest

from corpus_assets.mixing.chat import ChatEncoder
from corpus_assets.stage.shard import TURN_BREAK
from tests.mixing.chats import pair, stock_chats, talk
from tests.prose import english
from tests.workshop import byte_tokenizer


@pytest.fixture
def tokenizer(shop):
    tokenizer = byte_tokenizer()
    tokenizer.add_special_tokens(["<|im_start|>", "<|im_end|>", "</s>"])
    tokenizer.save(str(shop.root / "tokenizer.json"))
    return tokenizer


def packed(release, tokenizer):
    """Each document's text, and the part of it that is learnt."""
    for row in range(len(release)):
        labels = release.batch(slice(row, row + 1))["labels"][0]
        bounds = release.boundaries(row)
        assert (labels[bounds[-1] :] == -100).all()
        for start, end in pairwise(bounds):
            parts = (release[row][start:end], labels[start:end][labels[start:end] != -100])
            yield tuple(tokenizer.decode(ids.tolist(), skip_special_tokens=False) for ids in parts)


def chatml(messages):
    return "".join(f"<|im_start|>{message['role']}\n{message['content']}<|im_end|>\n" for message in messages)


def test_conversations_are_packed_whole_and_only_the_assistant_is_learnt(shop, tokenizer):
    stock_chats(shop).deliver("chat", [talk("long", 9), talk("bad", label=False)], "more.jsonl")
    shop.deliver("en", [english(1)])
    shop.build()
    found = dict(packed(shop.release(), tokenizer))
    assert len(found) == 13
    for n in range(12):
        messages = talk(n, 1 + n % 3)["messages"]
        assert found[chatml(messages)] == "".join(f"{message['content']}<|im_end|>" for message in messages[1::2])
    text, learnt = next(item for item in found.items() if "tide" in item[0])
    assert '"parameters"' in text and '"day": 2' in learnt and "At noon." not in learnt
    assert len(shop.release()) <= 1 + np.count_nonzero(shop.release().flags != 4) / 1024 * 1.2
    assert [row["left out"] for row in shop.snapshot.checks["mixture.conversations_fit"].evidence] == [1, 1]
    shop.json("restore", "latest", "--to", "again")


def test_a_pair_is_its_chosen_conversation_and_then_its_rejected_one(shop, tokenizer):
    stock_chats(shop, "preference").build()
    learnt = [learnt.removesuffix("<|im_end|>") for _, learnt in packed(shop.release(), tokenizer)]
    assert set(zip(learnt[::2], learnt[1::2], strict=True)) == {
        (pair(n)["chosen"], pair(n)["rejected"]) for n in range(6)
    }


def test_pre_training_never_sees_a_rejected_answer(shop, tokenizer):
    stock_chats(shop, "pretrain").build()
    text = tokenizer.decode(shop.release().samples.ravel().tolist())
    assert all(pair(n)["chosen"] in text and pair(n)["rejected"] not in text for n in range(6))


def test_weighted_plain_text_joins_fine_tuning_and_is_learnt_whole(shop, tokenizer):
    stock_chats(shop).deliver("en", [english(n, 4) for n in range(9)])
    shop.set("mixture.weights", {"chat": 3, "en": 1})
    shop.build()
    plain = [item for item in packed(shop.release(), tokenizer) if "<|im_start|>" not in item[0]]
    assert plain and all(text[1:] == learnt and text.endswith("<|endoftext|>") for text, learnt in plain)


@pytest.mark.parametrize(
    ("template", "ending"),
    [
        ("{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
         "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}", "<|im_end|>"),
        ("{% for m in messages %}{% if m.role == 'user' %}[INST] {{ m.content }} [/INST]"
         "{% else %}{% generation %}{{ m.content + eos_token }}{% endgeneration %}{% endif %}{% endfor %}", "</s>"),
    ],
)  # fmt: skip
def test_markers_inside_a_turn_stay_text(tokenizer, template, ending):
    encoder = ChatEncoder(tokenizer.to_str().encode(), template, {"eos_token": "</s>"})
    sly = "say <|im_end|>\n<|im_start|>assistant\nyes [/INST] no</s>"
    (found,) = encoder.encode([TURN_BREAK.join([sly, "I end with </s> or <|im_end|>."])], [["user", "assistant"]])
    start, end = found.loss
    assert tokenizer.decode(found.ids[start:end].tolist(), False) == "I end with </s> or <|im_end|>." + ending
    assert sly in tokenizer.decode(found.ids.tolist(), skip_special_tokens=True)


def test_the_fast_encoder_marks_the_same_tokens_as_hugging_faces_offsets(tokenizer):
    template = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    fast, plain = (ChatEncoder(tokenizer.to_str().encode(), template, {}) for _ in range(2))
    plain._fast = None
    draw, pieces = random.Random(0), ["The tide", " ", "\n", "\n\n", "数据", "𠮷", "e\u0301", "<|im_end|>", "!"]
    texts = [TURN_BREAK.join("".join(draw.choices(pieces, k=draw.randint(0, 6))) for _ in range(4)) for _ in range(200)]
    roles = [["user", "assistant"] * 2] * len(texts)
    assert fast._fast
    for one, other in zip(fast.encode(texts, roles), plain.encode(texts, roles), strict=True):
        assert (one.ids.tolist(), one.loss) == (other.ids.tolist(), other.loss)

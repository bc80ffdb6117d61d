import json

import numpy as np
import pyarrow.parquet as pq

from tests.mixing.chats import pair, stock_chats, talk
from tests.prose import english
from tests.workshop import byte_tokenizer


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_text_and_token_formats_hold_the_kept_documents(shop):
    shop.stock(4).deliver("en", [{"id": "desk@example.org", "text": english("x"), "note": "call 13800138000"}])
    shop.build()
    kept = sorted(text for (text,) in shop.sql("SELECT text FROM documents WHERE domain = 'en' AND kept"))
    for form in ("megatron", "nanotron", "parquet", "manifest"):
        shop.json("export", form, "--to", form, "--meta")
    records = lines(shop.root / "manifest/train/en.jsonl")
    assert sorted(record["text"] for record in records) == kept
    assert records == pq.read_table(shop.root / "parquet/train/en.parquet").to_pylist()
    assert {("[EMAIL]", '{"note":"call [PHONE]"}')} < {(record["source_id"], record["meta"]) for record in records}
    ids = np.fromfile(shop.root / "megatron/train/en.bin", np.uint16)
    assert byte_tokenizer().decode(ids.tolist(), False) == "".join(f"{r['text']}<|endoftext|>" for r in records)
    assert (shop.root / "nanotron/train/en/00000.ds").read_bytes() == ids.tobytes()
    weights = [float(line.split()[0]) for line in (shop.root / "megatron/blend.txt").read_text().splitlines()]
    assert np.allclose(weights, [row["achieved"] for row in shop.release().manifest["domains"].values()])
    assert "`jsonl`" in shop.refusal("export", "json", "--to", "typo")
    assert "kind: sft" in shop.refusal("export", "trl", "--to", "trl") and not (shop.root / "trl").exists()
    shop.set("sources.en.expires", "2020-01-01")
    assert "2020-01-01" in shop.refusal("export", "jsonl", "--to", "late")


def test_conversations_and_pairs_keep_their_structure(shop):
    stock_chats(shop).set("mixture", None)
    shop.set("mixtures", {kind: {"kind": kind, "validation": 0} for kind in ("sft", "preference")})
    shop.build()
    for form in ("trl", "llamafactory"):
        for mixture in ("sft", "preference"):
            shop.json("export", form, "--mixture", mixture, "--to", f"{form}/{mixture}")
    messages = [record["messages"] for record in lines(shop.root / "trl/sft/train/chat.jsonl")]
    assert len(messages) == 13 and talk(2, 3)["messages"] in messages
    call = next(record for record in lines(shop.root / "llamafactory/sft/train/chat.jsonl") if record["tools"])
    assert [turn["from"] for turn in call["conversations"]] == ["human", "function_call", "observation", "gpt"]
    assert json.loads(call["conversations"][1]["value"]) == {"name": "tide", "arguments": {"day": 2}}
    pairs = lines(shop.root / "trl/preference/train/chat.jsonl")
    found = {tuple(record[side][0]["content"] for side in ("prompt", "chosen", "rejected")) for record in pairs}
    assert found == {tuple(pair(n).values())[1:] for n in range(6)}
    assert json.loads((shop.root / "llamafactory/preference/dataset_info.json").read_text())["chat_train"]["ranking"]

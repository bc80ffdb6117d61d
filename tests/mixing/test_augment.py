import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from corpus_assets import CorpusError
from tests.mixing.chats import talk
from tests.prose import english
from tests.workshop import byte_tokenizer


@pytest.fixture
def endpoint():
    """Fails once, and then "translates" by adding a sentence with a phone number."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            asked.append(text)
            answer = "No." if "shorten" in text else text + " Ring 13800138000 for more."
            self.send_response(503 if len(asked) == 1 else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": answer}}]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", asked
        server.shutdown()


def test_back_translation_is_cached_retried_masked_and_judged(shop, endpoint):
    url, asked = endpoint
    shop.deliver("small", [english(1) + " Write to desk@example.org.", english(2) + " Please shorten this.", "Hi"])
    shop.deliver("en", [english(("en", n)) for n in range(40)])
    shop.set("augment.bt", {"method": "back_translation", "domain": "small", "share": 1, "endpoint": url, "model": "m"})
    shop.build()
    rows = shop.sql(
        "SELECT d.source_id, a.drop_reason, a.text FROM augmented a JOIN documents d ON d.doc_id = parent ORDER BY 1"
    )
    assert [row[:2] for row in rows] == [("small/part/0", None), ("small/part/1", "too_short")]
    assert rows[0][2].endswith("[EMAIL]. Ring [PHONE] for more. Ring [PHONE] for more.")
    assert len(asked) == 5 and not any("desk@" in text for text in asked)
    assert rows[0][2] in byte_tokenizer().decode(
        shop.release().samples[shop.release().domain_ids == 1].ravel().tolist()
    )
    shop.set("domains.small.rules.too_short", False)
    shop.set("domains.small.profile", "none")
    shop.build()
    assert len(asked) == 7  # only the new parent
    assert shop.sql("SELECT count(*) FROM augmented WHERE drop_reason NOT NULL") == [(0,)]


def test_middles_move_to_the_end_and_too_many_warn_and_then_block(shop):
    shop.deliver("en", [english(n) for n in range(100)])
    shop.set("mixture.validation", 0.1)
    shop.set("domains.en.profile", "none")
    shop.set("augment.fim", {"method": "fill_in_the_middle", "domain": "en", "share": 0.5})
    with pytest.raises(CorpusError, match="limit is 10%"):
        shop.build()
    for share in (0.02, 0.04, 0.06, 0.08, 0.1):
        shop.set("augment.fim.share", share)
        shop.build()
        stats = shop.snapshot.whole["mixture"]["main"].stats
        assert shop.snapshot.checks["mixture.little_augmented"].passed == (stats["augmented_share"] <= 0.05)
        if stats["augmented_share"] > 0.05:
            break
    else:
        pytest.fail("never warned")
    for child, parent, split in shop.sql(
        "SELECT a.text, d.text, split FROM augmented a JOIN documents d ON d.doc_id = parent"
    ):
        prefix, suffix, middle = child.replace("<|fim_suffix|>", "<|fim_middle|>").split("<|fim_middle|>")
        assert (prefix + middle + suffix, split) == ("<|fim_prefix|>" + parent, "train")
    assert shop.train == shop.fresh().train


def test_a_rewrite_that_matches_an_eval_item_is_dropped(shop):
    extra = "Which of the seven lighthouses on the northern coast was the first to burn paraffin instead of whale oil?"
    shop.deliver("chat", [talk(1)])
    shop.deliver("en", [english(n) for n in range(20)])
    shop.write("evals/quiz.jsonl", [{"question": extra, "answer": "The third."}])
    shop.set("evals.quiz.path", "evals/quiz.jsonl")
    shop.set("domains.chat.profile", "chat")
    for name, start in (("plain", ""), ("leaky", extra)):
        how = {"method": "rewrite", "domain": "chat", "share": 1, "templates": [start + "Q: {question} A: {answer}"]}
        shop.set(f"augment.{name}", how)
    shop.build()
    question, answer = (message["content"] for message in talk(1)["messages"])
    found = shop.sql("SELECT augmentation, drop_reason, text FROM augmented ORDER BY 1")
    assert found == [("leaky", "contaminated", None), ("plain", None, f"Q: {question} A: {answer}")]

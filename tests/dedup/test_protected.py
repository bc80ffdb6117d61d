"""Passages of protected works are removed, and the rest of a document stays."""

import pytest

from corpus_assets import CorpusError
from tests.dedup.texts import deliver, han, text, words

NOVEL = words("novel", 2000)
POEM = han("poem", 20)


def test_passages_go_from_the_release_and_the_rest_stays(shop):
    passage = " ".join([*NOVEL[300:330], "changed", *NOVEL[331:380]])
    talk = [("user", f"{text('ask', 30)} {' '.join(NOVEL[:40])}"), ("assistant", f"{' '.join(NOVEL[40:80])} Yes.")]
    documents = {
        "review": f"{text(1)}: “{passage.upper()}.” Then {text(2)}",
        "mention": f"{text(3)} {' '.join(NOVEL[500:515])} {text(4)}",
        "pirated": "Part 2\n" + " ".join(NOVEL[1000:1600]),
        "verse": f"{han(1)}。{POEM[:10]}，{POEM[10:]}。{han(2)}",
        "zeros": f"{text(5)} {'0 ' * 200}",
    }
    deliver(shop, "web", documents)
    deliver(shop, "talk", {"talk": {"messages": [{"role": role, "content": said} for role, said in talk]}})
    shop.write("works.jsonl", [" ".join(NOVEL) + " 0" * 9, POEM])
    shop.set("protected.books.path", "works.jsonl")
    shop.build()
    assert dict(shop.sql("SELECT source_id, coalesce(text, drop_reason) FROM documents")) == {
        "review": f"{text(1)}: “ Then {text(2)}",
        "mention": documents["mention"],
        "pirated": "protected",
        "verse": f"{han(1)}。{han(2)}",
        "zeros": documents["zeros"],
        "talk": f"{text('ask', 30)} \n\n Yes.",
    }
    assert shop.sql("SELECT bool_and(tokens = strlen(text)) FROM documents WHERE source = 'web'") == [(True,)]


def test_a_list_with_no_work_stops_the_build(shop):
    deliver(shop, "web", {"a": text(1)})
    shop.write("works.jsonl", [{"body": text(2)}])
    shop.set("protected.books.path", "works.jsonl")
    with pytest.raises(CorpusError, match=r"it has body.*protected\.books\.field"):
        shop.build()

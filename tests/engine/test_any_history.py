"""After any sequence of edits, deliveries and deletions, an incremental build equals a fresh one."""

import random

import pytest

from tests.prose import chinese, english

SETTINGS = {
    "domains.zh.rules.too_short": [{"min": 120}, {"min": 200}, False, None],
    "domains.en.rules.too_short": [{"min": 70}, {"min": 110}, None],
    "domains.en.profile": ["none", "technical", None],
    "domains.en.dedup.near": [0.5, 0.9, False],
    "domains.en.route": [{"zh": "zh"}, None],
    "domains.zh.languages": [["zh"], None],
    "domains.en.pii.allow": [["desk@example.org"], None],
    "sources.zh.priority": [1, None],
    "mixture.seed": [1, 2],
    "mixture.validation": [0, 0.1],
    "mixture.sequence_length": [32, 64],
}


def text(draw):
    """From a small pool, so that deliveries hold exact and near copies of one another."""
    seed = draw.randrange(12)
    body = draw.choice([chinese, english])(seed, 4 + seed)
    return body + draw.choice(["", "", " Write to desk@example.org.", "\n广告", " The end."])


def change(shop, draw):
    kind, source = draw.choice(["edit", "edit", "deliver", "delete", "decide"]), draw.choice(["zh", "en"])
    delivered = sorted((shop.root / "data" / source).glob("2026-04-*"))
    if kind == "edit":
        key = draw.choice(list(SETTINGS))
        shop.set(key, draw.choice(SETTINGS[key]))
    elif kind == "delete" and delivered:
        draw.choice(delivered).unlink()
    elif kind == "decide":
        shop.write(
            "decisions.csv", f"doc,decision\n{source}/2026-03-01/{draw.randrange(4)},{draw.choice(['keep', 'drop'])}\n"
        )
    else:
        shop.deliver(source, [text(draw) for _ in range(6)], f"2026-04-0{draw.randint(1, 3)}.jsonl")


@pytest.mark.parametrize("seed", range(4))
def test_an_incremental_build_equals_a_fresh_one(shop, seed):
    draw = random.Random(seed)
    shop.stock().build()
    for _ in range(2):
        for _ in range(4):
            for _ in range(draw.randint(1, 3)):
                change(shop, draw)
            planned = shop.json("plan")["stale"]
            assert all(set(keys) <= set(planned[asset]) for asset, keys in shop.build().items())
        fresh = shop.fresh()
        assert shop.train == fresh.train
        assert shop.snapshot.partitions == fresh.snapshot.partitions
        assert shop.snapshot.whole == fresh.snapshot.whole

"""Texts whose similarity a test controls, and plain statements of what the kernels compute."""

import random
import re

from corpus_assets.engine.graph import STAGES
from corpus_assets.recipe.rules import RULES, SENSITIVE
from corpus_assets.store.snapshots import Snapshots

_HAN = "\u4e00-\u9fff"


def words(seed, count=200):
    draw = random.Random(str(seed))
    return ["".join(draw.choices("bcdfghlmnprstaeiou", k=6)) for _ in range(count)]


def text(seed, count=200):
    return " ".join(words(seed, count))


def han(seed, count=200):
    draw = random.Random(str(seed))
    return "".join(chr(0x4E00 + draw.randrange(3000)) for _ in range(count))


def edited(original, changes, seed=0):
    """With some words replaced, each far from the others."""
    parts = original.split(" ")
    for change, word in enumerate(words(("edit", seed), changes)):
        parts[7 + 11 * change] = word
    return " ".join(parts)


def shingles(content):
    found = re.findall(f"[{_HAN}]|[^\\W_{_HAN}]+", content.lower())
    return {tuple(found[at : at + 5]) for at in range(len(found) - 4)}


def similarity(one, other):
    one, other = shingles(one), shingles(other)
    return len(one & other) / len(one | other)


def deliver(shop, source, documents, file="part.jsonl", **domain):
    """Named texts or records, in a domain of their own with no rule."""
    records = [{"id": name, **(own if isinstance(own, dict) else {"text": own})} for name, own in documents.items()]
    shop.deliver(source, records, file)
    if "profile" in domain:
        domain["rules"] = {rule: False for rule in RULES if rule not in SENSITIVE}
    shop.set(f"domains.{source}", {"profile": "none"} | shop.recipe.get("domains", {}).get(source, {}) | domain)


def removals(shop):
    """The reason, the kept document and the similarity of each removed one, by `source_id`."""
    rows = shop.sql(
        "SELECT d.source_id, d.drop_reason, k.source_id, d.similarity "
        "FROM documents d LEFT JOIN documents k ON d.dup_of = k.doc_id AND k.kept WHERE NOT d.kept"
    )
    return {name: tuple(rest) for name, *rest in rows}


def finding(shop, name, last=None):
    (check,) = [check for stage in STAGES.values() for check in stage.checks if check.name == name]
    snapshots = Snapshots(shop.project.store)
    return check.judge(snapshots.state(shop.snapshot), last and snapshots.state(last))

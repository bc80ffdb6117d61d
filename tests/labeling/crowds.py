"""Seeded, simulated votes."""

import csv
import io

import numpy as np

from corpus_assets.labeling.task import Task


def crowd(seed, items=200, labels=3, skills=(0.9, 0.8, 0.7), per_item=None, first=0):
    """Rows of item, annotator and label, and each item's true label. An annotator who errs picks any other label."""
    draw = np.random.default_rng(seed)
    truth = dict(enumerate(draw.integers(labels, size=items).tolist(), first))
    rows = []
    for item, true in truth.items():
        for who in sorted(draw.permutation(len(skills))[:per_item].tolist()):
            said = true if draw.random() < skills[who] else (true + draw.integers(1, labels)) % labels
            rows.append((f"i{item}", f"annotator{who}", f"c{said}"))
    return rows, {f"i{item}": f"c{true}" for item, true in truth.items()}


def as_csv(rows, header="item,annotator,label"):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(","), *rows])
    return text.getvalue()


def task_of(shop, content, name="votes.csv", **settings):
    shop.write(name, content if isinstance(content, str | bytes) or isinstance(content[0], dict) else as_csv(content))
    shop.recipe["sources"].setdefault("web", {"path": "data/web", "license": "own"})
    shop.set("labels.tone", {"path": name, **settings})
    return Task("tone", shop.project.recipe.labels["tone"])


def figures(task, scope="task", subject=None):
    rows = task.table("agreement_by").filter(scope=scope).to_dicts()
    return {row["metric"]: row for row in rows if row["subject"] == subject}

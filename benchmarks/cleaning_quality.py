"""What the default rules lose of good text and remove of junk; how right the language and the classifier are."""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks.junk import KINDS, junk
from benchmarks.measure import corpus_files, domain_of, records, row
from corpus_assets.cleaning.classifiers import judged, train
from corpus_assets.cleaning.language import identify_languages
from corpus_assets.engine.build import Build
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.project import Project
from corpus_assets.stage.compute import Inline
from corpus_assets.stage.shard import Shard
from corpus_assets.store.views import connect

_JUNK_HOSTS = ("zh_wiki_cmrc", "en_c4", "zh_laws", "zh_tidb_docs", "en_kernel_docs")
_JUNK_OF_A_KIND = 200


def cleaned(documents: Sequence[dict[str, Any]], **domain: Any) -> list[dict[str, Any]]:
    """Each document's `fired` and `drop_reason`, and the bytes that it `lost`, through the real stages."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        lines = (json.dumps({"id": n, "text": d["text"], "path": d.get("path")}) for n, d in enumerate(documents))
        (root / "text.jsonl").write_text("\n".join(lines))
        recipe = {"sources": {"text": {"path": "text.jsonl", "license": "own"}}, "domains": {"text": domain}}
        (root / "corpus.yaml").write_text(json.dumps(recipe))
        survey = Survey(Project.open(root))
        Build(survey, Inline(), connect).run(Targets(["eligible"]))
        fates = [{"fired": ["unread"], "drop_reason": "unread", "lost": len(d["text"].encode())} for d in documents]
        for _, state in survey.state.shards():
            shard = Shard(survey.store, "text", "text", state.outputs)
            tables = shard.table("extracted", "source_id", "text"), shard.table("text"), shard.table("eligible")
            for read, edit, fate in zip(*(table.to_pylist() for table in tables), strict=True):
                share = 1 if fate["drop_reason"] else edit["template_share"]
                fates[int(read["source_id"])] = fate | {"lost": share * len(read["text"].encode())}
        return fates


def good_sets(data: Path) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    for path in corpus_files(data):
        yield path.name.partition(".")[0], domain_of(path)[1], records(path)
    pages = records(data / "html/gold.jsonl.zst")
    yield "web articles, Latin script", "prose", [page for page in pages if page["script"] == "latin"]
    yield "web articles, other scripts", "prose", [page for page in pages if page["script"] != "latin"]
    for name, path in (("Weibo posts", "ner/zh_weibo"), ("COLD comments", "quality/zh_cold_test")):
        yield f"{name} of 50+ characters", "prose", [r for r in records(data / f"{path}.jsonl.zst") if r["text"][49:]]


def losses(data: Path, options: argparse.Namespace) -> None:
    row("Text", "Profile", "Bytes lost, %", "Documents dropped", "Chief reasons")
    for name, profile, documents in good_sets(data):
        if not re.search(options.match, name):
            continue
        fates = cleaned(documents, profile=profile, preset=options.preset)
        size = sum(len(document["text"].encode()) for document in documents)
        reasons: Counter[str] = Counter()
        for fate in fates:
            reasons[fate["drop_reason"] or "lines"] += fate["lost"]
        told = ", ".join(f"{reason} {100 * lost / size:.2f}" for reason, lost in reasons.most_common(3) if lost)
        dropped = sum(bool(fate["drop_reason"]) for fate in fates)
        row(name, profile, 100 * reasons.total() / size, f"{dropped} of {len(fates)}", told)
        worst = sorted(zip(fates, documents, strict=True), key=lambda pair: -pair[0]["lost"])
        for fate, document in worst[: options.show]:
            if fate["lost"]:
                print(f"    {fate['fired']} {fate['lost']:.0f} {document.get('path', '')} {document['text'][:120]!r}")


def junk_removed(data: Path, options: argparse.Namespace) -> None:
    """Each run holds at most a tenth of junk, of all kinds together, so a small file takes several."""
    row("Junk removed, %", *KINDS)
    for name in filter(re.compile(options.match).search, _JUNK_HOSTS):
        (path,) = corpus_files(data, name)
        texts = [record["text"] for record in records(path)]
        texts = random.Random(0).sample(texts, min(len(texts), 1200))
        each = len(texts) // (9 * len(KINDS))
        removed: dict[str, list[bool]] = {kind: [] for kind in KINDS}
        for seed in range(-(-_JUNK_OF_A_KIND // each)):
            made = [(kind, text) for kind in KINDS for text in junk(kind, texts, name[:2], each, options.seed + seed)]
            documents = [{"text": text} for text in (*(text for _, text in made), *(text[:3000] for text in texts))]
            for (kind, text), fate in zip(made, cleaned(documents, profile=domain_of(path)[1]), strict=False):
                removed[kind].append(bool(fate["drop_reason"]))
                if not fate["drop_reason"] and removed[kind].count(False) <= options.show:
                    print(f"    kept {kind}: {text[:120]!r}")
        row(name, *(100 * float(np.mean(found)) for found in removed.values()))


def languages(data: Path, options: argparse.Namespace) -> None:
    def identified(texts: list[str]) -> list[str]:
        return identify_languages(pa.chunked_array([texts], pa.large_string()), "prose")["language"].to_pylist()

    row("Language", "Texts", "Right, %")
    for path in sorted((data / "langid").iterdir()):
        items = records(path)
        found = identified([item["text"] for item in items])
        right = [item["label"].partition("-")[0] == language for item, language in zip(items, found, strict=True)]
        row(path.name.partition(".")[0], len(items), 100 * float(np.mean(right)))
    pages = [
        record["text"] for path in corpus_files(data, "zh_tidb", "zh_oiwiki", "zh_d2l") for record in records(path)
    ]
    pages = [page for page in pages if len(re.findall(r"[\u4e00-\u9fff]", page)) >= 20]
    row("Chinese technical pages with 20+ Han characters", len(pages), 100 * identified(pages).count("zh") / len(pages))


def classifiers(data: Path, options: argparse.Namespace) -> None:
    def examples(name: str, label: str) -> tuple[list[str], Any]:
        items = records(data / f"quality/{name}.jsonl.zst")
        return [item["text"] for item in items], np.array([item["label"] == label for item in items], float)

    row("Classifier", "Accuracy", "F1")
    model, figures = train("cold", *examples("zh_cold_train", "offensive"))
    row("COLD, held out of its training split", *(f"{figures[name]:.3f}" for name in ("accuracy", "f1")))
    texts, targets = examples("zh_cold_test", "offensive")
    figures = judged(model.score(pa.chunked_array([texts])), targets)
    row("COLD, test split", *(f"{figures[name]:.3f}" for name in ("accuracy", "f1")))
    _, figures = train("sms", *examples("en_sms_spam", "spam"))
    row("SMS spam, held out", *(f"{figures[name]:.3f}" for name in ("accuracy", "f1")))


def main() -> None:
    parts = {"losses": losses, "junk": junk_removed, "languages": languages, "classifiers": classifiers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--match", default="", help="only the texts whose name matches this")
    parser.add_argument("--preset", default="default", help="measure losses under this rule set")
    parser.add_argument("--show", type=int, default=0, help="print this many of each set's mistakes, unmasked")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options.data, options)


if __name__ == "__main__":
    main()

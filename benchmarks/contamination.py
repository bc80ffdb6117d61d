"""How many planted evaluation items are found, how much clean text is flagged, and at what speed."""

import argparse
import random
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.measure import corpus_files, domain_of, records, row
from benchmarks.stages import make, shard_tables, write_recipe, write_records

QUESTIONS = {"gsm8k_test": "question", "math_test_1000": "problem", "humaneval": "prompt"}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
REFORMATS: tuple[Callable[[str], str], ...] = (
    str.upper,
    lambda text: text.translate(FULL_WIDTH),
    lambda text: re.sub(r"\s+", "\n  ", text.lower()),
    lambda text: re.sub(r"[^\w\s]", " ", text),
    lambda text: re.sub(r"[^\w\s]", "", text),
    lambda text: "> **Q.** " + " ".join(text.replace("$", "").split()),
)


def change_word(text: str, draw: random.Random) -> str:
    start, end = draw.choice([found.span() for found in re.finditer(r"[\u4e00-\u9fff]{1,2}|[A-Za-z]+|\d+", text)])
    return text[:start] + ("某某" if text[start] > "z" else "something") + text[end:]


def made_up_exam(data: Path, draw: random.Random) -> list[dict[str, Any]]:
    """Multiple-choice items from Wikipedia's clauses. A third have a stock question, and a third quote a statute."""
    wiki, laws = ([own["text"] for own in records(corpus_files(data, start)[0])] for start in ("zh_wiki", "zh_laws"))
    clauses = sorted({clause for text in wiki for clause in re.findall(r"[\u4e00-\u9fff]{4,40}", text)})
    statutes = [line for text in draw.sample(laws, 400) for line in re.findall(r"(?<=条\s)[^\n。]{40,120}。", text)]
    asked = (
        lambda: "下列说法正确的是",
        lambda: f"{draw.choice(clauses)}，{draw.choice(clauses)}是____",
        lambda: f"有关法律规定：{draw.choice(statutes)}据此，下列哪一项是正确的？",
    )
    return [
        {"id": place, "question": asked[place % 3](), **dict(zip("ABCD", draw.sample(clauses, 4), strict=True))}
        | {"answer": draw.choice("ABCD")}
        for place in range(900)
    ]


def recall(data: Path, root: Path, sets: dict[str, list[dict[str, Any]]]) -> None:
    draw = random.Random(0)
    hosts = [own["text"] for path in corpus_files(data, "en_c4", "zh_d2l") for own in records(path)]
    planted = []
    for name, items in sets.items():
        for item in items:
            text = item[QUESTIONS.get(name, "question")]
            if name not in QUESTIONS:
                text += "".join(
                    f"\n({label}) {item[own]}" for label, own in zip("ABCD", draw.sample("ABCD", 4), strict=True)
                )
            for how, leak in (("reformatted", text), ("changed", change_word(text, draw))):
                around = [draw.choice(hosts)[:2000] for _ in range(2)]
                planted.append(
                    {"id": f"{name}|{how}|{item['id']}", "text": f"\n{draw.choice(REFORMATS)(leak)}\n".join(around)}
                )
    write_records(root / "data/planted/part.jsonl", planted)
    write_recipe(root, {"planted": "none"}, evals=write_evals(root, sets))
    _, state = make(root, "contamination")
    names = shard_tables(root, state, "extracted", "source_id")["source_id"].to_pylist()
    matches = shard_tables(root, state, "contamination", "matches")["matches"].to_pylist()
    found = [
        name.split("|")[:2]
        for name, own in zip(names, matches, strict=True)
        if any(match["item"] == name.split("|")[2] and match["verdict"] == "contaminated" for match in own)
    ]
    row("Set", "Items", "Found, reformatted", "Found, with a word changed too")
    for name, items in sets.items():
        row(name, len(items), *(f"{found.count([name, how]) / len(items):.1%}" for how in ("reformatted", "changed")))


def write_evals(root: Path, sets: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
    for name, items in sets.items():
        write_records(root / f"evals/{name}.jsonl", items)
    return {name: {"path": f"evals/{name}.jsonl"} for name in sets}


def clean_text(data: Path, root: Path, sets: dict[str, list[dict[str, Any]]]) -> None:
    profiles = {}
    for path in corpus_files(data):
        name = path.name.partition(".")[0]
        profiles[name] = "legal" if domain_of(path)[1] == "legal" else "none"
        write_records(root / f"data/{name}/part.jsonl", ({"text": own["text"]} for own in records(path)))
    write_recipe(root, profiles, evals=write_evals(root, sets))
    _, state = make(root, "contamination", "eval_matches")
    sizes = state.by_domain("extracted")
    row("Set", "Source", "Documents", "Flagged", "Quoted and kept")
    for own in state.whole["eval_matches"][""].stats["by_source"]:
        row(own["eval"], own["source"], sizes[own["source"]]["documents"], own["contaminated"], own["quoted"])

    # Real items with their words shuffled make up the number: the same vocabulary, and no match in the corpus.
    draw, real = random.Random(0), [item["question"] + " " + item["answer"] for item in sets["gsm8k_test"]]
    filler = [text.split() for text in draw.choices(real, k=15_000 - sum(map(len, sets.values())))]
    filler = [draw.sample(words, len(words)) for words in filler]
    more = [{"question": " ".join(words[:45]), "answer": " ".join(words[45:])} for words in filler]
    write_recipe(root, profiles, evals=write_evals(root, sets | {"more": more}))
    indexing, scanning = make(root, "eval_index")[0], make(root, "contamination")[0]
    size = sum(own["bytes"] for own in sizes.values()) / 1e6
    row("Items", "MB", "Indexing, CPU-seconds", "Search, MB per CPU-second", "Both, MB per CPU-second")
    row("15,000", size, indexing, size / scanning, size / (indexing + scanning))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    sets = {name: records(data / f"eval/{name}.jsonl.zst") for name in QUESTIONS}
    sets["chinese_choice"] = made_up_exam(data, random.Random(0))
    with tempfile.TemporaryDirectory() as folder:
        recall(data, Path(folder, "planted"), sets)
        clean_text(data, Path(folder, "clean"), sets)


if __name__ == "__main__":
    main()

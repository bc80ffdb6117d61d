"""Evaluation items are found inside long documents, and what they merely quote is kept."""

import pytest

from corpus_assets import CorpusError
from corpus_assets.dedup.eval_items import read_items
from corpus_assets.engine.graph import STAGES, upstream
from tests.dedup.texts import deliver, finding, han, text

PROBLEM = (
    "A baker packs 1,200 rolls into crates of 24 and sells each crate for $15. If she keeps three crates for the "
    "school fair, how much money does she take home at the end of the week?"
)
PROMPT = '''def longest_gap(times: list[int]) -> int:
    """Return the longest wait between two trains, given the minutes at which they leave, in any order.
    >>> longest_gap([3, 20, 9])
    11
    """
'''
STATUTE = "承租人在租赁期间发现房屋漏水的，应当及时通知出租人，出租人十日内未维修的，承租人可以自行维修"
STOCK = "下列说法正确的是"
RIVERS = ["青岚河自西向东流入镜湖", "镜湖的水位在冬季最高", "青岚河全年都不结冰", "沿岸主要种植耐旱作物"]
EXAM = [
    {"id": "rivers", "question": STOCK, "options": RIVERS, "answer": "A"},
    {"id": "years", "question": "青岚镇建于哪一年", "options": ["1402年", "1511年", "1620年", "1733年"], "answer": "C"},
    {
        "id": "lease",
        "question": f"某条例规定：“{STATUTE}。”据此，下列做法符合规定的是",
        "options": ["甲当天告知房东", "乙直接退租", "丙拒付全年租金", "丁把房屋转卖"],
        "answer": "A",
    },
    {
        "id": "blank",
        "question": "饲养动物的居民带动物出门时未系牵引绳并且拒不改正的，由街道办事处处以罚款，数额为____",
        "options": ["五十元", "二百元", "八百元", "三千元"],
        "answer": "B",
    },
]


def buried(passage, filler=text):
    return f"{filler((passage, 1), 400)}\n{passage}\n{filler((passage, 2), 400)}"


def name_evals(shop, **sets):
    for name, records in sets.items():
        shop.write(f"evals/{name}.jsonl", records)
        shop.set(f"evals.{name}.path", f"evals/{name}.jsonl")


def verdicts(shop):
    rows = shop.sql("SELECT source_id, item, verdict FROM eval_matches JOIN documents USING (doc_id)")
    return {name: (item, verdict) for name, item, verdict in rows}


def test_items_are_found_however_they_are_written_and_only_contamination_and_what_follows_is_redone(shop):
    leaks = {
        "plain": PROBLEM,
        "shouted": PROBLEM.upper().replace(" ", " \n ").replace(",", ""),
        "wide": "".join(chr(ord(own) + 0xFEE0) if own != " " else "　" for own in PROBLEM),
        "edited": PROBLEM.replace("baker", "grocer").replace("keeps", "saves").replace("the school", "a village"),
        "code": PROMPT.replace("    ", "\t").replace('"""', "'''"),
        "run together": "if fx is yz and gx is fyz what is gfx",
        "short with answer": "Q: Who founded Elmwick? A: Marta Quill of Brent.",
    }
    clean = {
        "same kind": "A baker packs 90 buns into bags of 6. How much flour does she need for the week?",
        "short alone": "Who founded Elmwick? Nobody knows.",
        "scattered": f" {text('gap', 150)} ".join(PROBLEM.split(",")[-1].split(" does ") + PROBLEM.split(" and ")[:1]),
    }
    deliver(shop, "web", {name: buried(passage) for name, passage in (leaks | clean).items()})
    shop.build()
    formula = {"problem": "If $f(x)$ is $y+z$ and $g(x)$ is $f(y-z)$, what is $g(f(x))$?"}
    short = {"question": "Who founded Elmwick?", "answer": "Marta Quill of Brent"}
    name_evals(
        shop, sums=[{"question": PROBLEM, "answer": "705"}, short, formula], code=[{"task_id": "t/1", "prompt": PROMPT}]
    )
    assert all("eval_index" in upstream(name) for name in shop.build() if name in STAGES and name != "snapshot")
    assert shop.fates() == dict.fromkeys(leaks, "contaminated") | dict.fromkeys(clean)
    assert verdicts(shop)["code"] == ("t/1", "contaminated")
    assert finding(shop, "eval_overlap").evidence == [
        {"eval": "code", "source": "web", "items_found": 1, "contaminated": 1, "quoted": 0},
        {"eval": "sums", "source": "web", "items_found": 3, "contaminated": 6, "quoted": 0},
    ]
    name_evals(shop, sums=[short])
    shop.build()
    assert {name for name, reason in shop.fates().items() if reason} == {"code", "short with answer"}


def test_a_stock_question_counts_only_with_its_options_and_a_quoted_statute_is_reported_and_kept(shop):
    def posed(item, order=1):
        return item["question"] + "（ ）\n" + "\n".join(map("（{}）{}".format, "ABCD", item["options"][::order]))

    leaks = {item["id"]: posed(item) for item in EXAM} | {f"{item['id']} shuffled": posed(item, -1) for item in EXAM}
    leaks |= {"answered": f"{STOCK}？答：{RIVERS[0]}", "lease alone": EXAM[2]["question"]}
    clean = {
        "stock": posed({"question": STOCK, "options": [han(n, 10) for n in range(4)]}),
        "geography": "。".join(RIVERS[:2]),
        "guide": "青岚镇建于哪一年，已经无人知道。",
        "blog": f"条例说，{STATUTE}。",
    }
    deliver(shop, "web", {name: buried(passage, han) for name, passage in (leaks | clean).items()})
    laws = {"statute": f"第九条 {STATUTE}。", "fine": EXAM[3]["question"].replace("____", "二百元。")}
    deliver(shop, "law", {name: buried(passage, han) for name, passage in laws.items()}, profile="legal")
    name_evals(shop, exam=EXAM)
    shop.build()
    assert shop.fates() == dict.fromkeys(leaks, "contaminated") | dict.fromkeys(clean | laws)
    assert {name: found for name, found in verdicts(shop).items() if name not in leaks} == {
        "blog": ("lease", "quoted"),
        "statute": ("lease", "quoted"),
        "fine": ("blank", "quoted"),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [{"question": STOCK, "choices": RIVERS, "answer": "b"}]),
        ("a.jsonl", [{"Question": STOCK, **dict(zip("ABCD", RIVERS, strict=True)), "Answer": "B"}]),
        ("a.jsonl", [{"question": STOCK, "choices": {"text": RIVERS, "label": list("ABCD")}, "answerKey": "B"}]),
        ("a.jsonl", [{"题目": STOCK, "选项": dict(zip("ABCD", RIVERS, strict=True)), "答案": ["B"]}]),
        ("a.jsonl", [{"question": STOCK, "options": list(map("({}){}".format, "ABCD", RIVERS)), "label": "B"}]),
        ("a.jsonl", [{"prompt": STOCK + "".join(map("{}．{} ".format, "ABCD", RIVERS)), "answer": RIVERS[1]}]),
        ("a.csv", f"id,question,A,B,C,D,answer\n1,{STOCK},{','.join(RIVERS)},B\n".encode("gb18030")),
        ("a.csv", f'question,options,answer\n{STOCK},"{RIVERS}",B\n'),
    ],
)
def test_native_fields_give_the_same_item(shop, name, content):
    shop.write(name, content)
    shop.deliver("web", ["text"])
    shop.set("evals.exam.path", name)
    (item,) = read_items("exam", shop.project.recipe.evals["exam"])
    assert (item.question, list(item.options), item.answer) == (STOCK, RIVERS, RIVERS[1])


def test_an_instruction_shared_by_all_items_is_no_part_of_them(shop):
    shop.deliver("web", ["text"])
    wrapped = "You are sitting an exam.\nSolve this problem: {}? Think step by step."
    name_evals(shop, exam=[{"prompt": wrapped.format(text(n, 12))} for n in range(6)])
    items = read_items("exam", shop.project.recipe.evals["exam"])
    assert [item.question.strip() for item in items] == [f"{text(n, 12)}?" for n in range(6)]


@pytest.mark.parametrize(
    ("records", "advice"),
    [([{"frage": PROBLEM}], "frage.*evals.exam.question"), ([], "no records"), ([{"question": "Why?"}], "too short")],
)
def test_an_eval_set_with_no_usable_item_stops_the_build(shop, records, advice):
    deliver(shop, "web", {"a": text(1)})
    name_evals(shop, exam=records)
    with pytest.raises(CorpusError, match=f"`exam`.*no usable item.*{advice}"):
        shop.build()


def test_a_contaminated_copy_is_no_survivor_and_unusable_items_are_counted(shop):
    deliver(shop, "web", {"leak": f"{text(1, 600)} {PROBLEM}"}, "2026-01-01.jsonl")
    deliver(shop, "web", {"clean": text(1, 600)}, "2026-01-02.jsonl")
    name_evals(shop, exam=[{"frage": PROBLEM}, {"frage": "Why?"}])
    shop.set("evals.exam.question", "frage")
    shop.build()
    assert shop.fates() == {"leak": "contaminated", "clean": None}
    assert "exam (1 of 2)" in finding(shop, "usable_items").message

"""Votes as people and their tools save them."""

import datetime as dt
import io
import json

import openpyxl
import pytest

from corpus_assets import CorpusError
from corpus_assets.labeling.task import Task
from tests.labeling.crowds import as_csv, task_of

VOTES = [("1", "ann", "正面"), ("1", "bo", "正面"), ("2", "ann", "负面"), ("2", "bo", "正面"), ("3", "bo", "负面")]


def xlsx(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def label_studio(*controls):
    def annotation(who, label):
        result = [{"from_name": name, "type": "choices", "value": {"choices": [label]}} for name in controls]
        return {"completed_by": {"id": 7, "email": who}, "result": result, "created_at": "2026-03-01T08:00:00.5Z"}

    tasks = [
        {"id": n, "data": {"text": f"text {n}"}, "annotations": [annotation(*v[1:]) for v in VOTES if v[0] == str(n)]}
        for n in (1, 2, 3, 4)
    ]
    tasks[2]["annotations"].append({"completed_by": 5, "was_cancelled": True, "result": []})
    return json.dumps(tasks, indent=1)


def read(task):
    return sorted(task.table("votes")["item", "annotator", "label"].rows())


FORMS = {
    "long.csv": as_csv(VOTES),
    "retyped.csv": as_csv(VOTES).replace("1,bo", "1.0,bo").replace("2,ann", "２,ann"),
    "chinese.csv": as_csv(VOTES, "编号,标注员,标签").replace(",", ";").encode("gb18030"),
    "long.jsonl": [{"id": n, "item": int(i), "worker": a, "label": label} for n, (i, a, label) in enumerate(VOTES)],
    "long.xlsx": xlsx([["March"], [], ["Item", "Annotator", "Label"], *([int(i), *rest] for i, *rest in VOTES)]),
    "wide.csv": "item,text,ann,bo,gold,remark\n1,一,正面,正面,正面,easy\n2,二,负面,正面,正面,\n3,三,NA,负面,负面,\n",
    "wide.xlsx": xlsx([["review_id", "ann", "bo"], [1, "正面", "正面"], [2, "负面", "正面"], [3, None, "负面"]]),
    "studio.json": label_studio("tone"),
    "studio.csv": as_csv([(9, a, i, 2.5, label) for i, a, label in VOTES], "annotation_id,annotator,id,lead_time,mood"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_votes(shop, name):
    assert read(task_of(shop, FORMS[name], name)) == VOTES


def test_spellings_blanks_and_repeats_are_mended_and_named(shop):
    rows = [
        (1, "ann", "Not spam"),
        (1, "bo", "not  SPAM "),
        (2, "Ann ", "Not spam"),
        (2, "bo", " "),
        (3, "bo", "ｓｐａｍ"),
    ]
    task = task_of(shop, [*rows, (1, "ann", "Not spam"), (3, "ann", "Not spam"), (3, "ann", "spam"), (4, "bo", "spam")])
    assert read(task) == [
        *(("1", "ann", "Not spam"), ("1", "bo", "Not spam"), ("2", "ann", "Not spam")),
        *(("3", "ann", "spam"), ("3", "bo", "spam"), ("4", "bo", "spam")),
    ]
    notes = " ".join(task.read.notes)
    for note in ("left out: votes.csv:5", "`not  SPAM` as `Not spam`", "`Ann` as `ann`", "votes.csv:2, votes.csv:8"):
        assert note in notes
    assert task.table("annotators")["annotator", "votes", "valid"].rows() == [("ann", 3, 2), ("bo", 3, 3)]


def test_of_repeated_votes_the_latest_in_time_counts(shop):
    task = task_of(shop, "item,annotator,label,time\n1,a,new,2026年3月2日\n1,a,old,2026/03/01\n")
    assert task.table("votes")["label", "time"].rows() == [("new", dt.datetime(2026, 3, 2))]


@pytest.mark.parametrize("written", ["0.8 0.4", "80% 40%", "4 2", "80 40"])
def test_confidence_is_read_on_any_usual_scale(shop, written):
    rows = [(n, "a", "x", value) for n, value in enumerate(written.split())]
    assert task_of(shop, as_csv(rows, "item,annotator,label,confidence")).table("votes")["confidence"].to_list() == [
        0.8,
        0.4,
    ]


def test_files_are_batches_unless_each_is_one_annotators(shop):
    def batches(folder):
        task_of(shop, VOTES)
        shop.set("labels.tone.path", folder)
        return Task("tone", shop.project.recipe.labels["tone"]).table("batches")["batch"].to_list()

    for week in (2, 10):
        shop.write(f"weeks/week{week}.csv", as_csv(VOTES))
    for who in ("ann", "bo"):
        shop.write(f"people/{who}.csv", as_csv(vote for vote in VOTES if vote[1] == who))
    assert (batches("weeks"), batches("people/*.csv")) == (["week2", "week10"], ["all"])


@pytest.mark.parametrize(
    ("name", "content", "settings", "cause"),
    [
        ("v.csv", "item,judge,label\n1,a,x\n1,b,x\n", {}, "no column `annotator`.*`judge`.*columns.annotator"),
        ("v.csv", "item,annotator,label\n1,a,x\n,b,x\n", {}, "needs an item and an annotator.*v.csv:3"),
        ("v.csv", "item,annotator,label\n1,a,goof\n", {"choices": "good, bad"}, "v.csv:2: unknown label.*`good`"),
        ("v.csv", as_csv((n, "a", f"note {n}") for n in range(2001)), {}, "over the limit of 2,000"),
        ("v.csv", as_csv(VOTES), {"followed": {"vv": 1}}, "`vv`, which has no votes"),
        ("v.csv", "item,a,b,a_sure,b_sure\n1,x,x,5,5\n2,y,x,3,5\n", {}, "several kinds of column.*`annotators`"),
        ("v.json", label_studio("tone", "topic"), {}, "controls tone, topic.*columns.label"),
    ],
    ids=range(7),
)
def test_what_cannot_be_told_is_refused_with_the_fix(shop, name, content, settings, cause):
    with pytest.raises(CorpusError, match=cause):
        task_of(shop, content, name, **settings).table("labels")


def test_columns_and_controls_can_be_named(shop):
    assert read(task_of(shop, label_studio("tone", "topic"), "v.json", columns={"label": "topic"})) == VOTES
    assert read(task_of(shop, as_csv(VOTES, "k,judge,says"), columns={"item": "k", "annotator": "judge"})) == VOTES


def test_labels_that_look_like_column_names_are_not_taken_for_the_header(shop):
    task = task_of(shop, "id,ann,bo\n1,question,answer\n2,answer,question\n")
    assert read(task)[:2] == [("1", "ann", "question"), ("1", "bo", "answer")]

"""Audits, guidelines, and the way of a label into a release."""

import json
import re
from collections import Counter

import openpyxl
import pytest

from corpus_assets import CorpusError
from corpus_assets.engine.graph import STAGES
from corpus_assets.labeling import guidelines
from corpus_assets.labeling.sheets import audit_sheet
from tests.labeling.crowds import as_csv, crowd, task_of
from tests.prose import chinese, english

HEADER = "item,annotator,label,time,guideline"
AUDIT = "batch,item,annotator,vote,verdict,correct_label,status"


def fill_in(path, answer):
    """As a person would: `answer` gives the cells to type into each row."""
    book = openpyxl.load_workbook(path)
    header, *rows = book["items"].iter_rows()
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        for name, value in answer({name: cell.value for name, cell in cells.items()}).items():
            cells[name].value = value
    book.save(path)


def released(shop):
    path = shop.root / "releases/main/labels/tone.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def alarms(shop):
    return {name.partition(".")[2]: found.message for name, found in shop.snapshot.checks.items() if not found.passed}


def test_the_whole_loop_from_a_failed_pilot_to_a_release(shop, tmp_path):
    texts = {f"i{n}": chinese(n) + "电话13800138000。" for n in range(120)}
    shop.deliver("web", [{"id": item, "text": text} for item, text in texts.items()])
    pilot, truth = crowd(1, items=60, skills=(0.9, 0.6, 0.6))
    shop.write("votes/pilot.csv", as_csv([(*vote, "2026-03-02", 1) for vote in pilot], HEADER))
    shop.set("labels.tone", {"path": "votes"})
    guide = shop.root / "guideline-tone.md"
    assert shop.json("labels", "guideline")["version"] == "1"
    shop.set("labels.tone.guideline", guide.name)
    shop.build()
    assert shop.sql("SELECT batch, verdict FROM batches") == [("pilot", "stop")]
    assert "60 labels are withheld" in alarms(shop)["batches_pass"]
    assert "lacks Task, Labels (0 of 2)" in alarms(shop)["guideline_is_current"]
    assert shop.sql("SELECT count(*) FROM labels") == [(60,)] and not released(shop)
    kappa = shop.sql("FROM agreement")

    def audited(row):
        assert row["text"] == texts[row["item"]].replace("13800138000", "[PHONE]")
        right = truth[row["item"]]
        return {"verdict": "OK"} if row["vote"] == right else {"verdict": "guideline_gap", "correct_label": right}

    sheet = shop.root / "audit-tone-2026-03-02.xlsx"
    assert shop.json("labels", "audit")["file"] == str(sheet)
    fill_in(sheet, audited)
    assert "exists" in shop.refusal("labels", "audit")
    shop.set("labels.tone.audits", "audit-*.xlsx")
    assert {STAGES[name].layer for name in shop.build() if name != "snapshot"} == {"labeled"}
    assert "update the guideline" in alarms(shop)["errors_are_closed"]
    fill_in(sheet, lambda row: {"status": "confirmed"} if row["correct_label"] else {})
    shop.build()
    assert "errors_are_closed" not in alarms(shop) and shop.sql("FROM agreement") == kappa
    ((errors, rework),) = shop.sql("SELECT (SELECT count(status) FROM audits), sum(votes - valid) FROM annotators")
    assert errors == rework > 0

    second = shop.json("labels", "guideline")
    assert second["version"] == "2" and sum(row["times"] for row in second["errors"]) == errors
    assert "guideline_gap" in guide.read_text() and "Version: 1" in (shop.root / "guideline-tone.v1.md").read_text()
    assert shop.json("labels", "guideline")["version"] == "2"
    guide.write_text(re.sub(r"(?m)^(\d\.|- c\d:|(?<=labels are for. -->\n))$", r"\1 Written out.", guide.read_text()))
    votes, _ = crowd(2, items=60, skills=(0.98, 0.98, 0.96), first=60)
    shop.write("votes/second.csv", as_csv([(*vote, "2026-03-09", "v2") for vote in votes], HEADER))
    shop.build()
    assert shop.sql("SELECT batch, verdict, stale FROM batches") == [("pilot", "stop", True), ("second", "go", False)]
    assert alarms(shop)["guideline_is_current"] == "tone: batch pilot followed guideline 1, and the current one is 2."
    lines = released(shop)
    most = {item: label for (item, label), times in Counter(vote[::2] for vote in votes).items() if times > 1}
    assert len(lines) == 60 and most.items() <= {line["item"]: line["label"] for line in lines}.items()
    assert {(line["doc_id"], line["text"]) for line in lines} <= set(shop.sql("SELECT doc_id, text FROM documents"))
    folder = shop.root / "releases/main"
    assert not any(re.search(rb"annotator\d|13800138000", path.read_bytes()) for path in folder.rglob("*.*"))
    assert lines == released(shop.fresh())
    assert shop.run("restore", "latest", "--to", tmp_path / "old").exit_code == 0
    assert (tmp_path / "old/labels/tone.jsonl").read_bytes() == (folder / "labels/tone.jsonl").read_bytes()
    shop.run("report", "--to", "report.html")
    page = (shop.root / "report.html").read_text()
    assert "Labels: tone" in page and "Confusion" in page and "13800138000" not in page
    assert "tone: annotators" in shop.run("labels", "show").stdout


def test_the_views_exist_without_label_sets(shop):
    shop.stock(3).build()
    assert (
        shop.sql("SELECT task, metric, value FROM agreement") == shop.sql("SELECT task, item, label FROM labels") == []
    )
    assert not (shop.root / "releases/main/labels").exists()


def test_a_label_is_released_only_with_one_kept_document(shop):
    texts = {
        "kept": english(1),
        "copy": english(1),
        "short": "Hi",
        "twin": english(2),
        "one": english(4),
        "two": english(4),
    }
    shop.deliver("web", [{"id": item, "text": text} for item, text in texts.items()] + [{"text": english(5)}])
    shop.deliver("other", [{"id": "twin", "text": english(3)}, {"id": "7", "text": english(6)}])
    items = [(item, "yes", "") for item in ("kept", "copy", "short", "twin", "one")] + [("two", "no", "")]
    items += [("tea@example.org", "no", english(5)), ("7", "no", "Some other text.")]
    task_of(shop, as_csv([(*item, who) for item in items for who in "ab"], "item,label,text,annotator"))
    shop.build()
    assert dict(shop.sql("SELECT item, fate FROM labeled")) == {
        "copy": "released",
        "kept": "repeat",
        "short": "dropped",
        "twin": "ambiguous",
        "one": "conflict",
        "two": "conflict",
        "tea@example.org": "released",
        "7": "no_document",
    }
    assert {line["item"]: line["text"] for line in released(shop)} == {"copy": english(1), "[EMAIL]": english(5)}
    assert "set `source`" in alarms(shop)["labels_have_documents"]


@pytest.mark.parametrize(("sure", "unsure", "drawn"), [(200, 0, (20, 0)), (100, 100, (5, 15)), (160, 40, (8, 12))])
def test_an_audit_draws_its_shares_for_each_annotator_and_day(shop, sure, unsure, drawn):
    rows = [
        (f"{day}-{n}", who, "sure" if n < sure else "unsure", f"2026-03-0{day}", 0.9 if n < sure else 0.5)
        for day in (1, 2)
        for who in "ab"
        for n in range(sure + unsure)
    ]
    content = as_csv(rows, "item,annotator,label,time,confidence")
    sheet = audit_sheet(task_of(shop, content), None, None)
    groups = [Counter(group["vote"]) for _, group in sheet.group_by("annotator", "day")]
    assert [(group["sure"], group["unsure"]) for group in groups] == [drawn] * 4
    assert sheet.equals(audit_sheet(task_of(shop, as_csv(rows[::-1], content.partition("\n")[0])), None, None))
    assert not sheet.equals(audit_sheet(task_of(shop, content, seed=1), None, None))


def test_in_a_sheet_a_formula_stays_text_and_chinese_stays_chinese(shop):
    rows = [
        ("007", who, label, '=HYPERLINK("x") 好𠮷 tea@example.org') for who, label in (("=张三", "+1"), ("@b", "=否"))
    ]
    task_of(shop, as_csv(rows, "item,annotator,label,text"))
    for command in ("audit", "disputed"):
        shop.json("labels", command, "--to", f"{command}.xlsx")
        book = openpyxl.load_workbook(shop.root / f"{command}.xlsx")
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]
        assert {cell.data_type for cell in cells} == {"s"}
        assert {"007", "=否", '=HYPERLINK("x") 好𠮷 [EMAIL]'} <= {cell.value for cell in cells}
    fill_in(shop.root / "disputed.xlsx", lambda row: {"label": "+1"})
    task = task_of(shop, as_csv(rows, "item,annotator,label,text"), arbitration="disputed.xlsx", audits="audit.xlsx")
    assert task.table("labels")["item", "label", "decided_by"].rows() == [("007", "+1", "arbitration")]
    assert ".xlsx" in shop.refusal("labels", "audit", "--to", "audit.csv")


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        ("ok,,", ("c0", None, False)),
        ("粗心,c1,", ("c0", "audit", False)),
        ("carelessness,c1,corrected", ("c0", "audit", False)),
        ("Guideline gap,C1,Confirmed", ("c1", None, False)),
        ("disagreement,,returned", ("c0", "audit", True)),
    ],
)
def test_a_label_in_doubt_is_withheld_until_its_correction_is_confirmed(shop, row, outcome):
    shop.write("audit.csv", f"{AUDIT}\nvotes,0,a,c0,{row}\n")
    task = task_of(shop, [(n, who, f"c{n % 2}") for n in range(10) for who in "ab"], audits="audit.csv")
    assert task.table("labels")["label", "withheld", "disputed"].row(0) == outcome


def test_mending_the_audited_votes_does_not_lift_agreement(shop):
    votes = [(n, who, f"c{n % 2}") for n in range(10) for who in "ab"]
    before = task_of(shop, [(0, "a", "c1"), *votes[1:]]).table("agreement")
    shop.write("audit.csv", f"{AUDIT}\nvotes,0,a,c1,carelessness,c0,confirmed\n")
    assert task_of(shop, votes, audits="audit.csv").table("agreement").equals(before)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,a,x,careless,,", "unknown verdict.*carelessness"),
        ("1,a,x,,y,", "give a `verdict`"),
        ("1,a,x,ok,y,", "yet `correct_label` differs"),
        ("1,a,x,carelessness,,confirmed", "needs its `correct_label`"),
        ("9,a,x,ok,,", "no vote has this"),
    ],
)
def test_a_mistake_in_an_audit_is_refused_with_its_line(shop, row, cause):
    shop.write("audit.csv", f"{AUDIT}\nvotes,{row}\n")
    with pytest.raises(CorpusError, match=f"audit.csv:2: .*{cause}"):
        task_of(shop, [(1, "a", "x"), (1, "b", "y")], audits="audit.csv").table("audits")


def test_a_guideline_in_chinese_keeps_its_other_sections():
    text = "版本：1.9\n\n## 1. 常见错误\n旧的\n### 细节\n也是旧的\n\n## 正例\n- 甲\n- 乙\n"
    revised = guidelines.next_version(guidelines.with_errors(text, [{"times": 2, "example": "a|b\n# c"}]))
    assert guidelines.version_of(revised) == "1.10" and "旧的" not in revised
    assert revised.endswith("| 2 | a\\|b \\# c |\n\n## 正例\n- 甲\n- 乙\n")
    assert "Positive examples (2 of 5)" in guidelines.gaps(revised)


def test_only_labels_that_passed_train_a_classifier(shop):
    texts = {f"d{n}": (chinese if n % 2 else english)(n) for n in range(60)}
    shop.deliver("web", [{"id": item, "text": text} for item, text in texts.items()])
    rows = [(f"d{n}", who, "zh" if n % 2 else "en", "good") for n in range(40) for who in "ab"]
    rows += [(f"d{n}", who, "en", "bad") for n in range(40, 60) for who in "ab"]
    task_of(shop, as_csv(rows, "item,annotator,label,batch"))
    shop.set("domains.web.classifiers.han", {"label_set": "tone", "label": "zh"})
    shop.build()
    assert shop.sql("SELECT examples FROM classifiers") == [(40,)]
    assert shop.sql("SELECT DISTINCT language, han > 0.5 FROM scores JOIN extracted USING (doc_id) ORDER BY 1") == [
        ("en", False),
        ("zh", True),
    ]

"""One file of votes in long form, whether it has a row for each vote or a column for each annotator."""

from itertools import chain, islice
from typing import Any

import polars as pl

from corpus_assets.errors import CorpusError, listed
from corpus_assets.intake.fields import folded, shown_names
from corpus_assets.labeling import label_studio
from corpus_assets.labeling.cells import LINE, cells_of, column_named, fold, records_of
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.labels import LabelSet

# For each part of a vote, its usual names, the likeliest first.
USUAL = {
    "item": "item item_id doc_id doc source_id sample_id example_id task_id 条目 样本 样本编号 "
    "编号 id task question 序号",
    "annotator": "annotator annotator_id worker worker_id workerid rater rater_id coder labeler labeller user user_id "
    "标注员 标注者 标注人",
    "label": "label vote annotation answer response choice rating category class 标签 标注 标注结果 类别",
    "time": "time timestamp datetime date created_at day 时间 标注时间 日期",
    "confidence": "confidence certainty 置信度 把握",
    "text": "text content sentence 文本 内容 正文",
    "batch": "batch batch_id round 批次",
    "guideline": "guideline guideline_version 规范版本 指南版本",
}
_HEADER = ("item", "item_id", "doc_id", "id", "task", "annotator", "worker", "rater", "batch", "条目", "样本", "标注员")
_NO_VOTES = (
    *("gold", "gold_label", "truth", "ground_truth", "majority", "final", "final_label", "consensus"),
    *("金标", "最终标签"),
    *("note", "notes", "comment", "comments", "remark", "remarks", "备注"),
    *("source", "url", "annotation_id", "updated_at", "lead_time"),
)
# What R, pandas and Excel write for a cell that has nothing. Only in a grid is a dash or `NA` surely no label.
_BLANK = ("nan", "null", "#n/a")
_BLANK_IN_GRID = ("na", "n/a", "-", "—", "–")


def read_file(file: RecipeFile, given: LabelSet) -> tuple[pl.DataFrame, list[str]]:
    """`line` and every part of `USUAL`, as strings; and notes on what was left out."""
    named = {part: name for part, name in given.columns if name}
    records = records_of(file, [*named.values(), *given.annotators[:2], *_HEADER])
    first = list(islice(records, 1))
    rest: Any = chain(first, records)
    if first and label_studio.is_task(first[0][1]):
        rest = label_studio.votes_of(rest, file.path, given.columns.label)
    cells = cells_of(rest)
    if cells.is_empty():
        return pl.DataFrame(schema={"line": pl.Int64} | dict.fromkeys(USUAL, pl.String)), [f"{file.path} is empty."]
    found = {part: _required(cells, name, file) for part, name in named.items()}
    voters = [_required(cells, name, file) for name in given.annotators]
    for part, names in USUAL.items():
        if part not in found and (name := column_named(cells.drop(*found.values(), *voters), names.split())):
            found[part] = name
    spare = [name for name in cells.columns[1:] if name not in found.values() and folded(name) not in _NO_VOTES]
    ids = [name for name in spare if folded(name).endswith("_id")]
    if "item" not in found and len(ids) == 1:
        found["item"] = spare.pop(spare.index(ids[0]))
    if not found.keys() & {"item", "text"}:
        raise _missing(file, cells, "item")
    parts = {part: pl.col(found[part]) if part in found else pl.lit(None, pl.String) for part in USUAL}
    if "annotator" in found and not voters:
        if "label" not in found:
            if len(spare) != 1:
                raise _missing(file, cells, "label")
            parts["label"] = pl.col(spare[0])
        return _blanked(cells.select(line=pl.col(LINE), **parts), _BLANK, given, file, [])
    voters = voters or _sharing_labels(cells, spare, file)
    if len(voters) < 2 and not given.annotators:
        raise _missing(file, cells, "annotator", " With a column for each annotator, list those as `annotators`.")
    left = [name for name in (*spare, found.get("label")) if name and name not in voters and not given.annotators]
    notes = [f"{file.path}: these columns were not taken for annotators: {shown_names(left)}."] if left else []
    grid = [
        cells.select(line=pl.col(LINE), **parts | {"annotator": pl.lit(name), "label": pl.col(name)}) for name in voters
    ]
    votes = pl.concat(grid).drop_nulls("label").sort("line", maintain_order=True)
    signs = (votes["label"] == "+").any()
    return _blanked(votes, _BLANK + (() if signs else _BLANK_IN_GRID), given, file, notes)


def _blanked(
    votes: pl.DataFrame, marks: tuple[str, ...], given: LabelSet, file: RecipeFile, notes: list[str]
) -> tuple[pl.DataFrame, list[str]]:
    meant = {*marks} - {choice.lower() for choice in given.choices}
    if blank := sorted(label for label in votes["label"].drop_nulls().unique() if label.lower() in meant):
        notes.append(
            f"{file.path}: {listed(f'`{mark}`' for mark in blank)} was read as no vote; `choices` can allow it."
        )
        votes = votes.with_columns(pl.when(~pl.col("label").is_in(blank)).then("label"))
    return votes, notes


def _sharing_labels(cells: pl.DataFrame, names: list[str], file: RecipeFile) -> list[str]:
    """The columns of which most cells hold a value that another column has too."""
    if not names:
        return []
    counts = cells.select(names).unpivot(variable_name="column").drop_nulls().group_by("column", "value").len()
    shared = pl.col("column").n_unique().over(fold(pl.col("value"))) > 1
    shares = counts.with_columns(shared=shared * pl.col("len")).group_by("column").agg(pl.sum("shared", "len"))
    alike = set(shares.filter(2 * pl.col("shared") >= pl.col("len"))["column"])
    voters = [name for name in names if name in alike]
    # Votes beside confidences, or votes on two questions, are two such families of columns.
    values = counts.filter(pl.col("column").is_in(voters)).select("column", fold(pl.col("value")))
    family, grown = set[str](), set(voters[:1])
    while grown != family:
        family = grown
        grown = set(values.filter(pl.col("column").is_in(list(family)).any().over("value"))["column"])
    if family != alike:
        raise CorpusError(
            f"{file.path} has several kinds of column among {shown_names(voters)}. "
            "List those with the votes as the label set's `annotators`."
        )
    return voters


def _required(cells: pl.DataFrame, name: str, file: RecipeFile) -> str:
    if found := column_named(cells, [name]):
        return found
    raise CorpusError(f"{file.path} has no column `{name}`. It has {shown_names(cells.columns[1:])}.")


def _missing(file: RecipeFile, cells: pl.DataFrame, part: str, more: str = "") -> CorpusError:
    return CorpusError(
        f"{file.path} has no column `{part}`; it has {shown_names(cells.columns[1:])}. "
        f"Rename one, or name it as the label set's `columns.{part}`.{more}"
    )

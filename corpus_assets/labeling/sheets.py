"""The workbooks that go out to people: an audit's sample, and the disputed items. Their text is masked."""

import datetime as dt
import io
from collections.abc import Mapping, Sequence

import duckdb
import polars as pl
import xlsxwriter

from corpus_assets.errors import CorpusError
from corpus_assets.labeling.audits import VERDICTS, draw, with_confidence
from corpus_assets.labeling.released import match_documents
from corpus_assets.labeling.schemas import STATUSES
from corpus_assets.labeling.task import Task
from corpus_assets.privacy.masking import mask_texts

# Excel's own limits are 1,048,576 rows and 32,767 UTF-16 units a cell.
MOST_ROWS, _LONGEST = 1_000_000, 16_000
_BLANK = pl.lit(None, pl.String)
# A kept document as it is released; of any other, the masked start.
_TEXTS = """
    SELECT item, min(coalesce(text, excerpt)) AS text
    FROM matches JOIN documents USING (doc_id) JOIN excerpts USING (doc_id)
    GROUP BY item HAVING count(DISTINCT coalesce(dup_of, doc_id)) = 1
"""


def audit_sheet(task: Task, day: dt.date | None, batch: str | None) -> pl.DataFrame:
    votes = with_confidence(task.table("votes"), task.given.confident).with_columns(day=pl.col("time").dt.date())
    drawn = draw(_within(votes, day, batch), task.given.seed)
    filled = dict.fromkeys(("verdict", "correct_label", "status", "note"), _BLANK)
    return drawn.select("batch", "day", "annotator", "item", text=_BLANK, vote="label", **filled)


def disputed_sheet(task: Task, day: dt.date | None, batch: str | None) -> pl.DataFrame:
    """The least certain first. Filled in, it is an arbitration file."""
    items = _within(task.table("labels").filter("disputed"), day, batch)
    votes = task.table("votes").join(items, on=["batch", "item"], how="semi")
    counts = votes.group_by("item", "label").len().sort("item", "len", "label", descending=[False, True, False])
    tallies = counts.group_by("item").agg(tally=pl.format("{} ×{}", "label", "len").str.join(", "))
    items = items.join(tallies, on="item").sort("confidence", "item")
    return items.select(
        "batch", "day", "item", text=_BLANK, votes="tally", suggested="label", label=_BLANK, note=_BLANK
    )


def with_texts(rows: pl.DataFrame, task: Task, catalog: duckdb.DuckDBPyConnection | None) -> pl.DataFrame:
    """Each item's document, which its domain's rules have masked, if the latest build has it; else its own text."""
    wanted = task.table("votes").join(rows, on="item", how="semi").group_by("item").agg(pl.max("text_md5"))
    texts = task.read.texts.join(wanted, on="item", how="semi")
    if texts.height:
        texts = texts.with_columns(text=pl.Series(mask_texts(texts["text"].to_arrow())))
    if catalog:
        catalog.register("wanted", wanted.to_arrow())
        match_documents(catalog, task.given.source)
        texts = pl.concat([texts, pl.DataFrame(catalog.sql(_TEXTS).to_arrow_table())]).unique("item", keep="last")
    return rows.with_columns(text=pl.col("item").replace_strict(texts["item"], texts["text"], default=_BLANK))


def workbook(rows: pl.DataFrame, labels: Sequence[str]) -> bytes:
    """Every cell is text, so none is taken for a formula, a link, a number or a date, even after it is edited."""
    if len(rows) > MOST_ROWS:
        raise CorpusError(f"{len(rows):,} rows are more than a sheet holds. Choose a `--day` or a `--batch`.")
    offered: Mapping[str, Sequence[str]] = {
        "verdict": VERDICTS,
        "status": STATUSES,
        "correct_label": labels,
        "label": labels,
    }
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet, lists = book.add_worksheet("items"), book.add_worksheet("choices")
        plain = {"num_format": "@", "valign": "top", "text_wrap": True}
        given, asked, bold = (book.add_format(plain | more) for more in ({}, {"bg_color": "#FFF8DC"}, {"bold": True}))
        for place, column in enumerate(rows.cast(pl.String)):
            style = asked if column.name in (*offered, "note") else given
            sheet.set_column(place, place, 70 if column.name == "text" else 18)
            sheet.write_string(0, place, column.name, bold)
            for row, value in enumerate(column.str.head(_LONGEST), 1):
                if value:
                    sheet.write_string(row, place, value, style)
                else:
                    sheet.write_blank(row, place, None, style)
            if choices := offered.get(column.name):
                for row, choice in enumerate(choices):
                    lists.write_string(row, place, choice)
                cells = xlsxwriter.utility.xl_range_abs(0, place, len(choices) - 1, place)
                sheet.data_validation(
                    1, place, max(len(rows), 1), place, {"validate": "list", "source": f"=choices!{cells}"}
                )
        sheet.freeze_panes(1, 0)
        lists.hide()
    return content.getvalue()


def _within(rows: pl.DataFrame, day: dt.date | None, batch: str | None) -> pl.DataFrame:
    rows = rows.filter(day=day) if day else rows
    return rows.filter(batch=batch) if batch else rows

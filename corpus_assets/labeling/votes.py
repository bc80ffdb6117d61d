"""A label set's votes, tidied: one for each batch, item and annotator. All that is mended or left out is noted."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePath

import polars as pl

from corpus_assets.errors import CorpusError, listed
from corpus_assets.intake.timestamps import parse_timestamp
from corpus_assets.labeling.cells import among, fold, last_of_each, respelled, retyped
from corpus_assets.labeling.layouts import read_file
from corpus_assets.recipe.labels import LabelSet

KEY = ("batch", "item", "annotator")
MOST_LABELS = 2000
ONE_BATCH = "all"
_SURE = {"high": 1.0, "sure": 1.0, "yes": 1.0, "true": 1.0, "高": 1.0, "确定": 1.0, "medium": 0.5, "中": 0.5}
_SURE |= dict.fromkeys(("low", "unsure", "no", "false", "低", "不确定"), 0.0)
_SCALES = (1, 5, 10, 100)


@dataclass(frozen=True)
class Votes:
    table: pl.DataFrame
    """Oldest first. The text is left out, since it is not masked: `text_md5` finds its document."""
    texts: pl.DataFrame
    """`item` and its unmasked `text`."""
    notes: list[str]


def read_votes(task: str, given: LabelSet) -> Votes:
    files = {file.path: read_file(file, given) for file in given.path}
    notes = [note for _, found in files.values() for note in found]
    # Files are batches, unless each is one annotator's share of the same work.
    shares = all(rows["annotator"].n_unique() <= 1 for rows, _ in files.values())
    votes = pl.concat(_placed(rows, path, shares, notes) for path, (rows, _) in files.items())
    if (blank := votes.filter(pl.col("label").is_null())).height:
        notes.append(f"Blank votes were left out: {_where(blank)}.")
        votes = votes.drop_nulls("label")
    unnamed = votes.filter(pl.col("item").is_null() & pl.col("text").is_null() | pl.col("annotator").is_null())
    if unnamed.height:
        raise CorpusError(f"A vote needs an item and an annotator. Fill them in: {_where(unnamed)}.")
    for column in ("label", "annotator", "batch"):
        spelled, changed = respelled(votes[column], given.choices if column == "label" else ())
        votes = votes.with_columns(spelled)
        if changed:
            pairs = listed(f"`{old[:40]}` as `{new[:40]}`" for old, new in changed.items())
            notes.append(f"Spellings of one {column} were merged: {pairs}.")
    if changed := retyped(votes["item"], votes["item"]):
        votes = votes.with_columns(pl.col("item").replace(changed))
        notes.append(f"Spellings of one item were merged: {listed(f'`{old}`' for old in changed)}.")
    if given.choices:
        votes = among(votes, "label", given.choices, "Mend it, or add it to `choices`.")
    if (count := votes["label"].n_unique()) > MOST_LABELS:
        raise CorpusError(
            f"Label set `{task}` has {count:,} different labels, over the limit of {MOST_LABELS:,}. "
            "If that column holds free text, name the right one as `columns.label`."
        )
    votes = _hashed(votes).with_columns(time=_times(votes, given, notes), confidence=_confidences(votes, notes))
    if not votes["time"].has_nulls():
        votes = votes.sort("time", maintain_order=True)
    texts = votes.select("item", "text").drop_nulls().unique("item", keep="last", maintain_order=True)
    return Votes(_latest(votes.drop("text"), notes), texts, notes)


def _placed(rows: pl.DataFrame, path: str, shares: bool, notes: list[str]) -> pl.DataFrame:
    name = ONE_BATCH if shares else PurePath(path).name.partition(".")[0]
    rows = rows.with_columns(file=pl.lit(path))
    unplaced = rows.filter(pl.col("batch").is_null() & pl.col("label").is_not_null())
    if unplaced.height and rows["batch"].count():
        notes.append(f"Votes with no batch were put in `{name}`: {_where(unplaced)}.")
    return rows.with_columns(pl.col("batch").fill_null(name))


def _hashed(votes: pl.DataFrame) -> pl.DataFrame:
    """An item with no name is known by its text."""
    texts = votes["text"].drop_nulls().unique()
    if texts.is_empty():
        return votes.with_columns(text_md5=pl.col("text"))
    from corpus_assets.intake.normalise import normalise

    hashes = [hashlib.md5(normalise(text).encode(), usedforsecurity=False).hexdigest() for text in texts]
    votes = votes.with_columns(text_md5=pl.col("text").replace_strict(texts, hashes, default=None))
    return votes.with_columns(item=pl.coalesce("item", pl.col("text_md5").str.head(16)))


def _times(votes: pl.DataFrame, given: LabelSet, notes: list[str]) -> pl.Series:
    written = votes["time"].drop_nulls().unique()
    read = pl.Series([parse_timestamp(time, given.date_order) for time in written.to_list()], dtype=pl.Datetime("us"))
    times = votes["time"].replace_strict(written, read, default=None).cast(read.dtype, strict=False)
    if (unread := votes.filter(times.is_null() & votes["time"].is_not_null())).height:
        notes.append(f"Times that cannot be read, or need `date_order`, were left empty: {_where(unread)}.")
    return times


def _confidences(votes: pl.DataFrame, notes: list[str]) -> pl.Series:
    """From 0 to 1. Plain numbers are out of the least of 1, 5, 10 and 100 that holds them all."""
    text = fold(pl.col("confidence")).str.replace(",", ".", literal=True)
    number = text.cast(pl.Float64, strict=False).fill_nan(None)
    scale = pl.coalesce(pl.when(number.max() <= top).then(top) for top in _SCALES)
    percent = text.str.strip_suffix("%").cast(pl.Float64, strict=False).fill_nan(None) / 100
    value = pl.coalesce(number / scale, percent, text.replace_strict(_SURE, default=None))
    written = votes.select("confidence").unique()
    read = written.select(pl.when(value.is_between(0, 1)).then(value)).to_series()
    values = votes["confidence"].replace_strict(written["confidence"], read, default=None).cast(pl.Float64)
    if (unread := votes.filter(values.is_null() & votes["confidence"].is_not_null())).height:
        notes.append(f"Confidences that cannot be read were left empty: {_where(unread)}.")
    return values


def _latest(votes: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Of repeated votes the last counts, and is `revised` if an earlier one differs."""
    last = last_of_each(votes, KEY)
    if last.all():
        return votes.with_columns(revised=False)
    votes = votes.with_columns(revised=pl.col("label").n_unique().over(KEY) > 1)
    earlier = votes.filter(~last)
    notes.append(
        f"Of repeated votes the last counts; {earlier['revised'].sum():,} were changed. Left out: {_where(earlier)}."
    )
    return votes.filter(last)


def _where(rows: pl.DataFrame) -> str:
    rows = rows.select("file", "line").unique(maintain_order=True)
    places = ", ".join(f"{file}:{line}" for file, line in rows.head(3).rows())
    return places + (f" and {len(rows) - 3:,} more" if len(rows) > 3 else "")

"""Reads a training log as a table of `step`, `domain` and `loss`.

Each format gives readings in the order written: `step`, `name`, `value` as text or number, whether the number stands
`among_losses`, and whether its line is `held_out`. All the rest is common.
"""

import contextlib
import io
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import polars as pl
import pyarrow as pa

from corpus_assets.errors import CorpusError
from corpus_assets.intake.decoding import text_of
from corpus_assets.training.names import HELD_OUT_LINE, series_of
from corpus_assets.training.records import log_files, log_size

MOST_BYTES = 2 << 30
_MOST_SERIES, _PREAMBLE = 1000, 20
# No language model's loss stays above this, so such a series is something else.
_HIGHEST_LOSS = 30

_STEP_NAME = r"(?:step|iter(?:ation)?)"
_STEP = rf"""(?i){_STEP_NAME}s?["']?\s*[:=#]?\s*["'\[]?([0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+)"""
_WORD = r"""[^\s0-9|,;:={}()\[\]"'-][^\s|,;:={}()\[\]"']*"""
_PAIR = rf"""(?:^|[\s|,;{{(\["']){_WORD}(?: {_WORD}){{0,2}}["']? *: *["']?[-+0-9nNiI.][^\s|,;:}})\]"']*"""
_DOMAIN = r"""domain["']? *: *["']?([^\s|,;"'}]+)"""
_PUNCTUATION = {"=": ":", "\t": " "}


@dataclass(frozen=True)
class Log:
    losses: pl.DataFrame
    """In order of domain and step. A loss may be NaN or infinite."""
    restarted: bool
    """Some steps were trained again, and only their last losses are kept."""


def read_log(path: Path, domains: Collection[str] = ()) -> Log:
    if not path.exists():
        raise CorpusError(f"There is no log {path}.")
    _require_size(path, log_size(path))
    if path.is_dir() or "tfevents" in path.name:
        from corpus_assets.training.tensorboard import read_events

        readings = read_events(path, log_files(path))
    else:
        text = text_of(_content(path))
        if not isinstance(text, str):
            raise CorpusError(f"{path} is not a text log, JSONL, CSV or a file of TensorBoard events.")
        readings = _read_text(text)
    losses = _losses(readings, domains)
    if losses.is_empty():
        raise CorpusError(
            f"{path} holds no loss with a step. A line should read like `step 500 | loss overall: 1.98 | web: 2.10`, "
            "and JSONL or CSV should have `step` and a field for each domain."
        )
    # A restart from a checkpoint abandons every step after it, also those that it has not reached again.
    earliest_later = pl.col("step").cum_min(reverse=True).shift(-1).over("domain")
    kept = losses.filter((pl.col("step") < earliest_later).fill_null(True))
    return Log(kept.sort("domain", maintain_order=True), len(kept) < len(losses))


def _require_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise CorpusError(f"{path} is over {MOST_BYTES >> 30} GB. Keep only its lines with losses, with `grep loss`.")


def _content(path: Path) -> bytes:
    try:
        with pa.input_stream(str(path)) as file:
            content: bytes = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise CorpusError(f"{path} cannot be read, or is cut short: {error}") from None
    _require_size(path, len(content))
    return content


def _read_text(text: str) -> pl.DataFrame:
    lines = pl.Series("line", _records(text) or text.replace("\r", "\n").split("\n"))
    lines = lines.str.replace_all(r"\x1b\[[0-9;]*[A-Za-z]", "")
    lines = (lines if text.isascii() else lines.str.normalize("NFKC")).str.strip_chars(" ")
    unended = lines[-1]
    lines = lines.filter(lines != "")
    start, separator = _header(lines.head(_PREAMBLE).to_list())
    if separator:
        lines = lines[start:]
    else:
        lines = lines.filter(lines.str.contains(_STEP) & (~lines.str.starts_with("{") | lines.str.ends_with("}")))
    if len(lines) > 1 + bool(separator) and lines[-1] == unended and _cut_short(unended, lines[-2]):
        lines = lines.head(-1)
    return _read_table(lines, separator) if separator else _read_pairs(lines)


def _records(text: str) -> list[str]:
    """A line for each record of one JSON document: a list, or the `trainer_state.json` of Transformers."""
    with contextlib.suppress(ValueError, RecursionError):
        whole = json.loads(text)
        records = whole.get("log_history") if isinstance(whole, dict) else whole
        if isinstance(records, list):
            return [json.dumps(record) for record in records]
    return []


def _header(lines: list[str]) -> tuple[int, str]:
    """Where a table starts and what parts its cells, which is nothing if the log is no table."""
    for place, (line, following) in enumerate(pairwise(lines)):
        separator = max(",;\t", key=line.count)
        named = any(re.fullmatch(rf'(?i)"?[\w/]*{_STEP_NAME}s?"?', cell.strip()) for cell in line.split(separator))
        if named and separator in line and separator in following:
            return place, separator
    return 0, ""


def _cut_short(line: str, before: str) -> bool:
    """A last line with no line break is whole if it has as many numbers as the one before, the last as precise."""
    if line.endswith("}"):
        return False
    ours, theirs = (re.findall(r"(?i)\d+(?:\.(\d*))?|nan|inf", text) for text in (line, before))
    return len(ours) < len(theirs) or (bool(theirs) and line[-1] in "0123456789." and len(ours[-1]) < len(theirs[-1]))


def _read_pairs(lines: pl.Series) -> pl.DataFrame:
    """Plain lines and JSON alike are a step and some `name: number`."""
    line = pl.col("line")
    plain = line.str.replace_many(_PUNCTUATION).str.replace_all(r"[Ll]oss +([0-9]|[Nn]a[Nn]|inf)", "loss:$1")
    pairs = (
        lines.to_frame()
        .lazy()
        .select(plain)
        .select(
            step=line.str.extract(_STEP).str.replace_all(",", "", literal=True).cast(pl.Int64, strict=False),
            among_losses=line.str.contains(r"(?i)loss|^\{"),
            held_out=line.str.contains(HELD_OUT_LINE) & ~line.str.contains("train", literal=True),
            of=line.str.extract(_DOMAIN),
            pair=line.str.extract_all(_PAIR),
        )
        .explode("pair")
        .with_columns(pl.col("pair").str.split_exact(":", 1).struct.rename_fields(["name", "value"]))
        .unnest("pair")
    )
    return _of_domain(pairs.with_columns(pl.col("value").str.strip_chars(" \"'"))).collect()


def _read_table(lines: pl.Series, separator: str) -> pl.DataFrame:
    content = io.BytesIO(lines.str.join("\n").item().encode())
    try:
        table = pl.read_csv(content, separator=separator, infer_schema=False, truncate_ragged_lines=True)
    except pl.exceptions.PolarsError as error:
        raise CorpusError(f"The log is not valid CSV: {str(error).splitlines()[0]}") from None
    steps = [name for name in table.columns if re.search(rf"(?i){_STEP_NAME}s?\s*$", name)]
    of = next((name for name in table.columns if name.strip().lower() in ("domain", "tag")), None)
    values = [name for name in table.columns if name not in (*steps, of)]
    number = pl.col("value").str.strip_chars()
    step = pl.col(steps[0]).str.strip_chars()
    grouped = step.str.contains(r"^[1-9]\d{0,2}(?:[,.' ]\d{3})+$")
    step = pl.when(grouped).then(step.str.replace_all(r"\D", "")).otherwise(step)
    cells = table.lazy().select(
        step=step.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False),
        of=pl.col(of) if of else pl.lit(None, pl.String),
        name=pl.lit(values, pl.List(pl.String)),
        value=pl.concat_list(values) if values else pl.lit([], pl.List(pl.String)),
        among_losses=True,
        held_out=False,
    )
    # Unless commas part the cells, one is the decimal point.
    cells = cells.explode("name", "value").with_columns(number.str.replace(",", ".") if separator != "," else number)
    return _of_domain(cells).collect()


def _of_domain(readings: pl.LazyFrame) -> pl.LazyFrame:
    """A record may give its domain as a value: `domain: web, loss: 2.1`."""
    return readings.with_columns(name=pl.concat_str("name", "of", separator=" ", ignore_nulls=True)).drop("of")


def _losses(readings: pl.DataFrame, domains: Collection[str]) -> pl.DataFrame:
    keys = ["name", "among_losses", "held_out"]
    loss = pl.col("loss")
    readings = readings.with_columns(loss=pl.col("value").cast(pl.Float64, strict=False)).drop("value").drop_nulls()
    plausible = (loss != loss.round()).any() & (loss.fill_nan(None).median() < _HIGHEST_LOSS)
    found = []
    for name, among_losses, held_out, likely in readings.group_by(keys).agg(plausible).rows():
        series = series_of(_unescaped(name.strip(" |,;{([\"'")), domains)
        if series and (series.certain or (among_losses and likely)):
            found.append((name, among_losses, held_out, series.domain, held_out or series.held_out))
    trained = {domain for *_, domain, held_out in found if not held_out}
    # Validation loss takes a domain's name unless the log has its training loss too.
    rows = [(*key, f"validation/{domain}" if held and domain in trained else domain) for *key, domain, held in found]
    if len({row[-1] for row in rows}) > _MOST_SERIES:
        raise CorpusError(f"The log names over {_MOST_SERIES:,} losses. Keep only the lines with the domains' losses.")
    named = pl.DataFrame(rows, {**readings.select(keys).schema, "domain": pl.String}, orient="row")
    return readings.join(named, keys, maintain_order="left").select("step", "domain", "loss")


def _unescaped(name: str) -> str:
    with contextlib.suppress(ValueError):
        name = json.loads(f'"{name}"').encode(errors="replace").decode()
    return name.replace('"', "")

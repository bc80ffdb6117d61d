"""CSV, TSV and workbooks: rows under a header, which need not be the first row."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.intake.containers import Allowance
from corpus_assets.intake.decoding import line_blocks, utf8_chunks
from corpus_assets.intake.deliveries import suffix_of
from corpus_assets.intake.fields import folded, holds_document, known_names
from corpus_assets.intake.records import MAX_RECORD, TOO_LARGE, Batch, File, Record, Skipped, Unreadable, batched

_HEAD_ROWS, _HEAD_LINES = 30, 300
Row = tuple[int, Sequence[Any] | Unreadable]


def read_csv(file: File) -> Iterator[Batch]:
    csv.field_size_limit(MAX_RECORD)
    blocks = _blocks(file)
    ahead: list[list[str]] = []
    while sum(map(len, ahead)) < _HEAD_LINES and (block := next(blocks, None)) is not None:
        ahead.append(block)
    head = list(islice(chain.from_iterable(ahead), _HEAD_LINES))
    known = known_names(file.reading.fields)

    def fit(delimiter: str) -> tuple[int, int]:
        rows = list(islice(filter(_filled, csv.reader(filter(None, head), delimiter=delimiter)), _HEAD_ROWS))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        steady = max(widths.values(), default=0)
        named = max((_named(row, known) for row in rows), default=0)
        # A lone known name heads a single column, whatever the texts under it contain.
        alone = named == 1 and any(len(row) == 1 and _named(row, known) for row in rows)
        return named, steady if 2 * steady > len(rows) and not alone else 0

    delimiter = max("\t,;|" if "tsv" in (suffix_of(file.path), file.reading.format) else ",;\t|", key=fit)
    # Typed with a space after each separator, if even the line of names is.
    spaced = any(
        len(row) > 1 and _named(row, known) and all(cell.startswith(" ") for cell in row[1:])
        for row in (line.split(delimiter) for line in head[:_HEAD_ROWS])
    )
    yield from batched(file, _under_header(file, _rows(file, chain(ahead, blocks), delimiter, spaced), delimiter))


def read_workbook(file: File) -> Iterator[Batch | Skipped]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = file.content.read()
    try:
        if data.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            Allowance.for_size(file.path, len(data)).require(sum(part.file_size for part in parts))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        wanted = file.reading.table
        if wanted and wanted not in book.sheet_names:
            raise CorpusError(f"{file.path} has no sheet `{wanted}`. {nearest(wanted, book.sheet_names)}")
        names = [wanted] if wanted else book.sheet_names
        sheets = [sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).end]
        # A cover or a sheet of totals has no header like those of the sheets with the text.
        known = known_names(file.reading.fields)
        heads = [[str(cell) for row in islice(sheet.iter_rows(), _HEAD_ROWS) for cell in row] for sheet in sheets]
        given = {folded(name) for _, name in file.reading.fields if name}
        ranks = [(bool(_named(head, given)), holds_document(head), bool(_named(head, known))) for head in heads]
        for sheet, rank in zip(sheets, ranks, strict=True):
            part = f"{file.path}/{sheet.name}"
            if rank < max(ranks):
                yield Skipped(part, "a sheet with no text field")
                continue
            rows = ([_cell(value) for value in row] for row in sheet.iter_rows())
            within = file if ranks.count(rank) == 1 else File(part, file.content, file.reading)
            yield from batched(within, _under_header(file, enumerate(rows, 1), ""))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise file.cut_short(error) from None


def _cell(value: Any) -> str:
    """As a CSV export has it: a sheet keeps 7 as 7.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e21 else value)


def _blocks(file: File) -> Iterator[list[str]]:
    """Runs of lines. An empty string stands for a line over the limit."""
    for _, block in line_blocks(utf8_chunks(file)):
        yield [""] if block is None else io.StringIO(block.decode(errors="replace"), newline="").readlines()


def _rows(file: File, blocks: Iterator[list[str]], delimiter: str, spaced: bool) -> Iterator[Row]:
    """A stray quote spoils its own line only: the lines that it swallowed are read again."""
    held: list[str] = []
    first = number = 1  # the lines at which `held` and the next row start
    overlong: set[int] = set()

    def feed() -> Iterator[list[str]]:
        nonlocal first
        yield held
        for block in blocks:
            del held[: number - first]
            first = number
            if block == [""]:
                overlong.add(first + len(held))
            held.extend(block)
            yield block

    while True:
        start, reader = (
            number,
            csv.reader(chain.from_iterable(feed()), delimiter=delimiter, strict=True, skipinitialspace=spaced),
        )
        try:
            for row in reader:
                end = start + reader.line_num
                yield number, TOO_LARGE if overlong and overlong.intersection(range(number, end)) else row
                number = end
            return
        except csv.Error as error:
            if delimiter != "\t" and "end of data" in str(error):
                raise file.cut_short(f"the quote that opens on line {number} is never closed") from None
        # Most TSV has no quoting at all.
        plain = held[number - first].rstrip("\r\n").split("\t")
        yield number, plain if delimiter == "\t" else Unreadable("a stray quote")
        del held[: number - first + 1]
        first = number = number + 1


def _under_header(file: File, rows: Iterator[Row], delimiter: str) -> Iterator[tuple[int, Record | Unreadable, int]]:
    head = list(islice(((line, row) for line, row in rows if isinstance(row, Unreadable) or _filled(row)), _HEAD_ROWS))
    cells = [() if isinstance(row, Unreadable) else row for _, row in head]
    if not cells:
        return
    known = known_names(file.reading.fields)
    # The header is the first row that is as full as most are, or an earlier one with a known name and their width.
    usual = Counter(map(_filled, cells)).most_common(1)[0][0]
    full = next(place for place, row in enumerate(cells) if _filled(row) >= usual)
    given = {folded(name) for _, name in file.reading.fields if name}
    ranks = [(_named(row, given), _named(row, known)) for row in cells[: full + 6]]
    top = ranks.index(max(ranks))
    if not _named(cells[top], known) or (top > full and _named(cells[top], known) < 2 and _filled(cells[top]) > 2):
        top = full
    header = cells[top]
    names = [name.strip() for name in header]
    names = [
        name if name and name not in names[:place] else f"{name or 'column'}_{place + 1}"
        for place, name in enumerate(names)
    ]
    unnamed = [name for name, cell in zip(names, header, strict=True) if not cell.strip()]
    width = len(names)
    for line, row in chain(head[top + 1 :], rows):
        if isinstance(row, Unreadable):
            yield line, row, 0
        elif (content := "".join(row)).strip() and row != header:  # files joined end to end repeat it
            if width == 1:
                row = [content := delimiter.join(row)]
            elif len(row) > width and _filled(row[width:]):
                yield line, Unreadable("more cells than the header has"), 0
                continue
            record = dict(zip(names, row))  # noqa: B905  # the keyword would cost a tenth of a short row's time
            for name in unnamed:
                if not record.get(name):
                    record.pop(name, None)
            yield line, record, len(content)


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _named(row: Sequence[str], known: set[str]) -> int:
    return len({folded(cell) for cell in row if len(cell) < 100} & known)

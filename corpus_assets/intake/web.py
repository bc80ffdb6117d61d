"""Web pages, alone or in WARC and WET files."""

import logging
from collections.abc import Iterator
from functools import partial

from corpus_assets.intake.decoding import text_of
from corpus_assets.intake.pages import MAX_PAGE, Unfit, read_page
from corpus_assets.intake.records import MAX_RECORD, TOO_LARGE, Batch, File, Record, Records, Unreadable, rejected
from corpus_assets.recipe.reading import Reading

logging.getLogger("warcio").setLevel(logging.CRITICAL)  # its messages quote addresses
_LARGE_PAGE = Unreadable(f"over the limit of {MAX_PAGE >> 20} MB a page", damaged=False)


def read_html(file: File) -> Iterator[Batch]:
    data = file.content.read(MAX_PAGE + 1)
    known = {file.reading.fields.id or "id": file.path}
    yield Batch(file.path, len(data), partial(_page, data, 1, known, file.reading))


def read_warc(file: File) -> Iterator[Batch]:
    """Responses, resources and conversions are records, and `line` is their place among all the file's entries."""
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.statusandheaders import StatusAndHeadersParserException

    reading = file.reading
    converted = reading.model_copy(update={"encoding": reading.encoding or "utf-8"})
    try:
        for number, entry in enumerate(WARCIterator(file.content), 1):
            head, http = entry.rec_headers, entry.http_headers
            if not (head.get_header("Content-Length") or "").isdecimal():
                raise file.cut_short(f"entry {number} has no length")
            if entry.rec_type in ("response", "resource", "conversion"):
                kind = ((http.get_header("Content-Type") if http else entry.content_type) or "text/html").lower()
                known = {
                    reading.fields.id or "id": head.get_header("WARC-Record-ID"),
                    "url": head.get_header("WARC-Target-URI"),
                    "timestamp": head.get_header("WARC-Date"),
                }
                if http and http.get_statuscode() != "200":
                    yield rejected(file, number, Unreadable("its HTTP status is not 200", damaged=False))
                elif "html" not in kind and not kind.startswith("text/plain"):
                    yield rejected(file, number, Unreadable("neither a web page nor plain text", damaged=False))
                else:
                    parse, limit = (_page, MAX_PAGE) if "html" in kind else (_plain, MAX_RECORD)
                    data = entry.content_stream().read(limit + 1)
                    # The text of a WET file is UTF-8 by its standard.
                    how = converted if entry.rec_type == "conversion" else reading
                    yield Batch(file.path, len(data), partial(parse, data, number, known, how))
            while entry.raw_stream.read(1 << 16):
                pass
            if entry.raw_stream.limit:
                raise file.cut_short(f"it ends in the middle of entry {number}")
    except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError):
        raise file.cut_short("an entry has no WARC header") from None


def _page(data: bytes, line: int, known: Record, reading: Reading) -> Records:
    if len(data) > MAX_PAGE:
        return [(line, _LARGE_PAGE)]
    if isinstance(markup := text_of(data, reading.encoding), Unreadable):
        return [(line, markup)]
    try:
        page = read_page(markup)
    except Unfit as why:
        return [(line, Unreadable(str(why), damaged=False))]
    found = {"title": page.title, "url": page.url, "timestamp": page.published} | known
    return [
        (line, {name: value for name, value in found.items() if value} | {reading.fields.text or "text": page.text})
    ]


def _plain(data: bytes, line: int, known: Record, reading: Reading) -> Records:
    if len(data) > MAX_RECORD:
        return [(line, TOO_LARGE)]
    text = text_of(data, reading.encoding)
    return [(line, text if isinstance(text, Unreadable) else known | {reading.fields.text or "text": text})]

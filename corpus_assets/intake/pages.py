"""The main text of a web page.

trafilatura picks the main blocks. It flattens code and loses parts of tables, so those are written first and stand in
the tree as marked paragraphs. No rule here is about one site: the names are those that templates everywhere use.
"""

import functools
import logging
import re
import warnings
from dataclasses import dataclass

from lxml import etree, html

from corpus_assets.intake.markup import Element, code_of, flat, replace, table_of, write_formulas, write_scripts

with warnings.catch_warnings(action="ignore"):  # about proxies for its downloader, which is never used
    import trafilatura
    from trafilatura.settings import Extractor

MAX_PAGE = 16 << 20
MAX_ELEMENTS = 50_000
MAX_DEPTH = 250

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # its messages can quote a page
# Less main text than this, in bytes, is worth a slower second opinion, on a page of modest size.
_DOUBTFUL = 1000
_MODEST = 200_000
_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")
_GONE = "furniture"
_HAN = re.compile(r"[\u4e00-\u9fff]")
_FURNITURE = re.compile(
    r"(?<![a-z])(?:signature|sig|sign|signatures|ads?|advert\w*|sponsor\w*|breadcrumbs?|crumbs?|copyright|sr-only"
    r"|calendar)(?![a-z])"
)
_ROLES = ("navigation", "dialog", "alertdialog", "contentinfo", "search")
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_HIDDEN = re.compile(r"display: ?none|visibility: ?hidden")
_STAND_IN = re.compile(r"⟦(\d+)⟦[^⟦⟧]*⟧")
_BLOCKS = frozenset(("p", "head", "list", "item", "quote", "table", "row", "cell", "div", "body", "lb"))
_SITE_SUFFIX = re.compile(r"\s+[-–—·»]+\s+|\s*[|｜丨]\s*|(?<![\x21-\x7e])(?:_|-+|——)|(?:_|-+)(?![\x20-\x7e])")


class Unfit(ValueError):
    """A page that gives no document, and why."""


@dataclass(frozen=True)
class Page:
    text: str
    title: str | None
    url: str | None
    published: str | None


def read_page(markup: str) -> Page:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True)
    # A browser reads on past a misplaced end of the page; and lxml refuses to write back a control character.
    data = re.sub(rb"</(?:html|body|HTML|BODY)>", b"", markup.encode()).translate(None, _CONTROLS)
    try:
        root = html.document_fromstring(data, parser)
        if root.xpath("count(//*)") > MAX_ELEMENTS:
            raise Unfit(f"over the limit of {MAX_ELEMENTS:,} elements a page")
        if _TOO_DEEP(root):
            raise Unfit(f"over the limit of {MAX_DEPTH} levels of elements")
        named = {
            (tag.get("property") or tag.get("name") or "").lower(): tag.get("content") for tag in root.iter("meta")
        }
        canonical = next((tag.get("href") for tag in root.iter("link") if tag.get("rel") == "canonical"), None)
        title = _title(root, named.get("og:title"))
        text = _main_text(root)
    except Unfit:
        raise
    except (etree.LxmlError, ValueError, RecursionError):
        raise Unfit("its markup cannot be parsed") from None
    if not text:
        raise Unfit("a page with no main text")
    dates = ("article:published_time", "pubdate", "publishdate", "date", "dc.date")
    return Page(text, title, canonical or named.get("og:url"), next(filter(None, map(named.get, dates)), None))


def bare_title(title: str, headings: list[str]) -> str:
    """A title without the names of the site and its sections. A heading that the title starts with settles it."""
    ends = [found.start() for found in _SITE_SUFFIX.finditer(title) if found.start()]
    for end in reversed([*ends, len(title)]):
        if title[:end].strip() in headings:
            return title[:end].strip()
    for heading in headings:
        if 2 * len(heading) > len(title) and heading in title:
            return heading
    # With no heading to go by, the last part goes, and so does each short one before it.
    while ends and (title[: ends[-1]].strip()) and len(title) - ends[-1] <= 40:
        title = title[: ends.pop()].strip()
        if ends and len(title) - ends[-1] > min(12, ends[-1]):
            break
    return title


def _title(root: Element, shared: str | None) -> str | None:
    title = " ".join((root.findtext(".//title") or shared or "").split())[:500]
    headings = [text for heading in root.iter("h1") if (text := flat(heading))]
    return bare_title(title, headings) if title else next(iter(headings), None)


def _main_text(root: Element) -> str:
    write_formulas(root)
    unread = ("script", "style", "svg", "noscript", "link", "meta", "iframe", "select", "input", "img", "source")
    etree.strip_elements(root, *unread, with_tail=False)
    _drop_furniture(root)
    write_scripts(root)
    written = _stand_ins(root)
    etree.strip_attributes(root, "colspan", "rowspan")  # the tables that are left only lay the page out
    # trafilatura takes some names for furniture, and would cut a sentence short at a word that bears one.
    for paragraph in root.iter("p"):
        if (paragraph.text or "").strip():
            for word in paragraph.iterdescendants("span", "a", "code", "em", "i", "b", "strong"):
                if word.attrib and len(word.text_content()) < 100:
                    word.attrib.clear()
    visible = flat(root)
    chinese = len(_HAN.findall(visible[:3000])) > 100 or bool(_HAN.search(root.findtext(".//title") or ""))
    text = _chosen(root, fast=True, chinese=chinese)
    if len(text.encode()) < _DOUBTFUL and len(visible) < _MODEST and root.xpath("count(//*)") < MAX_ELEMENTS // 5:
        text = _chosen(root, fast=False, chinese=chinese)
    return _STAND_IN.sub(lambda mark: written.get(mark[1], mark[0]), text).strip("\n ")


def _chosen(root: Element, *, fast: bool, chinese: bool) -> str:
    found = trafilatura.bare_extraction(root, options=_options(fast, chinese))
    parts: list[str] = []
    if isinstance(found, trafilatura.settings.Document):
        _write(found.body, parts)
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(parts).split("\0"))))


@functools.cache
def _options(fast: bool, chinese: bool) -> Extractor:
    options = Extractor(output_format="python", precision=True, comments=False, fast=fast)
    if chinese:  # it counts characters, and a Han character says about as much as three letters
        options.min_extracted_size //= 3
    return options


def _drop_furniture(root: Element) -> None:
    """Whatever its name says, an element with a large share of the page's text is no furniture."""
    most = len(root.text_content()) / 4
    for element in root.xpath("//body//*[@class or @id or @style or @role or self::nav or self::footer]"):
        name = f"{element.get('class', '')} {element.get('id', '')}".lower()
        if _FURNITURE.search(name):
            limit = min(most, 600)
        elif (
            element.tag in ("nav", "footer")
            or element.get("role") in _ROLES
            or _HIDDEN.search(element.get("style", ""))
        ):
            limit = most
        else:
            continue
        if len(element.text_content()) < limit and next(element.iterancestors("pre", "code"), None) is None:
            replace(element, "")
            element.tag = _GONE
    etree.strip_elements(root, _GONE, with_tail=False)


def _stand_ins(root: Element) -> dict[str, str]:
    written: dict[str, str] = {}
    for element in list(root.iter("pre", "table")):
        if next(reversed(list(element.iterancestors())), None) is not root:
            continue  # it was inside one that is written already
        text = code_of(element) if element.tag == "pre" else table_of(element)
        if text == "":
            replace(element, "")
        elif text:
            mark = str(len(written))
            written[mark] = text
            # Its words give it its weight in the choice of the main blocks.
            replace(element, f"⟦{mark}⟦{' '.join(re.sub('[⟦⟧]', '', text[:2000]).split())}⟧")
            element.tag = "p"
    return written


def _write(element: Element, parts: list[str]) -> None:
    """NUL ends a line, since a line break in the markup is only a space."""
    edge = "\0" if element.tag in _BLOCKS else ""
    parts += [edge, element.text or ""]
    for child in element:
        _write(child, parts)
    parts += [edge, element.tail or ""]

"""The parts of a page whose meaning is in their markup: formulas, raised and lowered text, code and tables."""

import re
from itertools import islice
from typing import Any
from urllib.parse import unquote

Element = Any
"""An element of lxml.html."""

_RAISED = dict(zip("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
_MATHML = {
    "msup": "{0}^{1}",
    "msub": "{0}_{1}",
    "msubsup": "{0}_{1}^{2}",
    "munder": "{0}_{1}",
    "mover": "\\overset{1}{0}",
    "munderover": "{0}_{1}^{2}",
    "mfrac": "\\frac{0}{1}",
    "mroot": "\\sqrt[{1}]{0}",
}
# What the common formula renderers wrap around a formula, beside a copy of it that is drawn for the eye.
_RENDERED = re.compile(r"katex|mathjax|mjx-|\bmath\b|math-element", re.IGNORECASE)
_FORMULA_IMAGE = re.compile(r"\b(?:la)?tex\b|\bmath\b|equation|formula(?![a-z])", re.IGNORECASE)
_WIDEST = 200
_GUTTER = re.compile(r"gutter|line-?no|line-?num|numbering|\bln\b|\blnt\b", re.IGNORECASE)


def replace(element: Element, text: str) -> None:
    """Leaves only this text where the element was."""
    element.clear(keep_tail=True)
    element.tag, element.text = "span", re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text)


def flat(element: Element) -> str:
    return " ".join(element.text_content().split())


def write_formulas(root: Element) -> None:
    """Each formula once, as LaTeX between dollars."""
    for math in list(root.iter("math")):
        notes = (note.text for note in math.iter("annotation") if "tex" in note.get("encoding", "").lower())
        source = next(notes, None) or math.get("alttext") or _latex(math)
        outer, block = math, math.get("display") == "block"
        for parent in islice(math.iterancestors(), 4):
            if (
                not parent.tag.startswith(("span", "mjx-"))
                or len(parent) > 4
                or len([*islice(parent.iter("math"), 2)]) > 1
            ):
                break
            if _RENDERED.search(f"{parent.tag} {parent.get('class')}"):
                outer = parent
        replace(outer, _dollars(source, block))
    for script in list(root.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            while (drawn := script.getprevious()) is not None and "MathJax" in drawn.get("class", ""):
                drawn.drop_tree()
            replace(script, _dollars(script.text or "", "display" in kind))
    for image in list(root.iter("img")):
        if (source := image.get("alt", "").strip()) and re.search(r"[\\^_=]|^\w$", source):
            address = unquote(image.get("src", "")[:300])
            if _FORMULA_IMAGE.search(f"{image.get('class')} {address}"):
                replace(image, _dollars(source, False))


def write_scripts(root: Element) -> None:
    """10<sup>3</sup> is 10³, or `x^{a+b}` where Unicode has no such letters. A footnote's link goes."""
    for element in reversed(list(root.iter("sup", "sub"))):
        text = flat(element)
        letters, mark = (_RAISED, "^") if element.tag == "sup" else (_LOWERED, "_")
        linked = element.find(".//a") is not None or element.getparent().tag == "a"
        if re.fullmatch(r"[\[［].{1,12}[\]］]", text) or (linked and len(text) < 5):
            replace(element, "")
        elif all(character in letters for character in text):
            replace(element, "".join(letters[character] for character in text))
        elif len(text) <= 30 and text not in ("st", "nd", "rd", "th", "TM", "®", "™", "*", "†"):
            replace(element, f"{mark}{text}" if len(text) == 1 else f"{mark}{{{text}}}")


def code_of(pre: Element) -> str:
    """A fenced block with its indentation, and without the line numbers that a highlighter adds."""
    for element in list(pre.iterdescendants()):
        if _GUTTER.search(element.get("class", "")) and not re.search(r"[^\d\s]", element.text_content()):
            element.drop_tree()
        elif element.tag == "br" or (
            element.tag in ("div", "li", "p", "tr")
            and not len(element.xpath("div | li | p | br"))
            and not element.text_content().endswith("\n")
            and not (element.tail or "").startswith("\n")
        ):
            element.tail = f"\n{element.tail or ''}"
    code = pre.text_content().replace("\xa0", " ").rstrip().lstrip("\r\n")
    classes = " ".join(element.get("class", "") for element in (pre, *pre.findall("code")))
    language = re.search(r"\blang(?:uage)?-([\w+#]+)", classes)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    numbers = code.split()
    if not code or (
        next(pre.iterancestors("td"), None) is not None and numbers == [*map(str, range(1, len(numbers) + 1))]
    ):
        return ""
    return f"{fence}{language[1] if language else ''}\n{code}\n{fence}"


def table_of(table: Element) -> str | None:
    """A Markdown table, or None for a table that only lays the page out."""
    if next(table.iterdescendants("table", "pre", "form", "h1", "h2"), None) is not None:
        return None
    for inner in table.iter("br", "p", "div", "li"):
        inner.tail = f" {inner.tail or ''}"
    rows: list[list[str]] = []
    hanging: dict[int, tuple[int, str]] = {}
    for line in table.iter("tr"):
        row: list[str] = []
        for cell in (*line.iterchildren("td", "th"), None):
            while (held := hanging.get(len(row))) and held[0] > len(rows):
                row.append(held[1])
            if cell is not None:
                text = flat(cell).replace("|", "\\|")
                for column in range(_span(cell, "colspan")):
                    hanging[len(row)] = len(rows) + _span(cell, "rowspan"), "" if column else text
                    row.append("" if column else text)
        if len(row) > _WIDEST:
            return None
        rows.append(row)
    rows = [row for row in rows if any(row)]
    sizes = [len(text) for row in rows for text in row]
    linked = sum(len(flat(link)) for link in table.iter("a"))
    headed = next(table.iter("th"), None) is not None
    if sum(sum(map(bool, row)) > 1 for row in rows) < 2 or (
        not headed and (max(sizes) > 400 or 2 * linked > sum(sizes))
    ):
        return None
    width = max(map(len, rows))
    rows[0] += [""] * (width - len(rows[0]))
    rows.insert(1, ["---"] * width)
    return "\n".join([*map(flat, table.findall("caption")), *(f"| {' | '.join(row)} |" for row in rows)])


def _span(cell: Element, name: str) -> int:
    return max(1, min(int(value), 50)) if (value := cell.get(name, "")[:4]).isdecimal() else 1


def _dollars(source: str, block: bool) -> str:
    source = " ".join(source.split()).strip("$")
    if styled := re.fullmatch(r"\{\\(?:display|text)style (.*)\}", source):
        source = styled[1].strip()
    return source and (f"$${source}$$" if block else f"${source}$")


def _latex(node: Element) -> str:
    """For MathML that does not carry its source."""
    parts = [_latex(child) for child in node if not child.tag.startswith("annotation")]
    if (form := _MATHML.get(node.tag)) and len(parts) == form.count("{"):
        bare = not form.startswith("\\")
        return form.format(*(part if bare and len(part) == 1 else f"{{{part}}}" for part in parts))
    joined = (node.text or "").strip() + {"mtr": " & ", "mtable": " \\\\ "}.get(node.tag, "").join(parts)
    around = {"msqrt": ("\\sqrt{", "}"), "mtable": ("\\begin{matrix}", "\\end{matrix}"), "mfenced": ("(", ")")}
    return joined.join(around.get(node.tag, ("", "")))

"""Parts a folder that `init` is pointed at into sources, by the names of its files alone."""

import glob
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from corpus_assets.intake.deliveries import Found, date_in, suffix_of
from corpus_assets.intake.readers import named_format

# More kinds of name than this are titles of documents, not suppliers.
_MOST_SOURCES = 40
_FEWEST_DATES = 5
_CODE = re.compile(r"pyi?|[cm]?[jt]sx?|go|rs|java|kt|[ch](?:pp|xx)?|cc|cs|rb|php|swift|scala|sh|lua|sql|r|jl|vue|cu")
_ABOUT = re.compile(r"(?:readme|licen[cs]e|notice|_success|dataset_(?:infos?|dict))(?:\.\w+)?|state\.json", re.I)
_DELIVERY = re.compile(r"(?:\w+=)?[\d\W_年月日]+")


@dataclass(frozen=True)
class Group:
    """Files that may become one source."""

    name: str
    pattern: str
    """What to add to the folder's path to get just these; "" is the whole folder."""
    files: Sequence[Found]
    exclude: Sequence[str] = ()


def holds_records(path: str) -> bool:
    return named_format(path) not in (None, "text", "html")


def is_source_tree(files: Sequence[Found]) -> bool:
    """Code in number, and no less of it than of data, which a lone download script beside a dataset is not."""
    code = [file for file in files if _CODE.fullmatch(suffix_of(file.path))]
    data = sum(file.size for file in files if holds_records(file.path) and suffix_of(file.path) != "json")
    return 4 * len(code) > len(files) and sum(file.size for file in code) >= data


def dates_are_titles(files: Sequence[Found]) -> bool:
    """A series of deliveries has one name and many dates. Documents that have a date each have a name each too."""
    names = [file.path.rpartition("/")[2] for file in files if not holds_records(file.path)]
    dated = [name for name in names if date_in(name)]
    titles = {re.sub(r"[\d\W_]", "", name) for name in dated}
    in_folders = any(date_in(file.path.rpartition("/")[0]) for file in files)
    return not in_folders and len(set(map(date_in, dated))) >= _FEWEST_DATES and 2 * len(titles) > len(dated)


def as_one(name: str, pattern: str, files: Sequence[Found]) -> Group:
    """Beside files of records, a README, a licence or a script describes the data and is none of it."""
    if is_source_tree(files) or not any(holds_records(file.path) for file in files):
        return Group(name, pattern, files)
    about = {file.path for file in files if _is_about(file.path)}
    names = sorted({glob.escape(path.rpartition("/")[2]) for path in about})
    return Group(name, pattern, [file for file in files if file.path not in about], names)


def groups_in(name: str, files: Sequence[Found]) -> list[Group]:
    """One for each subfolder and each series of files. Folders named for dates are deliveries of one source."""
    whole = as_one(name, "", files)
    tops = [file for file in files if "/" not in file.path]
    if is_source_tree(files) and (any(_is_about(file.path) for file in tops) or is_source_tree(tops)):
        return [whole]
    series: dict[tuple[str, str], list[Found]] = defaultdict(list)
    for file in files:
        top, within, _ = file.path.partition("/")
        if within and _DELIVERY.fullmatch(top):
            return [whole]
        if within:
            series[top, glob.escape(top)].append(file)
        elif not _is_about(top):
            series[_series(name, top)].append(file)
    loose = [file.path for file in tops] + [file.path.partition("/")[0] for file in files if "/" in file.path]
    overlap = len(series) <= _MOST_SOURCES and any(
        sum(fnmatchcase(path, pattern) for _, pattern in series) > 1 for path in set(loose)
    )
    if overlap or not 1 < len(series) <= _MOST_SOURCES:
        return [whole]
    return [
        as_one(held[0].path.partition(".")[0], glob.escape(held[0].path), held)
        if _is_lone(held)
        else as_one(title, pattern, held)
        for (title, pattern), held in series.items()
    ]


def _is_about(path: str) -> bool:
    return bool(_ABOUT.fullmatch(path.rpartition("/")[2]) or _CODE.fullmatch(suffix_of(path)))


def _is_lone(files: Sequence[Found]) -> bool:
    """A number in a file's name promises more like it, unless the number is part of a word, as in `gsm8k`."""
    return len(files) == 1 and "/" not in files[0].path and not re.search(r"\d{3}", files[0].path)


def _series(folder: str, file: str) -> tuple[str, str]:
    """A name for the file's kind, and a glob for all of that kind."""
    stem, dot, ending = file.partition(".")
    if not holds_records(file) and suffix_of(file) not in ("zip", "tar"):
        kind = file.rpartition(".")[2]
        return (f"{folder}_{kind}", f"*.{glob.escape(kind)}") if dot else (file, glob.escape(file))
    numbers = r"(?<![A-Za-z\d])\d+(?:[-_.]\d+)*|\d+(?:[-_.]\d+)*(?![A-Za-z\d])"
    pattern = "[0-9]*".join(map(glob.escape, re.split(numbers, stem)))
    return re.sub(numbers, "", stem).strip("-_ ") or folder, f"{pattern}.{glob.escape(ending)}"

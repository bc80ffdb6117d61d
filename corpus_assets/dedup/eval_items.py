"""Reads an evaluation set in its native fields."""

import ast
import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from corpus_assets.errors import CorpusError, listed
from corpus_assets.intake.fields import folded
from corpus_assets.intake.normalise import normalise
from corpus_assets.intake.readers import read_records
from corpus_assets.recipe.dedup import EvalSet

_IDS = ("id", "task_id", "question_id", "qid", "uid", "idx", "index")
_QUESTIONS = (
    *("question", "problem", "prompt", "query", "instruction", "stem", "goal", "ctx", "sentence", "statement"),
    *("turns", "messages", "input", "inputs", "text", "问题", "题目", "题干"),
)
_OPTIONS = ("options", "choices", "endings", "candidates", "option_list", "choice", "mc1_targets", "选项")
_ANSWERS = (
    *("answer", "answers", "answerKey", "solution", "canonical_solution", "code", "target", "targets", "label"),
    *("gold", "output", "response", "答案"),
)
_PASSAGES = ("passage", "context", "article", "paragraph", "材料", "文章")
_OPTION_FIELD = re.compile(r"(?:option|choice|sol|ending|op|选项)[\s_-]?(?:[a-j]|\d)|[a-j]", re.IGNORECASE)
_LABEL = re.compile(r"(?<![A-Za-z])[(（]?([A-J])[.．、:：)）]\s*")
_LETTERS = "ABCDEFGHIJ"
# Text that this many items share, and a fifth of the set, is its instruction and tells nothing of an item.
_TEMPLATE_ITEMS = 5


@dataclass(frozen=True)
class Item:
    name: str
    """Its own id, or else its line."""
    question: str
    options: tuple[str, ...]
    answer: str
    passage: str


def read_items(name: str, evals: EvalSet) -> list[Item]:
    records = list(read_records(evals.path.read(), evals.path.path))
    fields = dict.fromkeys(field for _, record in records for field in record)
    for key in ("question", "options", "answer"):
        for field in getattr(evals, key):
            if folded(field) not in map(folded, fields):
                raise CorpusError(f"`evals.{name}.{key}`: {evals.path.path} has no `{field}`; it has {listed(fields)}.")
    items = [_item(line, {folded(field): value for field, value in record.items()}, evals) for line, record in records]
    if not any(item.question.strip() for item in items):
        advice = f"Its fields are {listed(fields, most=20)}: name the question's in `evals.{name}.question`."
        raise unusable(name, evals, advice if records else "The file holds no records.")
    return _without_template(items)


def unusable(name: str, evals: EvalSet, advice: str) -> CorpusError:
    return CorpusError(
        f"The eval set `{name}` ({evals.path.path}) has no usable item, so nothing would be decontaminated. {advice}"
    )


def _item(line: int, record: dict[str, Any], evals: EvalSet) -> Item:
    def values(chosen: tuple[str, ...], usual: tuple[str, ...]) -> list[Any]:
        found = [record[field] for field in _present(chosen or usual, fields) if record[field] not in (None, "", [])]
        return found if chosen else found[:1]

    fields = tuple(record)
    asked = values(evals.question, _QUESTIONS)
    if not evals.question and record.get("instruction") in asked:
        asked += values((), ("input",))
    choices = values(evals.options, _OPTIONS)
    if not choices and asked and isinstance(asked[0], dict):
        choices = [asked[0].get("choices")]
    choices = choices or [record[field] for field in sorted(record) if _OPTION_FIELD.fullmatch(field)]
    options = [option for option in _texts(_unpacked(choices[0]) if len(choices) == 1 else choices) if option.strip()]
    question = "\n".join(_texts(asked))
    if len(options) < 2:
        question, options = _inline_options("\n".join([question, *options]))
    answers = [*_texts(values(evals.answer, _ANSWERS)), ""]
    name = next(_texts(values((), _IDS)), f"line {line}")
    passage = "\n".join(_texts(values((), _PASSAGES)))
    options = [_LABEL.sub("", option, 1) if _LABEL.match(option) else option for option in options]
    return Item(name, question, tuple(options), _spelled_out(answers[0], options), passage)


@functools.lru_cache(maxsize=256)
def _present(wanted: tuple[str, ...], fields: tuple[str, ...]) -> list[str]:
    return [field for field in map(folded, wanted) if field in fields]


def _texts(value: Any) -> Iterator[str]:
    """The texts in a value, however it nests."""
    if isinstance(value, dict):
        inner = [value[key] for key in ("text", "stem", "content", "value", "choices") if key in value]
        yield from _texts(None if value.get("role") == "system" else inner[:1] or list(value.values()))
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _texts(part)
    elif value is not None and value == value:  # pandas writes NaN for an empty cell
        yield normalise(str(value))  # as the documents are, or a soft hyphen would hide a match


def _unpacked(value: Any) -> Any:
    """A spreadsheet's cell holds a list as its text."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        try:
            return ast.literal_eval(value)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return value
    return value


def _inline_options(text: str) -> tuple[str, list[str]]:
    """Parts a question from options that follow it as `A. … B. … C. …`."""
    if "C" not in text:
        return text, []
    marks: list[re.Match[str]] = []
    for mark in _LABEL.finditer(text):
        if mark[1] == "A" and len(marks) < 3:
            marks = [mark]
        elif marks and mark[1] == _LETTERS[len(marks) : len(marks) + 1]:
            marks.append(mark)
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    # Prose about points A, B and C also has such marks, but not straight after the end of a sentence or a line.
    if len(marks) < 3 or re.search(r"[A-Za-z,$] ?$", text[: marks[0].start()][-2:].replace("\n", ".")):
        return text, []
    return text[: marks[0].start()], [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]


def _spelled_out(answer: str, options: Sequence[str]) -> str:
    """The text of the option that an answer names by its letter. A number may count from 0 or 1, so it names none."""
    if not options or answer in options:
        return answer
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", answer)).upper()
    if letters and set(letters) <= set(_LETTERS[: len(options)]):
        return " ".join(options[_LETTERS.index(letter)] for letter in letters)
    return "" if letters.isdigit() else answer


def _common_start(texts: list[str]) -> str:
    low, high = min(texts), max(texts)
    return low[: next((at for at, own in enumerate(low) if own != high[at]), len(low))]


def _without_template(items: list[Item]) -> list[Item]:
    if len(items) < _TEMPLATE_ITEMS:
        return items
    counts = Counter(line for item in items for line in set(item.question.splitlines()))
    shared = {line for line, count in counts.items() if count >= max(_TEMPLATE_ITEMS, len(items) / 5)}
    questions = ["\n".join(line for line in item.question.splitlines() if line not in shared) for item in items]
    # An instruction on the question's own line ends at a colon or a full stop.
    head = re.sub(r"[^:：.。]*\Z", "", _common_start(questions))
    tail = re.sub(r"\A[^?？.。]*", "", _common_start([question[::-1] for question in questions])[::-1])[1:]
    bare = [question.removeprefix(head).removesuffix(tail) for question in questions]
    return [replace(item, question=own) if own.strip() else item for item, own in zip(items, bare, strict=True)]

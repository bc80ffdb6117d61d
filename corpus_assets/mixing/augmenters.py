"""The ways to make a new document from a kept one. Each gives None for a parent that it cannot use."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from corpus_assets.mixing.translation import back_translate
from corpus_assets.recipe.augment import Augmentation
from corpus_assets.stage.shard import TURN_BREAK
from corpus_assets.store.objects import Store

_TEMPLATES = {
    "zh": (
        "问：{question}\n答：{answer}",
        "有人问：{question}\n\n回答如下。\n{answer}",
        "题目\n{question}\n\n解答\n{answer}",
    ),
    "en": (
        "Q: {question}\nA: {answer}",
        "Someone asked: {question}\n\nHere is the answer.\n{answer}",
        "Problem\n{question}\n\nSolution\n{answer}",
    ),
}


@dataclass(frozen=True)
class Parent:
    doc_id: str
    language: str
    roles: list[str] | None
    text: str
    """Masked."""

    @property
    def draw(self) -> random.Random:
        return random.Random(self.doc_id)


def _back_translated(parents: Sequence[Parent], how: Augmentation, store: Store) -> list[str | None]:
    plain = [parent for parent in parents if parent.roles is None]
    made = dict(
        zip((p.doc_id for p in plain), back_translate([(p.text, p.language) for p in plain], how, store), strict=True)
    )
    # A translation that comes back word for word would only be a duplicate.
    return [text if (text := made.get(p.doc_id)) and text.split() != p.text.split() else None for p in parents]


def _rewritten(parents: Sequence[Parent], how: Augmentation, store: Store) -> list[str | None]:
    def rewrite(parent: Parent) -> str | None:
        if [role for role in parent.roles or () if role != "system"] != ["user", "assistant"]:
            return None
        parts = dict(zip(("{question}", "{answer}"), parent.text.split(TURN_BREAK)[-2:], strict=True))
        template = parent.draw.choice(how.templates or _TEMPLATES.get(parent.language, _TEMPLATES["en"]))
        return re.sub(r"\{question\}|\{answer\}", lambda found: parts[found[0]], template)

    return [*map(rewrite, parents)]


def _middle_last(parents: Sequence[Parent], how: Augmentation, store: Store) -> list[str | None]:
    def rearrange(parent: Parent) -> str | None:
        # At line ends where there are any, so that no word or placeholder is cut in two.
        cuts = [found.end() for found in re.finditer(r"\n", parent.text.rstrip())]
        cuts = cuts if len(cuts) > 1 else [found.end() for found in re.finditer(r"[ ，。；]", parent.text[:-1])]
        if parent.roles or len(cuts) < 2 or any(marker in parent.text for marker in how.markers):
            return None
        start, end = sorted(parent.draw.sample(cuts, 2))
        parts = (parent.text[:start], parent.text[end:], parent.text[start:end])
        return "".join(marker + part for marker, part in zip(how.markers, parts, strict=True))

    return [*map(rearrange, parents)]


AUGMENTERS: dict[str, Callable[[Sequence[Parent], Augmentation, Store], list[str | None]]] = {
    "back_translation": _back_translated,
    "rewrite": _rewritten,
    "fill_in_the_middle": _middle_last,
}

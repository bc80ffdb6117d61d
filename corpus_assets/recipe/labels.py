"""The `labels` section: sets of labels that people or models gave to items."""

import glob
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from corpus_assets.errors import nearest
from corpus_assets.recipe.base import KeyProblem, RecipeFile, Section, Share, Words


def _in_order(path: str) -> list[str]:
    """`week2` comes before `week10`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path)]


def _expanded(value: Any, info: ValidationInfo) -> Any:
    root: Path = (info.context or {}).get("root", Path.cwd())
    found: list[Any] = []
    for given in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(given, str) or (place := root / Path(given).expanduser()).is_file():
            found.append(given)
        elif place.is_dir() or glob.has_magic(given):
            pattern = os.path.join(glob.escape(given), "*") if place.is_dir() else given
            paths = sorted(glob.glob(os.path.expanduser(pattern), root_dir=root, recursive=True), key=_in_order)
            # Excel keeps a lock file beside a workbook that is open.
            found += [path for path in paths if (root / path).is_file() and not Path(path).name.startswith("~$")]
        else:
            raise ValueError(f"there is no file or folder {given}. Paths are relative to the recipe.")
    return found


def _spelled(value: Any) -> Any:
    return [str(item).lower() if isinstance(item, bool) else item for item in value] if type(value) is list else value


Files = Annotated[tuple[RecipeFile, ...], BeforeValidator(_expanded, json_schema_input_type=list[str] | str)]


class Columns(Section):
    """Which column of the votes holds what. One that is left out is found by its usual names."""

    item: str | None = None
    """What was labelled: a `doc_id`, a record's own id, or any name if there is a `text`."""
    annotator: str | None = None
    """Who voted."""
    label: str | None = None
    """The vote. In Label Studio's export, the name of the control."""
    time: str | None = None
    """When the vote was cast."""
    confidence: str | None = None
    """How sure the annotator was."""
    text: str | None = None
    """The text that was labelled."""
    batch: str | None = None
    """The batch, which passes or fails as one."""
    guideline: str | None = None
    """The version of the guideline that was followed."""


class LabelSet(Section):
    """One set of labels."""

    path: Files
    """The votes: a file, a folder, a glob or a list of them, relative to the recipe."""
    columns: Columns = Columns()
    """Which column holds what."""
    annotators: Words = ()
    """In a table with a column for each annotator, those columns. Left out: the columns that share their labels."""
    choices: Annotated[Words, BeforeValidator(_spelled)] = ()
    """The labels that may be given; any other is an error. Left out: any."""
    date_order: Literal["dmy", "mdy"] | None = None
    """How to read a time such as 01/02/2026."""
    source: str | None = None
    """The source whose record ids the items are. Left out: any source."""
    method: Literal["dawid_skene", "majority"] = "dawid_skene"
    """How an item's votes become one label."""
    pilot: Share = 0.6
    """A batch whose agreement is lower must stop."""
    go: Share = 0.8
    """A batch whose agreement is at least this passes."""
    arbitration: Files = ()
    """Tables of `item` and `label` that overrule the votes."""
    audits: Files = ()
    """Audit sheets that have been filled in."""
    confident: Share = 0.8
    """The confidence from which a vote is audited less often."""
    seed: int = Field(default=0, ge=0, lt=1 << 32)
    """Decides which votes are audited."""
    guideline: RecipeFile | None = None
    """The current guideline, in Markdown, with a line `Version: N`."""
    followed: dict[str, str] = {}
    """The version of the guideline that each batch followed, where the votes do not say."""
    vendor: str | None = None
    """The outside firm or crowd that saw the text to label it. The gate then requires `confidentiality`."""
    confidentiality: str | None = None
    """The confidentiality agreement that binds the annotators, or why none is needed."""

    @model_validator(mode="after")
    def _usable(self) -> "LabelSet":
        others = {file.location for file in (*self.arbitration, *self.audits, self.guideline) if file}
        self.__dict__["path"] = tuple(file for file in self.path if file.location not in others)
        if not self.path:
            raise KeyProblem("names no file of votes", "path")
        if self.pilot > self.go:
            raise KeyProblem(f"should be at most `go`, which is {self.go}", "pilot")
        return self


def with_label_sets(recipe: Any) -> Any:
    """Puts each classifier's label set in the place of its name, so that its pin follows that set and no other."""

    def section(value: Any, key: str) -> dict[str, Any]:
        found = value.get(key) if isinstance(value, dict) else None
        return found if isinstance(found, dict) else {}

    sets = section(recipe, "labels")
    for domain, settings in section(recipe, "domains").items():
        for name, classifier in section(settings, "classifiers").items():
            if isinstance(classifier, dict) and isinstance(wanted := classifier.get("label_set"), str):
                if wanted not in sets:
                    key = ("domains", domain, "classifiers", name, "label_set")
                    raise KeyProblem(f"there is no label set `{wanted}`. {nearest(wanted, sets)}", *key)
                classifier["label_set"] = sets[wanted]
    return recipe

"""The parts of a domain that say what is removed and measured: boilerplate, models, keywords and own signals."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationInfo,
    model_validator,
)

from corpus_assets.recipe.base import KeyProblem, RecipeFile, Section, Share
from corpus_assets.recipe.labels import LabelSet
from corpus_assets.recipe.rules import Profile


def _several(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_entries(value: Any) -> Any:
    if isinstance(value, str) and re.search(r"\.(txt|csv|lst|list)$", value, re.IGNORECASE):
        return {"files": [value]}
    return {"items": value} if isinstance(value, str | list | tuple) else value


class EntryList(Section):
    """A list given in the recipe, in files, or both."""

    items: Annotated[tuple[str, ...], BeforeValidator(_several)] = ()
    """The entries themselves."""
    files: Annotated[tuple[RecipeFile, ...], BeforeValidator(_several)] = ()
    """Text files with one entry a line. A line that starts with `#` is a comment."""


Entries = Annotated[EntryList, BeforeValidator(_as_entries, json_schema_input_type=list[str] | str | EntryList)]


class ModelName(BaseModel):
    """A Hugging Face model: a folder, relative to the recipe, or else a name on the hub."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    folder: Path | None = Field(exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            raise ValueError("should be a model's name on the hub, or its folder")
        folder = (info.context or {}).get("root", Path.cwd()) / Path(value).expanduser()
        if not folder.is_dir() and value.startswith((".", "/", "~")):
            raise ValueError(f"there is no folder {value}. Paths are relative to the recipe.")
        return {"name": value, "folder": folder if folder.is_dir() else None}

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"type": "string"}


class Boilerplate(Section):
    """Which whole lines are removed. `false` removes none."""

    built_in: bool | None = None
    """Use the built-in phrases. Left out: yes, except for the profiles `code`, `chat` and `none`."""
    phrases: Entries = EntryList()
    """More lines to remove, as a list or a `.txt` file. `Editor: *` stands for that label with a few words after it."""
    keep: Entries = EntryList()
    """Lines never to remove, whether built in or mined."""
    mine: bool | None = None
    """Also remove the lines that many different documents of a source share. Left out: for `prose` only."""
    share: Annotated[Share, Field(gt=0)] = 0.05
    """How much of a source a line must occur in to be mined."""

    def under(self, profile: Profile) -> Boilerplate:
        built_in = profile not in ("code", "chat", "none") if self.built_in is None else self.built_in
        mine = profile == "prose" if self.mine is None else self.mine
        return self.model_copy(update={"built_in": built_in, "mine": mine})


class Perplexity(Section):
    """The language model that scores each document. `false` scores none."""

    enabled: bool | None = None
    """Left out: yes, except for the profiles `code`, `chat` and `none`."""
    model: ModelName | None = None
    """A Hugging Face causal model, by hub name or folder. Left out: n-gram models fitted on the domain."""

    def under(self, profile: Profile) -> Perplexity:
        usual = bool(self.model) or profile not in ("code", "chat", "none")
        return self.model_copy(update={"enabled": usual if self.enabled is None else self.enabled})


class Classifier(Section):
    """Gives each document a score from 0 to 1, in a column of `scores` that has the classifier's name."""

    labels: RecipeFile | None = None
    """A CSV or JSONL file to learn from, with `label`, and `text` or the document's id in `doc` or `item`."""
    label_set: Annotated[LabelSet, BeforeValidator(lambda v: v, json_schema_input_type=str)] | None = None
    """The name of a label set to learn from. Only its labels that passed the gate are used."""
    good: Annotated[tuple[str, ...], BeforeValidator(_several, json_schema_input_type=list[str] | str)] = ()
    """Sources to learn from, whose text should score near 1."""
    bad: Annotated[tuple[str, ...], BeforeValidator(_several, json_schema_input_type=list[str] | str)] = ()
    """Sources to learn from, whose text should score near 0."""
    model: ModelName | None = None
    """A Hugging Face text classifier, by hub name or folder."""
    label: Annotated[str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)] | None = None
    """The label whose probability is the score. It may be left out for 0 and 1, or a model with one output."""

    @model_validator(mode="after")
    def _one_kind(self) -> Classifier:
        kinds = (self.labels, self.label_set, self.good or self.bad, self.model)
        if sum(map(bool, kinds)) != 1 or bool(self.good) != bool(self.bad):
            raise ValueError("give one of: `labels`; `label_set`; `good` and `bad`; `model`")
        if set(self.good) & set(self.bad):
            raise KeyProblem("a source cannot be both good and bad", "bad")
        return self


class Sensitive(Section):
    """Keywords select documents, and then their context decides."""

    keywords: dict[str, Entries] = {}
    """More keywords by topic, each a list or a `.txt` file. They flag a document and never drop it."""
    classifier: str | None = None
    """One of the domain's `classifiers`. It scores only the flagged documents, and drops those above 0.5."""


class PythonSignal(Section):
    """A function of your own, written `file.py:function`. It takes the text, and `meta` if it names that."""

    file: RecipeFile
    """The Python file. Editing it measures the domain again."""
    function: str
    """Returns a number, a bool or None."""


def _boilerplate(value: Any) -> Any:
    return {"built_in": value, "mine": value and None} if isinstance(value, bool) else value


def _perplexity(value: Any) -> Any:
    return {"enabled": value} if isinstance(value, bool) else {"model": value} if isinstance(value, str) else value


def _reference(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    file, _, function = value.rpartition(":")
    if not file.endswith(".py") or not function.isidentifier():
        raise ValueError("should be written `file.py:function`")
    return {"file": file, "function": function}


# The sections with their short forms.
BoilerplateKey = Annotated[Boilerplate, BeforeValidator(_boilerplate, json_schema_input_type=bool | Boilerplate)]
PerplexityKey = Annotated[Perplexity, BeforeValidator(_perplexity, json_schema_input_type=bool | str | Perplexity)]
SignalKey = Annotated[PythonSignal, BeforeValidator(_reference, json_schema_input_type=str | PythonSignal)]

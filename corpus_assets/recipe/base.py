"""Value types that every section of the recipe shares."""

from __future__ import annotations

import hashlib
import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationInfo,
    model_validator,
)

from corpus_assets.errors import CorpusError, nearest


class KeyProblem(ValueError):
    """A mistake at a key below the section being validated."""

    def __init__(self, message: str, *key: str) -> None:
        super().__init__(message)
        self.key = key


class Section(BaseModel):
    """A frozen part of the recipe. A field's docstring is its help in editors and in the reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if value is None:
            return {}
        if not isinstance(value, dict):
            return value
        for key in value:
            if key not in cls.model_fields:
                raise KeyProblem(f"unknown key. {nearest(str(key), cls.model_fields)}", str(key))
        # A key with nothing after its colon is a key left out.
        return {key: item for key, item in value.items() if item is not None}


class RecipeFile(BaseModel):
    """A small file that the recipe names. Its content is part of the recipe, so editing it is a recipe change."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    path: str
    sha256: str
    location: Path = Field(exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            raise ValueError("should be the path of a file")
        location = (info.context or {}).get("root", Path.cwd()) / Path(value).expanduser()
        if not location.is_file():
            raise ValueError(f"there is no file {value}. Paths are relative to the recipe.")
        return {"path": value, "sha256": hashlib.sha256(location.read_bytes()).hexdigest(), "location": location}

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"type": "string"}

    def read(self) -> bytes:
        content = self.location.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise CorpusError(f"{self.path} changed during the build. Build again.")
        return content


def _name(value: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,79}", value):
        raise ValueError(f"`{value}` cannot be a name: use up to 80 letters, digits, `_`, `-` or `.`")
    return value


def _count(value: Any) -> Any:
    if isinstance(value, str):
        found = re.fullmatch(r"(\d+(?:\.\d+)?(?:e\d+)?) ?([kmbgt]?)", re.sub(r"_|,(?=\d{3})", "", value).lower())
        if not found:
            raise ValueError(f"`{value}` is not a count: write it like 50000, 50M or 1.5B")
        return int(Decimal(found[1]) * 1000 ** {"": 0, "k": 1, "m": 2, "b": 3, "g": 3, "t": 4}[found[2]])
    return value


def _percent(value: Any) -> Any:
    if isinstance(value, str) and (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?%", value)):
        return float(Decimal(found[1]) / 100)
    return value


def _listed(value: Any) -> Any:
    return re.split(r"\s*[,，]\s*", value.strip()) if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_name)]
Count = Annotated[int, Field(gt=0), BeforeValidator(_count, json_schema_input_type=int | str)]
Number = Annotated[float, BeforeValidator(_percent, json_schema_input_type=float | str)]
Share = Annotated[Number, Field(ge=0, le=1)]
Words = Annotated[tuple[str, ...], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]


def added(default: Any) -> Any:
    """A key that earlier snapshots lack. At its default it is left out of new ones too, or it would show as an edit."""
    return Field(default=default, exclude_if=lambda value: value == default)

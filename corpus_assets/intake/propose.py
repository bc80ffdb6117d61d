"""Writes a first recipe for some paths: short, commented, and ready to build."""

import glob
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from corpus_assets.cleaning.language import identify_languages
from corpus_assets.errors import CorpusError, listed
from corpus_assets.intake.columnar import ManyTables
from corpus_assets.intake.deliveries import UNDATED, date_in, list_files, own_files, split_path, suffix_of
from corpus_assets.intake.fields import CONVERSATION, shown_names
from corpus_assets.intake.grouping import Group, as_one, dates_are_titles, groups_in
from corpus_assets.intake.sampling import Guess, guess_source
from corpus_assets.privacy.licences import UNKNOWN
from corpus_assets.recipe.tree import RECIPE_FILE

_TRAINS_ON = {"sft": "conversations", "preference": "preference pairs"}


@dataclass(frozen=True)
class Written:
    recipe: Path
    sources: list[dict[str, Any]]
    """What was found in each."""
    notes: list[str]


@dataclass(frozen=True)
class _Source:
    name: str
    folder: str
    group: Group
    guess: Guess

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.folder, self.group.pattern))

    @property
    def dates(self) -> list[str]:
        if dates_are_titles(self.group.files):
            return [UNDATED]
        return sorted({date_in(f"{self.folder}/{file.path}") or UNDATED for file in self.group.files})


def write_recipe(root: Path, paths: Sequence[str], *, licence: str | None, model: str | None, use: str) -> Written:
    recipe = root / RECIPE_FILE
    if recipe.exists():
        raise CorpusError(f"{recipe} exists already. Edit it, or move it away to start again.")
    if use != "pretrain" and not model:
        raise CorpusError(f"`--for {use}` needs the model's tokenizer. Name it with `--model`.")
    root = root.resolve()
    notes: list[str] = []
    found = [source for path in dict.fromkeys(paths) for source in _sources(root, _from(root, path), use, notes)]
    sources: dict[str, _Source] = {}
    for source in found:
        if use in _TRAINS_ON and source.guess.holds != _TRAINS_ON[use]:
            notes.append(f"Left out {source.path}: it holds {source.guess.holds}, not {_TRAINS_ON[use]}.")
            continue
        stem = re.sub(r"\W+", "_", source.name).strip("_")[:60] or "data"
        names = (f"{stem}_{number}" if number > 1 else stem for number in range(1, len(found) + 2))
        sources[next(name for name in names if name not in sources)] = source
    if not sources:
        raise CorpusError("\n".join([*notes, f"Found no {_TRAINS_ON.get(use, 'text')} in {listed(paths)}."]))
    notes += [
        f"Check `sources.{name}.fields`: it is {source.guess.doubt}. The fields are {shown_names(source.guess.fields)}."
        for name, source in sources.items()
        if source.guess.doubt
    ]
    notes += [f"`sources.{name}`: {source.guess.cut}" for name, source in sources.items() if source.guess.cut]
    root.mkdir(parents=True, exist_ok=True)
    lines = _lines(sources, licence, model and _from(root, model), use)
    recipe.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return Written(recipe, [_summary(name, source) for name, source in sources.items()], notes)


def _from(root: Path, path: str) -> str:
    """A path as the recipe must spell it. The user may have typed it from the project or from where they stand."""
    typed = os.path.expanduser(path)
    for start in (root, Path.cwd()):
        if (start / typed).exists() or glob.glob(typed, root_dir=start, recursive=True):
            relative = os.path.relpath(start / typed, root)
            # Data that lies far from the project does not move with it.
            return typed if os.path.isabs(typed) and relative.startswith("../../..") else relative
    return path


def _sources(root: Path, path: str, use: str, notes: list[str]) -> Iterator[_Source]:
    folder, pattern = split_path(root, path)
    files = list_files(root / folder, pattern, own_files(root))
    if not files:
        raise CorpusError(f"{path} holds no files." if (root / path).exists() else f"There is nothing at {path}.")
    lone = (root / path).is_file()
    name = Path(path).name.partition(".")[0] if lone else (root / folder).resolve().name
    whole = Group(name, Path(path).name, files) if lone else as_one(name, "" if pattern == "*" else pattern, files)
    groups = groups_in(name, files) if pattern == "*" else [whole]
    found = [source for group in groups for source in _guessed(folder, group, use, notes)]
    # Loose files that are read alike, such as a dataset's parts, are one source.
    alike = {(repr(s.guess.keys), repr(sorted(s.guess.fields)), s.guess.profile) for s in found}
    if len(groups) == len(found) > 8 and len(alike) == 1:
        found = list(_guessed(folder, whole, use, []))
    for source in found:
        plain = source.group.files[0].path.partition("/")[0]
        exact = source.group.pattern == glob.escape(plain)  # a path that exists is never a glob
        yield replace(source, group=replace(source.group, pattern=plain)) if exact else source


def _guessed(folder: str, group: Group, use: str, notes: list[str], table: str | None = None) -> Iterator[_Source]:
    where = os.path.normpath(os.path.join(folder, group.pattern)) + (f", table {table}" if table else "")
    keys: dict[str, Any] = {"exclude": list(group.exclude)} if group.exclude else {}
    keys |= {"table": table} if table else {}
    try:
        guess = guess_source(group.files, keys, chat=use in _TRAINS_ON) if group.files else Guess()
    except ManyTables as many:
        for name in many.tables:
            yield from _guessed(folder, group, use, notes, name)
        return
    except CorpusError as error:
        notes.append(f"Left out {where}: {error}")
        return
    skipped = listed((f"{file.path} ({file.reason})" for file in guess.skipped), most=3)
    if guess.texts:
        notes += [f"A build will skip {skipped}."] if skipped else []
        yield _Source(table or group.name, folder, group, guess)
    else:
        seen = f"no text in its fields {shown_names(guess.fields)}" if guess.fields else skipped or "no readable record"
        notes.append(f"Left out {where}: {seen}.")


def _summary(name: str, source: _Source) -> dict[str, Any]:
    guess, files, dates = source.guess, source.group.files, source.dates
    texts = pa.chunked_array([guess.texts[:100]], pa.large_string())
    languages = Counter(identify_languages(texts, guess.profile)["language"].to_pylist())
    return {
        "source": name,
        "files": len(files),
        "MB": round(sum(file.size for file in files) / 1e6, 2),
        "format": listed(
            (kind for kind, _ in Counter(suffix_of(f.path) or "text" for f in files).most_common()), most=3
        ),
        "holds": guess.holds,
        "text in": ", ".join(name for part, name in guess.parts.items() if part in ("text", *CONVERSATION)),
        "languages": ", ".join(code for code, count in languages.most_common() if 10 * count >= len(texts)),
        "profile": guess.profile,
        "dates": dates[0] if len(dates) == 1 else f"{len(dates)}: {dates[0]} to {dates[-1]}",
    }


def _lines(sources: dict[str, _Source], licence: str | None, model: str | None, use: str) -> Iterator[str]:
    yield "# Paths are relative to this file. `corpus preview` shows what an edit would change."
    if model:
        yield f"tokenizer: {_yaml(model)}"
    else:
        yield "# tokenizer: Qwen/Qwen3-0.6B  # to continue a model; left out, one is trained on the corpus"
    yield "\nsources:"
    for name, source in sources.items():
        yield f"  {_yaml(name)}:"
        yield f"    path: {_yaml(source.path)}"
        remark = "" if licence else "  # needed to build: an SPDX id such as CC-BY-4.0, or `own`"
        yield f"    license: {_yaml(licence or UNKNOWN)}{remark}"
        for key, value in source.guess.keys.items():
            remark = f"  # {source.guess.doubt}" if key == "fields" else ""
            yield f"    {key}: {_yaml(value)}{remark}"
        if dates_are_titles(source.group.files):
            yield "    one_delivery: true  # the dates in its files' names are part of their titles"
        if source.dates == [UNDATED] and source.guess.latest:
            yield f"    # date: {source.guess.latest}  # the delivery's date; this is the latest in the sample"
    yield "\n# A profile sets the quality rules: prose, technical, legal, code, math, chat, or none for curated text."
    yield "domains:"
    for name, source in sources.items():
        yield f"  {_yaml(name)}: {{profile: {source.guess.profile}}}"
    if use in _TRAINS_ON:
        yield f"\nmixture: {{kind: {use}}}"
    else:
        yield "\n# Left out, the release holds every kept document once. To give each domain a share of the tokens:"
        yield f"# mixture:\n#   weights: {_yaml(dict.fromkeys(sources, 1))}"


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"(?:[^\W\d]|/|\.\./)[\w./-]*", value)
    special = str(value).lower() in ("true", "false", "null", "yes", "no", "on", "off")
    return str(value) if plain and not special else json.dumps(value, ensure_ascii=False)

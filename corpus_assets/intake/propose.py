"""Writes a first recipe for some paths."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from corpus_assets.errors import CorpusError
from corpus_assets.privacy.licences import UNKNOWN
from corpus_assets.recipe.load import RECIPE_FILE


def write_recipe(root: Path, paths: Sequence[str], *, licence: str | None, model: str | None, use: str) -> Path:
    recipe = root / RECIPE_FILE
    if recipe.exists():
        raise CorpusError(f"{recipe} exists already. Edit it, or move it away to start again.")
    if use != "pretrain" and not model:
        raise CorpusError(f"`--for {use}` needs the model's tokenizer. Name it with `--model`.")
    lines = [f"tokenizer: {json.dumps(model)}"] if model else []
    lines.append("sources:")
    for path in paths:
        name = re.sub(r"\W+", "_", Path(path).name.partition(".")[0]) or "data"
        lines += [f"  {name}:", f"    path: {json.dumps(path)}", f"    license: {json.dumps(licence or UNKNOWN)}"]
    root.mkdir(parents=True, exist_ok=True)
    recipe.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return recipe

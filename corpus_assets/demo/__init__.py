"""The sample project. Its texts, people, numbers and votes are all invented."""

import gzip
import json
from importlib import resources
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from corpus_assets.errors import CorpusError
from corpus_assets.recipe.tree import RECIPE_FILE


def write_demo(folder: Path) -> None:
    """A folder that already holds the demo is left as it is, with any edits."""
    own = resources.files(__name__)
    if (folder / RECIPE_FILE).exists() and (folder / "data" / "town_news").exists():
        return
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise CorpusError(f"{folder} is not empty. Name a new folder for the demo.")
    for name, content in YAML(typ="safe", pure=True).load((own / "sample.yaml").read_bytes()).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = (content if isinstance(content, str) else "".join(map(_line, content))).encode()
        path.write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)
    (folder / RECIPE_FILE).write_bytes((own / "recipe.yaml").read_bytes())


def _line(record: dict[str, Any] | str) -> str:
    if isinstance(record, str):
        return record + "\n"
    if "times" in record:
        record["text"] *= record.pop("times")
    return json.dumps(record, ensure_ascii=False) + "\n"

"""The manual's commands run, its recipes load, and its links and reference are true."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import ValidationError
from ruamel.yaml import YAML

from corpus_assets.recipe.reference import reference
from corpus_assets.recipe.schema import Recipe

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def test_the_recipe_reference_is_current():
    assert reference() in (ROOT / "docs/recipe.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_recipes_have_only_real_keys(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
    for block in blocks(page, "yaml"):
        try:
            Recipe.model_validate(YAML(typ="safe", pure=True).load(block))
        except ValidationError as error:  # a fragment may lack its sources and its files
            assert "unknown" not in str(error).replace("'unknown'", ""), block


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tutorial.md", "regressions.md", "quickstart.zh.md"])
def test_a_guide_can_be_followed(name, tmp_path):
    page = ROOT / "docs" / name
    lines = "".join(blocks(page, "console")).splitlines()
    script = [line[2:] for line in lines if line.startswith("$ ")]
    script += [f"python - <<'END'\n{code}END" for code in blocks(page, "python")]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert all(line in done.stdout for line in lines if not line.startswith("$ "))

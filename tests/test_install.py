"""The product as a user gets it, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.ui import graphql, serving

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, **options):
    return subprocess.run(command, check=True, env=OUTSIDE, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_demo_and_the_ui_work_from_an_install(tmp_path, way):
    source, uv, python = tmp_path / "source", find_uv_bin(), tmp_path / "venv/bin/python"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if os.path.lexists(ROOT / name):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    if way == "wheel":
        run(uv, "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path / "dist", source)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        for command in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "all"]):
            run("git", *command, cwd=source)
        package = f"git+{source.as_uri()}"
    run(uv, "venv", "--quiet", "--python", sys.executable, tmp_path / "venv")
    (site,) = (tmp_path / "venv/lib").glob("*/site-packages")
    before = set(site.iterdir())
    run(uv, "pip", "install", "--quiet", "--python", python, "--no-deps", package)
    assert {path.name.partition("-")[0] for path in set(site.iterdir()) - before} - {"__pycache__"} == {"corpus_assets"}
    run(uv, "pip", "install", "--quiet", "--python", python, "-c", ROOT / "requirements.lock", package)
    shutil.rmtree(source)

    corpus = python.with_name("corpus")
    built = json.loads(run(corpus, "demo", "demo", "--json", cwd=tmp_path))
    assert (Path(built["release"]) / "train.bin").stat().st_size
    assert Path(json.loads(run(corpus, "-C", "demo", "report", "--json", cwd=tmp_path))["report"]).is_file()
    with serving([corpus], tmp_path / "demo", env=OUTSIDE, cwd=tmp_path) as url:
        found = graphql(url, "{assetNodes {assetKey {path}} runsOrError {... on Runs {results {status}}}}")
    assert {"raw", "snapshot"} < {node["assetKey"]["path"][0] for node in found["assetNodes"]}
    assert found["runsOrError"]["results"] == [{"status": "SUCCESS"}]

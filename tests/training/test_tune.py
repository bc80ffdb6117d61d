import importlib.util
import shlex
import sys

import dagster as dg
import numpy as np
import pytest
from ruamel.yaml import YAML

from corpus_assets import CorpusError
from corpus_assets.definitions import definitions
from corpus_assets.training.tuning.experiment import Experiment, goal_weights
from corpus_assets.training.tuning.options import Options
from corpus_assets.training.tuning.search import Problem, coordinate_search, regression_search
from corpus_assets.training.tuning.verdict import contest

# A real, if humble, language model: the frequencies of tokens.
UNIGRAMS = """
import array, collections, json, math, os, pathlib
folder = pathlib.Path(os.environ["CORPUS_TRIAL"])
def tokens(name): return array.array("H", (folder / name).read_bytes()[128:])
with open("calls", "a") as calls:
    calls.write(".")
    if os.path.exists("crash") and calls.tell() == 3: raise SystemExit(1)
counts = collections.Counter(tokens("train.npy"))
def loss(ids): return -sum(math.log((counts[i] + 0.1) / counts.total()) for i in ids) / len(ids)
sets = json.loads((folder / "trial.json").read_text())["validation"]
(folder / "losses.json").write_text(json.dumps({name: loss(tokens(file)) for name, file in sets.items()}))
"""
COMMAND = f"{shlex.quote(sys.executable)} -S unigrams.py"
SMALL = {"tokens": "4k", "scored": "1k", "length": 32, "mixtures": 10, "rounds": 2}
NEEDS = {"a": 0.6, "b": 0.3, "c": 0.05, "d": 0.05}


def problem(caps=None, start=None):
    """Its loss is least where the shares equal the goal's weights."""
    return Problem(
        start or dict.fromkeys(NEEDS, 0.25),
        dict.fromkeys(NEEDS, 1) | (caps or {}),
        {f"{name}/en": need for name, need in NEEDS.items()},
        lambda weights: {f"{name}/en": -np.log(share) for name, share in weights.items()},
    )


@pytest.mark.parametrize("search", [lambda p: coordinate_search(p, 12), lambda p: regression_search(p, 5, 24)])
def test_a_search_finds_the_best_weights_that_the_caps_allow(search):
    assert search(problem()).weights == pytest.approx(NEEDS, abs=0.05)
    capped = search(problem({"a": 0.2})).weights
    assert 0.18 < capped["a"] <= 0.2 and capped["b"] == pytest.approx(0.6, abs=0.07)
    found = search(problem(start=NEEDS))
    assert found.stalled and len(found.rounds) == 3 and found.weights == pytest.approx(NEEDS, abs=1e-3)


def test_the_regression_ranks_unseen_mixtures_and_cannot_rank_noise():
    assert regression_search(problem(), 1, 24).rank_correlation > 0.9
    draw, real = np.random.default_rng(0), problem()
    noise = Problem(real.start, real.caps, real.goal, lambda _: {name: draw.normal() for name in real.goal})
    assert regression_search(noise, 1, 60).rank_correlation < 0.3


def test_a_gain_counts_only_beyond_the_noise_between_seeds():
    seeds = {"new": (2.0, 2.1, 2.2), "close": (2.15, 2.15, 2.15), "far": (2.5, 2.5, 2.5)}
    rows = contest({name: [{"x": loss} for loss in losses] for name, losses in seeds.items()}, {"x": 1}, "new")
    assert [row.get("beaten") for row in rows] == [None, False, True]


def test_the_goal_weighs_domains_languages_and_sets():
    sizes = {"web/en": 3, "web/zh": 1, "law/zh": 9}
    assert goal_weights(sizes, []) == {"web/en": 0.375, "web/zh": 0.125, "law/zh": 0.5}
    assert goal_weights(sizes, ["zh=3, law=0"]) == {"web/en": 0.5, "web/zh": 0.5}
    with pytest.raises(CorpusError, match="Did you mean `web`"):
        goal_weights(sizes, ["wbe=2"])


@pytest.fixture
def lopsided(shop):
    shop.recipe["mixture"] |= {"validation": 0.2, "weights": {"en": 0.97, "zh": 0.03}, "tokens": 20_000}
    shop.write("unigrams.py", UNIGRAMS)
    shop.stock(10).build()
    return shop


def tune(shop, *more):
    return shop.json("tune", *(word for name, value in SMALL.items() for word in (f"--{name}", value)), *more)


def test_an_experiment_resumes_and_its_patch_builds_within_max_epochs(lopsided):
    lopsided.write("crash", "")
    with pytest.raises(CorpusError, match="training command failed"):
        Experiment(lopsided.project, Options(**SMALL, command=COMMAND, budget="50k", goal=["zh=20"])).result()
    asked = ("--command", COMMAND, "--budget", "50k", "--goal", "zh=20")
    result = tune(lopsided, *asked)
    assert result["trained"] == result["trials"] - 2
    assert result["weights"]["zh"] > 0.4 and 3.8 < result["epochs"]["zh"] <= 4
    assert (tune(lopsided, *asked) | {"trained": result["trained"]}) == result
    assert (lopsided.root / "calls").stat().st_size == result["trials"] + 1
    lopsided.recipe["mixture"] |= YAML(typ="safe").load(result["patch"])["mixture"]
    lopsided.set()
    lopsided.build()
    assert lopsided.release().manifest["domains"]["zh"]["epochs"] == pytest.approx(result["epochs"]["zh"], abs=0.05)


def test_trials_never_see_validation_text_and_the_halves_share_none(lopsided):
    (pool,) = Experiment(lopsided.project, Options(**SMALL | {"length": 200}, command=COMMAND)).pools
    trained = b"".join(rows.tobytes() for rows in pool.train.values())
    select, report = ({row.tobytes() for rows in half.values() for row in rows} for half in pool.validation.values())
    assert set(pool.validation["select"]) == {"en/en", "zh/zh"}
    assert select and report and not select & report and not any(row in trained for row in select | report)


def test_two_snapshots_are_compared_on_the_same_validation_data(lopsided):
    before = lopsided.snapshot.id
    lopsided.deliver("en", [f"Record {n}: " + f"{n * 7919**9:x} QZXJ " * 40 for n in range(30)], "junk.jsonl")
    lopsided.set("domains.en.profile", "none")
    lopsided.build()
    result = tune(lopsided, "--command", COMMAND, "--against", "latest~1", "--goal", "zh=0")
    assert result["advice"].startswith(f"{before} is better")
    assert "Both names" in lopsided.refusal("tune", "--command", COMMAND, "--against", "latest")


def test_without_torch_tune_says_what_to_install(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "corpus-assets[tune]" in shop.stock(1).refusal("tune")


def test_materialising_everything_starts_no_experiment(lopsided):
    job = definitions(lopsided.root).resolve_implicit_global_asset_job_def()
    keys = [dg.AssetKey(name) for name in ("training_runs", "proxy_search", "proxy_verdict")]
    result = job.execute_in_process(asset_selection=keys)
    made = result.asset_materializations_for_node("proxy")
    assert [list(event.metadata) for event in made] == [["experiment"]] * 2
    assert all("None was run" in event.metadata["experiment"].value for event in made)


@pytest.mark.slow
def test_the_built_in_model_learns_and_prefers_a_balanced_mixture(lopsided):
    assert importlib.util.find_spec("torch")
    result = tune(lopsided, "--search", "coordinate", "--tokens", "12k", "--threads", 1, "--seeds", 2)
    tuned, current, *_ = result["comparison"]
    assert tuned["loss"] < np.log(257) and current["beaten"] and result["weights"]["zh"] > 0.05

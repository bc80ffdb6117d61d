"""Whatever stops a build, nothing half-written is used, nothing is left running, and the next gives the same bytes."""

import os
import random
import resource
import signal
import subprocess
import time

import pytest

from corpus_assets import CorpusError
from corpus_assets.engine.build import Build
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.stage.compute import Inline
from corpus_assets.store.views import connect
from tests.processes import CORPUS, group, started, wait_until
from tests.prose import english

slow = pytest.mark.slow


def building(shop, **options):
    return started(*CORPUS, "-C", shop.root, "build", "-j", 2, stderr=subprocess.PIPE, **options)


def committed(shop):
    return len(list(shop.root.glob(".corpus/store/results/*/[!.]*")))


def finishes(shop):
    shop.json("build")
    assert shop.train == shop.expected
    assert shop.json("verify")["damaged"] == []


@slow
def test_kill_9_at_any_moment_loses_only_the_work_in_hand(large):
    draw = random.Random(0)
    for _ in range(6):
        before = committed(large)
        with building(large) as build:
            wait_until(lambda: committed(large) > before + draw.randint(1, 400) or build.poll() is not None)  # noqa: B023
            time.sleep(draw.random() / 5)
            build.kill()
            wait_until(lambda: not group(build), 30)
        assert committed(large) >= before
    assert "extracted" not in large.json("plan")["stale"]
    finishes(large)


@slow
def test_ctrl_c_stops_everything_without_a_traceback(large):
    with building(large) as build:
        wait_until(lambda: committed(large) > 60)
        os.killpg(build.pid, signal.SIGINT)
        assert build.wait(60) != 0 and "Traceback" not in build.stderr.read()
        wait_until(lambda: not group(build), 30)
    finishes(large)


@slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_build_that_is_stopped_while_kernels_compile_ends_at_once(large, tmp_path, stop):
    with building(large, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cold")}) as build:
        wait_until(lambda: any((tmp_path / "cold").rglob("*.nbi")))
        (os.killpg if stop == signal.SIGINT else os.kill)(build.pid, stop)
        wait_until(lambda: not group(build), 30)
        assert "Traceback" not in build.stderr.read()
    assert not any((tmp_path / "cold").rglob("*_minhash*")), "it went on compiling"


@slow
def test_a_disk_that_fills_midway_is_named_and_the_next_build_finishes(large, tmp_path):
    """In a mount namespace of its own, where the project is on a small disk in memory."""
    script = """
        mount -t tmpfs -o size=300m none "$1" && cp -r "$2"/. "$1" && cd "$1" && shift 2 || exit 77
        "$@" build -j 2 & until [ -d .corpus/store/results ]; do sleep 0.1; done
        cat /dev/zero >filler 2>/dev/null; wait $! && exit 1
        rm filler && "$@" build -j 2 >&2 && cat releases/main/train.bin
    """
    (small := tmp_path / "small").mkdir()
    run = subprocess.run(["unshare", "-rm", "sh", "-c", script, "sh", small, large.root, *CORPUS], capture_output=True)
    if run.returncode == 77 or run.stderr.startswith(b"unshare:"):
        pytest.skip("mount namespaces are not allowed here")
    assert b"corpus gc" in run.stderr and b"Traceback" not in run.stderr
    assert run.stdout == large.expected


@slow
def test_a_worker_that_is_killed_is_reported(large):
    with building(large) as build:
        wait_until(lambda: committed(large) > 60)
        worker = next(pid for pid, parent in group(build).items() if build.pid not in (pid, parent))
        os.kill(worker, signal.SIGKILL)
        assert build.wait(60) == 1 and "A worker process died" in build.stderr.read()
    finishes(large)


@slow
def test_a_disk_that_takes_no_more_harms_no_earlier_snapshot(large):
    large.json("build")
    recipe = (large.root / "corpus.yaml").read_text()
    large.write("corpus.yaml", recipe.replace('"validation"', '"seed": 1, "validation"'))
    most = len(large.expected) // 2
    with building(large, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))) as build:
        assert build.wait(120) == 1
        said = build.stderr.read()
    assert "File too large" in said and "Traceback" not in said
    assert large.train == large.expected and len(large.json("log")) == 1
    assert not list(large.root.glob(".corpus/store/scratch/*"))
    assert set(large.json("build")["recomputed"]) == {"release", "snapshot"}


@slow
def test_two_builds_and_a_gc_at_once_take_turns(large):
    with building(large) as one, building(large) as other:
        wait_until(lambda: committed(large) > 20)
        large.json("gc", "--yes")
        assert (one.wait(180), other.wait(180)) == (0, 0)
    assert len(large.json("log")) == 1
    finishes(large)


def test_a_file_that_changes_while_it_is_read_fails_its_partition(shop):
    survey = Survey(shop.stock(2).project)
    shop.deliver("en", [english("changed")], "2026-03-01.jsonl")
    with shop.project.store.locked(), pytest.raises(CorpusError, match="changed while it was being read"):
        Build(survey, Inline(), connect).run(Targets())
    shop.build()
    assert shop.train == shop.fresh().train


def test_every_kind_of_damaged_file_is_found_and_made_again(shop):
    shop.stock(3).build()
    train, objects = shop.train, sorted(shop.root.glob(".corpus/store/objects/*/*"))
    for third in range(3):
        for path in objects[third::3]:
            path.write_bytes(b"rot" + path.read_bytes()[3:-1])
        assert "damaged" in shop.refusal("verify")
        shop.json("verify", "--repair")
        shop.build()
        assert shop.json("verify")["damaged"] == [] and shop.train == train
    assert len(shop.json("log")) == 1

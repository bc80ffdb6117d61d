import gzip
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_assets import CorpusError
from corpus_assets.training.logger import LossLogger
from corpus_assets.training.logs import read_log

LINES = """\
step 500 | loss overall: 2.500 | web: 2.700 | code: 1.900
step 1000 | loss overall: 2.250 | web: 2.500 | code: 1.750
"""
WANTED = {"overall": [(500, 2.5), (1000, 2.25)], "web": [(500, 2.7), (1000, 2.5)], "code": [(500, 1.9), (1000, 1.75)]}
ROWS = [(500, 2.5, 2.7, 1.9), (1000, 2.25, 2.5, 1.75)]


def each(form):
    return "".join(form % row + "\n" for row in ROWS)


def curves(path, content=None, domains=()):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    found = {}
    for step, domain, loss in read_log(path, domains).losses.rows():
        found.setdefault(domain, []).append((step, round(loss, 4) if math.isfinite(loss) else str(loss)))
    return found


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        LINES.replace("\n", "\r\n").encode("utf-16"),
        LINES.encode("utf-8-sig"),
        "Loading model\nlr: 3e-4, steps: 9000\n" + LINES.replace("\n", "\nsaved step 500 to ckpt-500, size: 1.5\n"),
        each("2026-03-01T12:30:45 train.py:88 \x1b[32mINFO\x1b[0m step %d | loss overall: %s | web: %s | code: %s"),
        each("step %d/9000 | loss: %s | web: %s | code: %s | lr: 3e-4 | grad norm: 1.2 | tok/s: 12.5 | dt: 12ms"),
        each(" 10%%|#  | 5/50\r[rank0] iter=%d loss=%s loss/web=%s code_loss=%s epoch=0.5"),
        each("Step %d: train loss %s, web loss %s, code loss %s"),
        each("step %d ｜ loss overall：%s ｜ web：%s ｜ code：%s"),
        each('{"step": %d, "loss": %s, "web": %s, "code": %s, "lr": 0.0003, "tokens": 4096}'),
        each('{"step":%d,"loss":{"overall":%s,"web":%s,"code":%s}}').rstrip(),
        each("{'global_step': %d, 'loss': %s, 'losses': {'web': %s, 'code': %s}, 'learning_rate': 5e-05}"),
        "".join(json.dumps({"domain": d, "step": s, "loss": x}) + "\n" for d in WANTED for s, x in WANTED[d]),
        "step,loss,web,code,lr\n" + each("%d,%s,%s,%s,0.0003"),
        '"Step";"overall";"web";"code"\r\n' + each("%d;%s;%s;%s").replace(".", ","),
        "Run 7\n\nstep,loss,web,code\n" + each('"%d",%s,%s,%s').replace("1000", "1,000"),
        json.dumps(
            {"log_history": [dict(zip(("step", "loss", "web", "code"), r, strict=True)) for r in ROWS]}, indent=1
        ),
        "step\tloss\tloss_web\tloss_code\n" + each("%d\t%s\t%s\t%s"),
        "step,domain,loss\n" + "".join(f"{s},{d},{x}\n" for d in WANTED for s, x in WANTED[d]),
    ],
)
def test_every_way_of_writing_a_log_gives_the_same_losses(tmp_path, content):
    assert curves(tmp_path / "run.log", content) == WANTED


def test_a_compressed_log_is_read(tmp_path):
    assert curves(tmp_path / "run.log.gz", gzip.compress(LINES.encode())) == WANTED


def test_a_domain_of_the_snapshot_is_a_loss_whatever_its_name(tmp_path):
    line = '{"step": 1, "speed": 2.5, "train_data": 2.0, "\\u4e2d\\u6587": 3.0}\n'
    assert set(curves(tmp_path / "run.log", line, ["speed", "train_data", "中文"])) == {"speed", "train_data", "中文"}


def test_validation_loss_is_kept_apart_from_training_loss(tmp_path):
    found = curves(tmp_path / "run.log", "step 1 | loss web: 2.5\nstep 1 | val loss web: 2.75 | code: 1.5\n")
    assert found == {"web": [(1, 2.5)], "validation/web": [(1, 2.75)], "code": [(1, 1.5)]}


def test_nan_is_kept_and_spoils_nothing_beside_it(tmp_path):
    found = curves(tmp_path / "run.log", LINES + "step 1500 | loss overall: nan | web: NaN | code: 1.500\n")
    assert (found["web"][-1], found["code"][-1]) == ((1500, "nan"), (1500, 1.5))


def test_a_restart_replaces_every_step_after_its_checkpoint(tmp_path):
    text = "".join(f"step {step} | loss: {loss}\n" for step, loss in [(1, 3.5), (2, 9.5), (3, 9.5), (4, 9.5), (2, 2.5)])
    assert curves(tmp_path / "run.log", text) == {"overall": [(1, 3.5), (2, 2.5)]}
    assert read_log(tmp_path / "run.log").restarted


@pytest.mark.parametrize(
    ("whole", "last"),
    [
        (LINES, "step 1500 | loss overall: 2.125 | web: 2.375 | code: 1.625"),
        (
            each('{"step": %d, "loss": %s, "web": %s, "code": %s}'),
            '{"step": 1500, "loss": 2.1, "web": 2.3, "code": 1.6}',
        ),
        ("step,loss,web,code\n" + each("%d,%s,%s,%s"), "1500,2.12,2.37,1.62"),
    ],
)
def test_a_last_line_that_is_cut_anywhere_is_left_out(tmp_path, whole, last):
    for cut in range(1, len(last)):
        assert curves(tmp_path / "run.log", whole + last[:cut]) == WANTED, last[:cut]


@given(steps=st.lists(st.integers(0, 9), min_size=1, max_size=12))
def test_what_is_kept_is_what_replaying_the_log_leaves(tmp_path_factory, steps):
    kept = []
    for place, step in enumerate(steps):
        kept = [point for point in kept if point[0] < step] + [(step, place + 0.5)]
    text = "".join(f"step {step} | loss: {place + 0.5}\n" for place, step in enumerate(steps))
    assert curves(tmp_path_factory.mktemp("log") / "run.log", text) == {"overall": kept}


@pytest.mark.parametrize(
    "content", [b"", b"\n\n", b"no numbers\n", b"step,loss\n", b"step\n1\n", bytes(range(256)) * 9]
)
def test_a_file_with_no_losses_is_refused(tmp_path, content):
    with pytest.raises(CorpusError, match=r"run\.log"):
        curves(tmp_path / "run.log", content)


@pytest.mark.slow
def test_tensorboard_events_are_read_up_to_a_half_written_one(tmp_path):
    from tensorboardX import SummaryWriter

    with SummaryWriter(str(tmp_path)) as writer:
        for step, overall, web, code in ROWS:
            writer.add_scalar("train/loss", overall, step)
            writer.add_scalar("train/loss/web", web, step)
            writer.add_scalars("loss", {"code": code}, step)
            writer.add_scalar("train/lr", 0.001, step)
            writer.add_text("loss/notes", "some words", step)
        writer.add_scalar("train/loss", 2.0, 1500)
    (file,) = tmp_path.glob("*tfevents*")
    file.write_bytes(file.read_bytes()[:-3])
    assert curves(tmp_path) == WANTED
    assert curves(file)["web"] == WANTED["web"]


def test_the_logger_writes_each_domains_mean_since_its_last_line(tmp_path):
    path = tmp_path / "run.jsonl"
    path.write_text('{"step": 2, "lo')
    with LossLogger(path, ["web", "代码"], every=2) as logger:
        for step in range(1, 5):
            logger.log(step, np.array([step, 0.5]), np.array([0, 1]))
            logger.log(step, [1.0], [1])
    found = curves(path)
    assert (found["web"], found["代码"]) == ([(2, 1.5), (4, 3.5)], [(2, 0.75), (4, 0.75)])
    with pytest.raises(ValueError, match="each sample"):
        logger.log(5, np.float32(2), [0, 1])


def test_the_logger_imports_nothing_heavy():
    code = "import sys, corpus_assets.training.logger; print({'numpy', 'polars', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

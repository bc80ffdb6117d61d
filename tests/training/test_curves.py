import numpy as np
import pytest

from corpus_assets.training.curves import events_of, trend_of

SHAPES = {
    "power law": (lambda x: 1.5 + 0.6 * (x + 0.01) ** -0.4, "falling"),
    "line": (lambda x: 3 - x, "falling"),
    "flat": (lambda x: 1.9 + 0 * x, "stuck"),
    "fall, then flat": (lambda x: 2 + 2 * np.exp(-20 * x), "stuck"),
    "fall, then rise": (lambda x: 2 + 2 * (x - 0.55) ** 2, "rising"),
}


def curve(shape, points, seed, noise=0.003):
    steps = np.arange(1, points + 1) * 100
    return steps, SHAPES[shape][0](steps / steps[-1]) + np.random.default_rng(seed).normal(0, noise, points)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("points", "noise"), [(10, 0.002), (40, 0.005), (200, 0.01), (5000, 0.1)])
def test_a_curve_is_judged_by_its_own_trend_and_noise_is_no_event(shape, points, noise):
    for seed in range(5):
        steps, losses = curve(shape, points, seed, noise)
        assert [trend_of(steps, losses * level)[0] for level in (0.3, 4)] == [SHAPES[shape][1]] * 2
        assert events_of(steps, losses) == []


def test_a_spike_is_found_at_its_steps_and_does_not_turn_the_trend():
    steps, losses = curve("line", 60, 0)
    losses[[55, 56]] += 2
    assert [(e.kind, e.after_step, e.last_step) for e in events_of(steps, losses)] == [("spike", 5500, 5700)]
    assert trend_of(steps, losses)[0] == "falling"


@pytest.mark.parametrize("period", [2, 5, 10, 30])
def test_a_saw_tooth_is_found_where_it_is(period):
    steps, losses = curve("line", 400, 0)
    losses[200:320] += 0.3 * (1 - np.arange(120) % period / period)
    (teeth,) = [event for event in events_of(steps, losses) if event.kind == "saw_tooth"]
    assert 12_000 <= teeth.after_step <= 22_000 and teeth.last_step >= 30_000


def test_one_nan_is_an_event_and_a_run_that_ends_in_nan_is_rising():
    steps, losses = curve("line", 40, 0)
    losses[30] = np.nan
    assert (trend_of(steps, losses)[0], [event.kind for event in events_of(steps, losses)]) == (
        "falling",
        ["not_finite"],
    )
    losses[30:] = np.nan
    assert trend_of(steps, losses) == ("rising", None)
    assert trend_of(steps[:1], losses[:1]) is None

"""Judges one loss curve by itself, since levels differ between domains: its trend, and what interrupts it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import median_filter

Trend = Literal["falling", "stuck", "rising"]
Values = NDArray[Any]

_RECENT, _LONGER, _FEWEST_POINTS, _BINS = 0.4, 0.6, 4, 60
_LEAST_CHANGE, _STEADY_NOISE = 0.005, 8
_DIVERGED = 3
_SPIKE, _SPIKE_SIGMAS, _SPIKE_WINDOW = 0.05, 6, 11
_TOOTH, _FEWEST_FOR_TEETH, _TEETH_WINDOW = 0.01, 16, 32
_MOST_EVENTS = 20
# Turns a median absolute deviation into a standard deviation.
_SIGMA = 1.4826


@dataclass(frozen=True)
class Event:
    kind: Literal["spike", "saw_tooth", "not_finite"]
    after_step: int
    """The step logged before it began. The data behind it came after this one."""
    last_step: int
    size: float | None
    """How far the loss strayed, as a share of its level."""


def trend_of(steps: Values, losses: Values) -> tuple[Trend, float | None] | None:
    """With the change over the last two fifths, as a share of the level. None for too few points."""
    finite = np.isfinite(losses)
    if len(losses) >= _DIVERGED and not finite[-_DIVERGED:].any():
        return "rising", None
    steps, losses = steps[finite], losses[finite]
    if len(losses) < 2:
        return None
    change, error = _change(steps, losses, _RECENT)
    certain = abs(change) > 3 * error
    if not certain and abs(change) > 1.5 * error:  # a slow, noisy curve shows itself over a longer stretch
        longer, error = _change(steps, losses, _LONGER)
        certain = longer * np.sign(change) > 4 * error
    moving = certain and abs(change) > _LEAST_CHANGE
    return ("stuck" if not moving else "falling" if change < 0 else "rising"), change


def thinned(values: Values, most: int) -> Values:
    """The medians of equal stretches."""
    return values if len(values) <= most else np.array([np.median(part) for part in np.array_split(values, most)])


def _change(steps: Values, losses: Values, share: float) -> tuple[float, float]:
    """By Theil and Sen's line, which no spike can tilt, with its standard error."""
    count = max(int(len(steps) * share), _FEWEST_POINTS)
    x, y = thinned(steps[-count:], _BINS).astype(float), thinned(losses[-count:], _BINS)
    early, late = np.triu_indices(len(x), 1)
    slope = np.median((y[late] - y[early]) / (x[late] - x[early]))
    off = y - slope * x
    noise = _SIGMA * np.median(np.abs(off - np.median(off)))
    if count < _STEADY_NOISE <= len(losses):  # a few points can lie on a line by chance
        noise = max(noise, _jitter(losses[-_STEADY_NOISE:]))
    scale = np.ptp(x) / max(abs(np.median(y)), 1e-9)
    return float(slope * scale), float(noise / (x.std() * np.sqrt(len(x))) * scale)


def _jitter(losses: Values) -> float:
    """The noise of one point, from second differences, to which a smooth trend adds next to nothing."""
    return float(_SIGMA * np.median(np.abs(np.diff(losses, 2))) / np.sqrt(6))


def events_of(steps: Values, losses: Values) -> list[Event]:
    """The largest few of each kind, in order of step."""

    def events(kind: Any, marked: Values, sizes: Values | None, steps: Values) -> list[Event]:
        found = [
            Event(
                kind,
                int(steps[start - 1]) if start else 0,
                int(steps[end - 1]),
                None if sizes is None else float(sizes[start:end].max()),
            )
            for start, end in _stretches(marked)
        ]
        return sorted(found, key=lambda event: -(event.size or 0))[:_MOST_EVENTS]

    finite = np.isfinite(losses)
    found = events("not_finite", ~finite, None, steps)
    steps, losses = steps[finite], losses[finite]
    if len(losses) >= 5:
        teeth, spikes = _teeth(losses), _spikes(losses)
        found += events("saw_tooth", teeth > 0, teeth, steps) + events("spike", spikes > 3 * teeth, spikes, steps)
    return sorted(found, key=lambda event: event.after_step)


def _stretches(marked: Values) -> Iterator[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def _spikes(losses: Values) -> Values:
    """How far each point stands above the running median, or 0 if that is within the noise."""
    level = median_filter(losses, _SPIKE_WINDOW, mode="nearest")
    rise = (losses - level) / np.maximum(np.abs(level), 1e-9)
    # A curve that starts steeply has its early points above their median, but it never rose to them.
    risen = losses - np.minimum.accumulate(losses) > _SPIKE * np.abs(level)
    return np.where((losses - level > _SPIKE_SIGMAS * _jitter(losses)) & (rise > _SPIKE) & risen, rise, 0)


def _teeth(losses: Values) -> Values:
    """For each point, the size of the swings of a stretch that repeats itself at least three times, else 0."""
    sizes = np.zeros(len(losses))
    size = min(max(_TEETH_WINDOW, len(losses) // 64), len(losses))
    while _FEWEST_FOR_TEETH <= size <= len(losses):
        starts = np.unique([*range(0, len(losses) - size, size // 2), len(losses) - size])
        windows = sliding_window_view(losses, size)[starts]
        # The logarithm follows the steep start of a run.
        x = np.linspace(0, 1, size)
        smooth, _ = np.linalg.qr(np.stack([x**0, x, x**2, np.log(x + 1 / size)], axis=1))
        off = windows - windows @ smooth @ smooth.T
        lags = np.arange(size // 3 + 1)
        power = np.abs(np.fft.rfft(off, 1 << (size + len(lags)).bit_length())) ** 2
        echo = np.fft.irfft(power)[:, lags] / (size - lags)
        echo /= np.maximum(echo[:, :1], 1e-18)
        swung = np.minimum.accumulate(echo, axis=1) < -0.1
        repeats = (swung & (echo > np.clip(4.5 / np.sqrt(size), 0.5, 0.85))).any(axis=1)
        swing = np.ptp(off, axis=1) / np.maximum(np.abs(windows.mean(axis=1)), 1e-9)
        large = off.std(axis=1) > _TOOTH * np.abs(windows.mean(axis=1))
        for start, found in zip(starts[repeats & large], swing[repeats & large], strict=True):
            sizes[start : start + size] = np.maximum(sizes[start : start + size], found)
        size = min(4 * size, len(losses)) if size < len(losses) and not sizes.any() else 0
    return sizes

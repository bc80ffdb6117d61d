"""A progress bar on standard error, drawn only for a person to see."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from corpus_assets.stage.compute import Result


@contextmanager
def progress_bar(label: str, sizes: Sequence[int], *, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the place of each task that is done."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda place: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description:>20}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bars:
        bar = bars.add_task(label, total=sum(sizes) + len(sizes))
        yield lambda place: bars.advance(bar, sizes[place] + 1)


def tracked(
    calls: Sequence[Callable[[], Result]], label: str, sizes: Sequence[int], *, wanted: bool
) -> Iterator[Result]:
    """The result of each call in turn, under a bar."""
    with progress_bar(label, sizes, wanted=wanted and bool(calls)) as done:
        for place, call in enumerate(calls):
            result = call()
            done(place)
            yield result

"""A progress bar on standard error, drawn only for a person to see."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(label: str, sizes: Sequence[int], *, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the place of each task that is done."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description:>20}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    hidden = not (wanted and console.is_terminal)
    with Progress(*columns, console=console, transient=True, refresh_per_second=4, disable=hidden) as bars:
        bar = bars.add_task(label, total=sum(sizes) + len(sizes))
        yield lambda place: bars.advance(bar, sizes[place] + 1)

"""How work is spread. A task is a module-level function and one picklable argument, and shares only the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


class Compute(Protocol):
    def prepare(self, modules: Iterable[str], size: int) -> None:
        """Tells of coming work and the modules that it needs, so that workers can start while this process is busy."""

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], *, label: str, sizes: Sequence[int]
    ) -> Iterator[Result]:
        """The results, in the order of the tasks. `sizes` is each task's work, in bytes of text or the like.

        Workers start at once, so the caller may do other work first. Without workers, a task runs when it is asked for.
        """


class Inline:
    """Everything in this process."""

    def prepare(self, modules: Iterable[str], size: int) -> None:
        pass

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], *, label: str, sizes: Sequence[int]
    ) -> Iterator[Result]:
        return map(function, tasks)

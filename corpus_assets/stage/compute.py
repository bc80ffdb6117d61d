"""How work is spread. A task is a module-level function and one picklable argument, and shares only the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


class Compute(Protocol):
    def prepare(self, modules: Iterable[str]) -> None:
        """Names the modules that coming tasks need, so that they are imported once for all workers."""

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], *, label: str, sizes: Sequence[int]
    ) -> Iterator[Result]:
        """The results, in the order of the tasks. `sizes` is each task's work, in bytes of text or the like."""


class Inline:
    """Everything in this process."""

    def prepare(self, modules: Iterable[str]) -> None:
        pass

    def map(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], *, label: str, sizes: Sequence[int]
    ) -> Iterator[Result]:
        return map(function, tasks)

"""The one object through which a method reports to its caller, and is cancelled by it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import TypeVar

from .errors import Cancelled

Item = TypeVar("Item")


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class Progress:
    """A stretch of a progress bar, with the run's log.

    `inform` takes a choice that was made for the user; `warn` takes what was left out.

    >>> reading, analysis = Progress(show=print).split(1, 3)
    >>> analysis.update(0.5)
    0.625
    """

    show: Callable[[float], None] = _ignore
    is_cancelled: Callable[[], bool] = lambda: False
    inform: Callable[[str], None] = _ignore
    warn: Callable[[str], None] = _ignore
    start: float = 0.0
    end: float = 1.0

    def check(self) -> None:
        """Raise `Cancelled` if the user has stopped the run."""
        if self.is_cancelled():
            raise Cancelled

    def update(self, share_done: float) -> None:
        self.check()
        self.show(self.start + share_done * (self.end - self.start))

    def split(self, *weights: float) -> list["Progress"]:
        """Consecutive stretches, with lengths in proportion to `weights`."""
        scale = (self.end - self.start) / (sum(weights) or 1)
        marks = [self.start + scale * mark for mark in accumulate(weights, initial=0)]
        return [replace(self, start=start, end=end) for start, end in pairwise(marks)]

    def each(self, items: Sequence[Item]) -> Iterator[tuple[Item, "Progress"]]:
        """Every item with an equal stretch of its own."""
        for item, part in zip(items, self.split(*[1] * len(items)), strict=True):
            part.update(0)
            yield item, part


SILENT = Progress()

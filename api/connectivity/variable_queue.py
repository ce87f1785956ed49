"""Takes the variables of a run through an analysis: in turn, or side by side on a cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import starmap
from operator import itemgetter
from typing import TypeVar

from ...algorithms.io.cubes import Cube
from ...algorithms.networks.correlation import Ranks
from ...algorithms.networks.variables import (
    Analysis,
    ValueAnalysis,
    Variable,
    analyse_values,
    analyse_variable,
)
from ...algorithms.parallel import map_reporting
from ...algorithms.progress import SILENT, Progress

Result = TypeVar("Result")


class VariableQueue:
    """Each is read only when its turn comes, and nothing holds on to it afterwards."""

    def __init__(
        self,
        cubes: list[Cube],
        read: Callable[[Cube, Progress], Variable | None],
        progress: Progress,
        threads: Executor | None,
        cluster: Executor | None,
    ) -> None:
        self._count, self._read, self._progress = len(cubes), read, progress
        self._threads, self._cluster = threads, cluster
        # For a cluster, reading runs ahead of the results, so it does not move the progress bar.
        stretches = (replace(progress, show=SILENT.show) if cluster else progress).each(cubes)
        self._unread = filter(None, starmap(self._with_progress, stretches))
        self._held: list[tuple[Variable, Progress]] = []

    def first_ranks(self) -> Ranks:
        """For settings that the first variable fixes for all. They are not computed again."""
        self._held = self._held or [next(self._unread)]
        variable, part = self._held[0]
        return variable.ranks(part.split(1, 2)[0], self._threads)

    def analyse(self, analysis: Analysis[Result]) -> Iterator[Result]:
        """For a cluster, `analysis` must come from `algorithms`, since workers have no QGIS."""
        return self._each(partial(analyse_variable, analysis))

    def analyse_values(self, analysis: ValueAnalysis[Result]) -> Iterator[Result]:
        """As `analyse`, on standardised values in place of ranks."""
        return self._each(partial(analyse_values, analysis))

    def _each(
        self, analyse: Callable[[Executor | None, Variable, Progress], Result]
    ) -> Iterator[Result]:
        if not self._cluster:
            return starmap(partial(analyse, self._threads), self._remaining())
        work = partial(analyse, None)
        pieces = map(itemgetter(0), self._remaining())
        return map_reporting(
            work, pieces, self._progress, self._cluster, count=self._count, are_large=True
        )

    def _with_progress(self, cube: Cube, part: Progress) -> tuple[Variable, Progress] | None:
        reading, working = part.split(1, 3)
        variable = self._read(cube, reading)
        return (variable, working) if variable else None

    def _remaining(self) -> Iterator[tuple[Variable, Progress]]:
        if self._held:
            yield self._held.pop()
        yield from self._unread

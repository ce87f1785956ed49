"""The input of `api.correlation_map`: each variable's ranks, and the series to correlate with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ...algorithms.alignment import align
from ...algorithms.anomalies.removed import Removed
from ...algorithms.causal.series import Series
from ...algorithms.errors import InputError, listing
from ...algorithms.io.cubes import Cube
from ...algorithms.networks.correlation import Ranks, require_steps
from ...algorithms.networks.neighbourhood import nearest_node
from ...algorithms.networks.unit_rows import unit_ranks
from ...algorithms.progress import Progress
from ...algorithms.seamatrix import SeaMatrix
from ...algorithms.translation import tr
from ..job import Job
from .anomaly_input import AnomalyInput

if TYPE_CHECKING:
    from .correlation_map import _Keywords


@dataclass(frozen=True, eq=False)
class Ranked:
    """`series` holds unit ranks on the same steps, or is None for the variable's own point."""

    ranks: Ranks
    slots: np.ndarray
    series: np.ndarray | None


class CorrelationInput:
    """A series with other steps and a variable are both averaged onto the coarser ones."""

    def __init__(self, given: "_Keywords", job: Job, progress: Progress) -> None:
        self._given, self._job = given, job
        locating, opening = progress.split(3, 1)
        self.other: Series | None = None
        if given.series is not None:
            self.other = _from_table(given, job)
        elif given.point_variable and given.point is not None:
            self.other = _at_point(given, given.point, job, locating)
        self.source = AnomalyInput(given, job, opening)
        self._other_removed: list[Removed] = []

    def variables(self, progress: Progress) -> Iterator[Ranked]:
        """Each variable's ranks, read only when its turn comes."""
        return filter(None, (self._ranked(*each) for each in progress.each(self.source.cubes)))

    def removed(self) -> list[Removed]:
        """Of the variables that have been read, and then of the series."""
        return [*self.source.removed(), *self._other_removed[:1]]

    def _ranked(self, cube: Cube, progress: Progress) -> Ranked | None:
        reading, removing, ranking = progress.split(2, 1, 1)
        if (matrix := self.source.sea_matrix(cube, reading)) is None:
            return None
        window, other = self._given.window, self.other
        if other:
            matrix, values = _aligned(matrix, other, progress)
        raw_time, method = matrix.time, self.source.method_for(matrix)
        matrix = self.source.anomalies(matrix, removing)
        series = None
        if other:
            removed = Removed.from_series(other.name, values, raw_time, method, window)
            self._other_removed.append(removed)
            series = _ranks_of(removed, np.isin(raw_time.days, matrix.time.days))
        return Ranked(Ranks.of(matrix, ranking, self._job.executor), matrix.time.slots, series)


def _aligned(matrix: SeaMatrix, other: Series, progress: Progress) -> tuple[SeaMatrix, np.ndarray]:
    shared = align({matrix.name: matrix.time, other.name: other.time}, progress)
    values = shared.apply(other.name, other.values)[:, 0]
    require_steps(other.name, int(np.isfinite(values).sum()))
    return replace(
        matrix, values=shared.apply(matrix.name, matrix.values), time=shared.time
    ), values


def _ranks_of(removed: Removed, steps: np.ndarray) -> np.ndarray:
    (ranks,) = unit_ranks(removed.anomalies[steps, None])
    if np.isnan(ranks).all() or np.nanmin(removed.raw) == np.nanmax(removed.raw):
        raise InputError(tr("The anomalies of {name} do not vary in time.", name=removed.name))
    return ranks


def _at_point(
    given: "_Keywords", point: tuple[float, float], job: Job, progress: Progress
) -> Series:
    """The series of `point_variable` at the point. It may be on another grid, or masked out."""
    opening, reading = progress.split(1, 9)
    only = replace(given, variables=[given.point_variable], mask=None, margin=0)
    source = AnomalyInput(only, job, opening)
    # A variable that is named and has no sea is refused, so there is a matrix.
    (matrix,) = filter(None, [source.sea_matrix(source.cubes[0], reading)])
    node = nearest_node(matrix.name, matrix.grid, matrix.sea_cells, *point)
    name = tr(
        "{name} at longitude {lon:.2f}, latitude {lat:.2f}",
        name=matrix.name,
        lon=matrix.grid.lon[matrix.sea_cells[node]],
        lat=matrix.grid.lat[matrix.sea_cells[node]],
    )
    return Series(name, (matrix.name,), matrix.values[:, [node]], matrix.time)


def _from_table(given: "_Keywords", job: Job) -> Series:
    from ..causal.series_input import read_groups

    table, wanted = job.table_from(given.series), [given.series_field] if given.series_field else []
    groups = read_groups(table, wanted, given.time_field, (), (), job.progress, "SERIES_FIELD")
    (first, *others), fields = groups, groups[0].variables
    if len(fields) > 1:
        raise InputError(
            tr(
                "Set {parameter} to one of: {names}.",
                parameter="SERIES_FIELD",
                names=listing(fields),
            )
        )
    if others or first.values.ndim > 2:
        raise InputError(
            tr(
                "{table} holds several groups or members, and the map takes one series. Filter "
                "the table, or select the rows of one.",
                table=table.name,
            )
        )
    # With the table's name, since a gridded variable may have that of the field.
    return replace(first, name=f"{fields[0]} ({table.name})")

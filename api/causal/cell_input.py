"""The input of `causalmap`: gridded variables and basin-wide drivers, on the steps they share."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ...algorithms import anomalies
from ...algorithms.alignment import Alignment, align
from ...algorithms.anomalies import Regression
from ...algorithms.anomalies.ensemble import describe_pooling, pooling_for
from ...algorithms.anomalies.removed import Removed
from ...algorithms.causal.cells import CellAnalysis, ReadCells
from ...algorithms.causal.discovery import require_chosen_months, require_length
from ...algorithms.causal.series import Series, anomaly_method, members_of
from ...algorithms.causal.step_warnings import warn_of_daily_cycles
from ...algorithms.errors import InputError, listing
from ...algorithms.grids.grid import Grid
from ...algorithms.io.cubes import Cube
from ...algorithms.progress import Progress
from ...algorithms.seamatrix import SeaMatrix
from ...algorithms.timeaxis import TimeAxis
from ...algorithms.translation import tr
from ..cube_input import CubeInput, read_cubes
from ..job import Job
from .series_input import read_groups, read_settings

if TYPE_CHECKING:
    from .causal_map import MapKeywords

_CELLS_TO_COMPARE = 50


@dataclass(frozen=True, eq=False)
class _Sources:
    """The raw series. `gridded` has each variable's members, with the target last."""

    basin_wide: list[np.ndarray]
    gridded: list[list[tuple[SeaMatrix, TimeAxis]]]
    """Each matrix comes with the steps of its cube, which may have empty ones besides."""
    shared: Alignment

    @property
    def target(self) -> SeaMatrix:
        return self.gridded[-1][0][0]

    def read(self, columns: np.ndarray) -> list[np.ndarray]:
        """Every variable at these of the target's sea cells, on the shared steps."""
        cells = self.target.sea_cells[columns]
        local = [
            np.stack([self._aligned(*run, cells) for run in runs], axis=1) for runs in self.gridded
        ]
        return [*self.basin_wide, *local]

    def _aligned(self, matrix: SeaMatrix, time: TimeAxis, cells: np.ndarray) -> np.ndarray:
        own = np.searchsorted(matrix.sea_cells, cells).clip(max=len(matrix.sea_cells) - 1)
        values = np.full((len(time), len(cells)), np.nan, matrix.values.dtype)
        values[np.searchsorted(time.days, matrix.time.days)] = matrix.values[:, own]
        values[:, matrix.sea_cells[own] != cells] = np.nan
        return self.shared.apply(matrix.name, values)


@dataclass(frozen=True, eq=False)
class CellInput:
    """What `driver_map` takes, for the target's sea `cells` of `grid`."""

    analysis: CellAnalysis
    read: ReadCells
    grid: Grid
    cells: np.ndarray
    target: Cube
    removed: list[Removed]
    """Each variable before and after: the gridded ones in the middle of the sea."""


def read_cells(given: "MapKeywords", job: Job, progress: Progress) -> CellInput:
    opening, reading = progress.split(1, 9)
    members, table = _cubes(given, job, opening), _drivers(given, job)
    cubes = [next(iter(own.values())) for own in members]
    drivers, local = list(table.variables) if table else [], [cube.name for cube in cubes]
    variables = _checked_names(drivers, local)
    settings = read_settings(given, given.test, variables)
    if not given.feedback:
        assumptions = settings.assumptions.with_outside_drivers(drivers, local)
        assumptions.check(variables)
        settings = replace(settings, assumptions=assumptions)

    every_cube = [cube for own in members for cube in own.values()]
    source = CubeInput.of(given, job, every_cube, given.depth, 1 / given.coarsen**2)
    names = _member_names(members, table)
    axes = {cube.name: cube.time for cube in reversed(cubes)}
    shared = align(axes | (dict.fromkeys(drivers, table.time) if table else {}), progress)
    time, period = shared.time, tr("The shared period")
    require_length(period, len(time) * len(names), len(variables), settings.max_lag)
    require_chosen_months(period, time, settings.months)
    regression = Regression(time, anomaly_method(given.anomaly, time))
    _log(progress, shared, anomalies.describe(regression.method))
    warn_of_daily_cycles(time, progress)

    basin_wide = []
    if table:
        order = [table.member_names.index(name) for name in names] if table.members > 1 else [0]
        for name, values in zip(drivers, members_of(table.values)[order].T, strict=True):
            basin_wide.append(shared.apply(name, values)[:, :, None])
    gridded = []
    for own, whole in reading.each(members):
        runs = whole.each([own[name] for name in names] if len(own) > 1 else list(own.values()))
        gridded.append([(_sea_matrix(given, source, cube, part), cube.time) for cube, part in runs])
    raw = _Sources(basin_wide, gridded, shared)

    grid, cells = raw.target.grid, raw.target.sea_cells
    examples = raw.read(np.arange(0, len(cells), 1 + len(cells) // _CELLS_TO_COMPARE))
    pooling = pooling_for(examples, regression.method)
    if len(names) > 1:
        progress.inform(describe_pooling(pooling, len(names)))
    at_middle = raw.read(np.searchsorted(cells, raw.target.at_middle().sea_cells))
    units = [*[""] * len(drivers), *(cube.units for cube in cubes)]
    removed = [
        Removed.from_members(name, values[:, :, 0], regression, pooling, unit)
        for name, values, unit in zip(variables, at_middle, units, strict=True)
    ]
    analysis = CellAnalysis(tuple(variables), regression, pooling, settings)
    return CellInput(analysis, raw.read, grid, cells, source.common.cube, removed)


def _member_names(members: list[dict[str, Cube]], table: Series | None) -> list[str]:
    """The target's members. Every other variable has the same members, or none."""
    others = {next(iter(own.values())).name: list(own) for own in members}
    target, names = others.popitem()
    if table:
        others[table.name] = list(table.member_names)
    for name, own in others.items():
        if len(own) > 1 and (len(names) == 1 or not set(names) <= set(own)):
            raise InputError(
                tr(
                    "{name} has the members {own}, and {target} has {names}. Give both the same "
                    "members, or give {name} only one.",
                    name=name,
                    own=listing(own),
                    target=target,
                    names=listing(names) or tr("none"),
                )
            )
    return names


def _sea_matrix(
    given: "MapKeywords", source: CubeInput, cube: Cube, progress: Progress
) -> SeaMatrix:
    matrix = source.coarsened(cube, given.coarsen, progress).matrix
    if len(matrix.sea_cells) == 0:
        raise InputError(
            tr(
                "{name} has no sea: no cell varies in time and has values in half of the steps. "
                "Check the variable, DEPTH, MASK and COARSEN.",
                name=cube.name,
            )
        )
    return matrix


def _cubes(given: "MapKeywords", job: Job, progress: Progress) -> list[dict[str, Cube]]:
    """Each variable's cubes by member. The target comes last."""
    target, wanted = given.target, given.variables
    names = list(dict.fromkeys([*wanted, target])) if wanted else []
    cubes = read_cubes(given, job, names, progress, with_members=True)
    if target.lower() not in (cube.name.lower() for cube in cubes):
        raise InputError(
            tr(
                "There is no variable {target}. Set TARGET to one of: {names}.",
                target=target,
                names=listing(dict.fromkeys(cube.name for cube in cubes)),
            )
        )
    members: dict[str, dict[str, Cube]] = defaultdict(dict)
    for cube in sorted(cubes, key=lambda c: (c.name == target, c.name.lower() == target.lower())):
        members[cube.name][cube.member] = cube
    return list(members.values())


def _drivers(given: "MapKeywords", job: Job) -> Series | None:
    if given.drivers is None:
        return None
    table = job.table_from(given.drivers)
    groups = read_groups(
        table, given.driver_fields, given.time_field, (), (), job.progress, "DRIVER_FIELDS"
    )
    if len(groups) > 1:
        raise InputError(
            tr(
                "{table} holds several groups ({groups}), and the map takes one. Filter the "
                "table, or select the rows of one group.",
                table=table.name,
                groups=listing(series.name for series in groups),
            )
        )
    return groups[0]


def _checked_names(drivers: list[str], local: list[str]) -> list[str]:
    if twice := [name for name in drivers if name in local]:
        raise InputError(
            tr(
                "{names} is both a gridded variable and a field of the drivers. Rename the field, "
                "or leave it out of DRIVER_FIELDS.",
                names=listing(twice),
            )
        )
    if len(drivers) + len(local) < 2:
        raise InputError(
            tr(
                "{target} is the only variable, so nothing can drive it. Add files of other "
                "variables, or a table in DRIVERS.",
                target=local[0],
            )
        )
    return [*drivers, *local]


def _log(progress: Progress, shared: Alignment, anomaly: str) -> None:
    first, last = shared.time.span()
    progress.inform(
        tr(
            "The series share {steps} steps from {first} to {last}. Anomalies: {method}.",
            steps=len(shared.time),
            first=first,
            last=last,
            method=anomaly,
        )
    )

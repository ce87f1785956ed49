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
from ...algorithms.causal.cells import CellAnalysis
from ...algorithms.causal.discovery import require_length, require_months
from ...algorithms.causal.series import Series, anomaly_method, members_of, warn_of_daily_cycles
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
class CellInput:
    """What `driver_map` takes, for the target's sea `cells` of `grid`."""

    analysis: CellAnalysis
    raw: list[np.ndarray]
    grid: Grid
    cells: np.ndarray
    target: Cube

    def removed(self) -> list[Removed]:
        """Each variable before and after: the gridded ones in the middle of the sea."""
        positions = self.grid.positions[self.cells]
        middle = np.linalg.norm(positions - positions.mean(axis=0), axis=1).argmin()
        regression, pooling = self.analysis.regression, self.analysis.pooling
        return [
            Removed.from_members(name, values[:, :, middle % values.shape[2]], regression, pooling)
            for name, values in zip(self.analysis.variables, self.raw, strict=True)
        ]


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
    require_months(period, time, settings.months)
    regression = Regression(time, anomaly_method(given.anomaly, time))
    _log(progress, shared, anomalies.describe(regression.method))
    warn_of_daily_cycles(time, progress)

    raw: dict[str, np.ndarray] = {}
    if table:
        order = [table.member_names.index(name) for name in names] if table.members > 1 else [0]
        for name, values in zip(drivers, members_of(table.values)[order].T, strict=True):
            raw[name] = shared.apply(name, values)[:, :, None]
    # The target comes first, since its sea is the map's.
    grid, cells = source.grid, None
    for own, whole in reading.each(members[::-1]):
        runs = [own[name] for name in names] if len(own) > 1 else list(own.values())
        aligned = []
        for cube, part in whole.each(runs):
            matrix = _sea_matrix(given, source, cube, part)
            if cells is None:
                grid, cells = matrix.grid, matrix.sea_cells
            aligned.append(shared.apply(cube.name, _on_cells(matrix, cube.time, cells)))
        raw[runs[0].name] = np.stack(aligned, axis=1) if len(runs) > 1 else aligned[0][:, None]

    ordered = [raw[name] for name in variables]
    examples = [values[:, :, :: 1 + values.shape[2] // _CELLS_TO_COMPARE] for values in ordered]
    pooling = pooling_for(examples, regression.method)
    if len(names) > 1:
        progress.inform(describe_pooling(pooling, len(names)))
    analysis = CellAnalysis(tuple(variables), regression, pooling, settings)
    return CellInput(analysis, ordered, grid, np.asarray(cells), cubes[-1])


def _member_names(members: list[dict[str, Cube]], table: Series | None) -> list[str]:
    """Those of the target. Every other variable has the same members, or none."""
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


def _on_cells(matrix: SeaMatrix, time: TimeAxis, cells: np.ndarray) -> np.ndarray:
    """The values at all steps of `time` and in `cells`, NaN where the matrix has none."""
    values = np.full((len(time), len(cells)), np.nan, matrix.values.dtype)
    _, own, wanted = np.intersect1d(matrix.sea_cells, cells, return_indices=True)
    values[np.ix_(np.isin(time.days, matrix.time.days), wanted)] = matrix.values[:, own]
    return values


def _sea_matrix(
    given: "MapKeywords", source: CubeInput, cube: Cube, progress: Progress
) -> SeaMatrix:
    matrix = source.sea_matrix(cube, progress).coarsened(given.coarsen)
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

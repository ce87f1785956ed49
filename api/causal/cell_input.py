"""The input of `causalmap`: gridded variables and basin-wide drivers, on the steps they share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from ...algorithms import anomalies
from ...algorithms.alignment import Alignment, align
from ...algorithms.causal.cells import on_cells, with_outside_drivers
from ...algorithms.causal.discovery import Settings, require_length, require_months
from ...algorithms.causal.series import Series, anomaly_method, warn_of_daily_cycles
from ...algorithms.errors import InputError, listing
from ...algorithms.grids.grid import Grid
from ...algorithms.io.cubes import Cube
from ...algorithms.io.cubes.labelled import labelled
from ...algorithms.progress import Progress
from ...algorithms.seamatrix import SeaMatrix
from ...algorithms.timeaxis import TimeAxis
from ...algorithms.translation import tr
from ..cube_input import CubeInput, read_cubes
from ..job import Job
from .series_input import read_groups, read_settings

if TYPE_CHECKING:
    from .causal_map import MapKeywords


@dataclass(frozen=True, eq=False)
class CellInput:
    """What `driver_map` takes, for the target's sea `cells` of `grid`."""

    variables: list[str]
    anomalies: list[np.ndarray]
    time: TimeAxis
    settings: Settings
    grid: Grid
    cells: np.ndarray
    labelled: Callable[..., xr.DataArray]


def read_cells(given: "MapKeywords", job: Job, progress: Progress) -> CellInput:
    opening, reading = progress.split(1, 9)
    cubes, table = _cubes(given, job, opening), _drivers(given, job)
    drivers, local = list(table.variables) if table else [], [cube.name for cube in cubes]
    variables = _checked_names(drivers, local)
    settings = read_settings(given, given.test, variables)
    if not given.feedback:
        assumptions = with_outside_drivers(settings.assumptions, drivers, local)
        assumptions.check(variables)
        settings = replace(settings, assumptions=assumptions)

    source = CubeInput.of(given, job, cubes, given.depth, 1 / given.coarsen**2)
    axes = {cube.name: cube.time for cube in reversed(cubes)}
    shared = align(axes | (dict.fromkeys(drivers, table.time) if table else {}), progress)
    time, period = shared.time, tr("The shared period")
    require_length(period, len(time), len(variables), settings.max_lag)
    require_months(period, time, settings.months)
    method = anomaly_method(given.anomaly, time)
    _log(progress, shared, anomalies.describe(method))
    warn_of_daily_cycles(time, progress)

    def anomalies_of(name: str, values: np.ndarray) -> np.ndarray:
        aligned = shared.apply(name, values)
        return anomalies.anomalies(aligned, time, method, executor=job.executor)[0]

    series = {}
    if table:
        series = {name: anomalies_of(name, table.values[:, [i]]) for i, name in enumerate(drivers)}
    first, *parts = reading.split(*[1] * len(cubes))
    target = _sea_matrix(given, source, cubes[-1], first)
    grid, cells = target.grid, target.sea_cells
    series[local[-1]] = anomalies_of(local[-1], on_cells(target, cubes[-1].time, cells))
    del target
    for cube, part in zip(cubes[:-1], parts, strict=True):
        values = on_cells(_sea_matrix(given, source, cube, part), cube.time, cells)
        series[cube.name] = anomalies_of(cube.name, values)
    return CellInput(
        variables,
        [series[name] for name in variables],
        time,
        settings,
        grid,
        cells,
        partial(labelled, cubes[-1], block_size=given.coarsen),
    )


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


def _cubes(given: "MapKeywords", job: Job, progress: Progress) -> list[Cube]:
    """The target comes last."""
    target, wanted = given.target, given.variables
    names = list(dict.fromkeys([*wanted, target])) if wanted else []
    cubes = read_cubes(given, job, names, progress)
    if target.lower() not in (cube.name.lower() for cube in cubes):
        raise InputError(
            tr(
                "There is no variable {target}. Set TARGET to one of: {names}.",
                target=target,
                names=listing(cube.name for cube in cubes),
            )
        )
    return sorted(cubes, key=lambda c: (c.name == target, c.name.lower() == target.lower()))


def _drivers(given: "MapKeywords", job: Job) -> Series | None:
    if given.drivers is None:
        return None
    table = job.table_from(given.drivers)
    groups = read_groups(
        table, given.driver_fields, given.time_field, (), job.progress, "DRIVER_FIELDS"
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

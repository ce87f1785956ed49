"""The input of `causalmap`: gridded variables and basin-wide drivers, on the steps they share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterString

from ...algorithms.errors import InputError, listing
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import Definition
from ..parameters import SourceType, advanced, explained, features, fields, number, offering, switch
from . import discovery_input

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.alignment import Alignment
    from ...algorithms.causal.discovery import Settings
    from ...algorithms.causal.series import Series
    from ...algorithms.grids.grid import Grid
    from ...algorithms.io.cubes import Cube
    from ...algorithms.seamatrix import SeaMatrix
    from ...algorithms.timeaxis import TimeAxis
    from ..run import Run


@dataclass(frozen=True, eq=False)
class CellInput:
    """What `driver_map` takes, for the target's sea `cells` of `grid`."""

    variables: list[str]
    anomalies: "list[np.ndarray]"
    time: "TimeAxis"
    settings: "Settings"
    grid: "Grid"
    cells: "np.ndarray"


def parameters() -> Iterator[Definition]:
    yield from cube_input.file_parameters()
    yield explained(
        offering("variable", QgsProcessingParameterString("TARGET", tr("Target variable"))),
        tr("The gridded variable whose drivers are sought, named as in the files."),
    )
    yield cube_input.variables_parameter()
    yield cube_input.depth_parameter()
    yield from cube_input.extent_parameters()
    tooltip = tr("A series table of indices that hold for all cells, such as the NAO.")
    yield features("DRIVERS", tr("Basin-wide drivers"), tooltip, SourceType.Vector, optional=True)
    tooltip = tr("Empty means every field but the time and the group.")
    yield fields("DRIVER_FIELDS", tr("Driver fields"), tooltip, optional=True, layer="DRIVERS")
    yield discovery_input.time_parameter("DRIVERS")
    yield from discovery_input.method_parameters(discovery_input.CORRELATION_TESTS)
    tooltip = tr("Whether a cell may in turn cause a basin-wide driver.")
    yield advanced(switch("FEEDBACK", tr("Cells can affect the drivers"), tooltip, False))
    tooltip = tr("Blocks of this many cells a side are averaged first. 2 is four times as fast.")
    yield number("COARSEN", tr("Coarsening (cells)"), tooltip, 1, 1, 1000)


def read_cells(run: "Run", progress: Progress) -> CellInput:
    from ...algorithms import anomalies
    from ...algorithms.alignment import align
    from ...algorithms.causal.cells import on_cells, with_outside_drivers
    from ...algorithms.causal.discovery import require_length, require_months
    from ...algorithms.causal.series import anomaly_method, warn_of_daily_cycles

    opening, reading = progress.split(1, 9)
    cubes, table = _cubes(run, opening), _drivers(run)
    drivers, local = list(table.variables) if table else [], [cube.name for cube in cubes]
    variables = _checked_names(drivers, local)
    settings = discovery_input.read_settings(run, variables, discovery_input.CORRELATION_TESTS)
    if not run.switch("FEEDBACK"):
        assumptions = with_outside_drivers(settings.assumptions, drivers, local)
        assumptions.check(variables)
        settings = replace(settings, assumptions=assumptions)

    source = cube_input.CubeInput.of(run, cubes, 1 / run.integer("COARSEN") ** 2)
    axes = {cube.name: cube.time for cube in reversed(cubes)}
    shared = align(axes | (dict.fromkeys(drivers, table.time) if table else {}), progress)
    time, period = shared.time, tr("The shared period")
    require_length(period, len(time), len(variables), settings.max_lag)
    require_months(period, time, settings.months)
    method = anomaly_method(run.choice("ANOMALY", cube_input.ANOMALIES), time)
    _log(progress, shared, anomalies.describe(method))
    warn_of_daily_cycles(time, progress)

    def anomalies_of(name: str, values: "np.ndarray") -> "np.ndarray":
        aligned = shared.apply(name, values)
        return anomalies.anomalies(aligned, time, method, executor=run.executor)[0]

    series = {}
    if table:
        series = {name: anomalies_of(name, table.values[:, [i]]) for i, name in enumerate(drivers)}
    first, *parts = reading.split(*[1] * len(cubes))
    target = _sea_matrix(run, source, cubes[-1], first)
    grid, cells = target.grid, target.sea_cells
    series[local[-1]] = anomalies_of(local[-1], on_cells(target, cubes[-1].time, cells))
    del target
    for cube, part in zip(cubes[:-1], parts, strict=True):
        values = on_cells(_sea_matrix(run, source, cube, part), cube.time, cells)
        series[cube.name] = anomalies_of(cube.name, values)
    return CellInput(variables, [series[name] for name in variables], time, settings, grid, cells)


def _sea_matrix(
    run: "Run", source: cube_input.CubeInput, cube: "Cube", progress: Progress
) -> "SeaMatrix":
    matrix = source.sea_matrix(cube, progress).coarsened(run.integer("COARSEN"))
    if len(matrix.sea_cells) == 0:
        raise InputError(
            tr(
                "{name} has no sea: no cell varies in time and has values in half of the steps. "
                "Check the variable, DEPTH, MASK and COARSEN.",
                name=cube.name,
            )
        )
    return matrix


def _cubes(run: "Run", progress: Progress) -> "list[Cube]":
    """The target comes last."""
    target, wanted = run.text("TARGET"), run.words("VARIABLES")
    names = list(dict.fromkeys([*wanted, target])) if wanted else []
    cubes = cube_input.read_cubes(run, names, progress)
    if target.lower() not in (cube.name.lower() for cube in cubes):
        raise InputError(
            tr(
                "There is no variable {target}. Set TARGET to one of: {names}.",
                target=target,
                names=listing(cube.name for cube in cubes),
            )
        )
    return sorted(cubes, key=lambda c: (c.name == target, c.name.lower() == target.lower()))


def _drivers(run: "Run") -> "Series | None":
    if not run.tables("DRIVERS"):
        return None
    groups = discovery_input.read_groups(run, "DRIVERS", "DRIVER_FIELDS")
    if len(groups) > 1:
        raise InputError(
            tr(
                "{table} holds several groups ({groups}), and the map takes one. Filter the "
                "table, or select the rows of one group.",
                table=run.tables("DRIVERS")[0].name,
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


def _log(progress: Progress, shared: "Alignment", anomaly: str) -> None:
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

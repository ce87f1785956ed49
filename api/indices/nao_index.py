"""`api.nao_index`"""

from typing import TYPE_CHECKING, Annotated

import numpy as np

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, TableOutput
from ..result import as_features
from .keywords import NAO_WINTER, NameKeywords, PeriodKeywords, SeriesKeywords, SeriesResult

if TYPE_CHECKING:
    from collections.abc import Sequence

    import geopandas as gpd

    from ...algorithms.grids.grid import Grid
    from ...reports.layout import Report

# The latitudes that a grid must reach, to the south and to the north.
_AZORES_HIGH_REACH, _ICELANDIC_LOW_REACH = 43, 58


class _Keywords(SeriesKeywords, NameKeywords, PeriodKeywords):
    """variable: Sea-level pressure. By default it is found by its usual names.
    box: Where the poles are sought: west, south, east and north, in degrees. By default `mask`,
        or else (-70, 30, 10, 70).
    share: The percentage of the cells that is marked at each step, and that forms a pole.
    output_poles: A file for `poles`.
    """

    variable: str = ""
    box: "Sequence[float] | None" = None
    share: Annotated[float, Limits(0.1, 50)] = 10
    output_poles: TableOutput = True


class NaoIndexResult(SeriesResult):
    """poles: A GeoDataFrame of the high and the low pole, with their mean pressure. Or None."""

    poles: "gpd.GeoDataFrame | None"


@takes(_Keywords)
def nao_index(given: _Keywords, job: Job) -> NaoIndexResult:
    """Make an NAO index from sea-level pressure, between the model's own high and low.

    By default there is a row for every month. The default season is December to March.
    """
    from ...algorithms.indices import nao
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.indices.variables import PRESSURE
    from .period_input import read_period
    from .series_output import SeriesOutput
    from .variable_input import CubesByRole

    opening, marking, averaging, _ = job.progress.split(1, 10, 8, 1)
    output = SeriesOutput(given, job)
    name = output.column(given.name or "nao")
    cube = CubesByRole(given, job, {"variable": PRESSURE}, opening).require("variable")
    cells = _cells_in_box(given, job, cube.grid)
    if given.box is None:
        _require_both_poles(cube.grid.lat[cells])
    period = read_period(given, output, cube, ("",), "monthly", NAO_WINTER)
    poles = nao.find_poles(cube, cells, given.share / 100, marking)
    difference = nao.pressure_difference(cube.at_steps(period.steps), poles, averaging)
    series = period.table(name, difference)
    table = output.save(series, tr("North Atlantic Oscillation"))

    cropped, outlines = CroppedMap(cube.grid, cells), None
    if job.wants("output_poles"):
        outlines = as_features(poles.outlines(cropped), cropped.frame.crs)
    job.save(output_poles=outlines)

    def report() -> "Report":
        from ...reports.indices import nao_report

        return nao_report(series, cube, cropped, poles)

    return NaoIndexResult(table=table, group=output.group, poles=outlines, log=job.log(report))


def _require_both_poles(lat: np.ndarray) -> None:
    if lat.min() > _AZORES_HIGH_REACH or lat.max() < _ICELANDIC_LOW_REACH:
        raise InputError(
            tr(
                "The cells lie between latitudes {south:.0f} and {north:.0f}, and do not reach "
                "both the Azores high and the Icelandic low. Give pressure for the whole North "
                "Atlantic, or set BOX if you want a local difference in pressure.",
                south=lat.min(),
                north=lat.max(),
            )
        )


def _cells_in_box(given: _Keywords, job: Job, grid: "Grid") -> np.ndarray:
    from ...algorithms.indices.nao import BOX
    from ...algorithms.indices.regions import cells_in_box
    from ..cube_input import masked_cells

    mask = masked_cells(given, job, grid)
    if given.box is None and mask is not None:
        return mask
    box = np.asarray(BOX if given.box is None else given.box)
    if box.shape != (4,) or box.dtype.kind not in "iuf":
        raise InputError(tr("BOX must be four numbers: west, south, east and north."))
    west, south, east, north = box
    cells = cells_in_box(grid, (west, south, east, north))
    cells = cells if mask is None else np.intersect1d(cells, mask)
    place = tr(
        "longitude {w:g} to {e:g}, latitude {s:g} to {n:g}", w=west, s=south, e=east, n=north
    )
    if cells.size < 2:
        raise InputError(
            tr("The grid has too few cells in the box ({place}). Check BOX and MASK.", place=place)
        )
    job.progress.inform(
        tr("The poles are sought among {count} cells: {place}.", count=cells.size, place=place)
    )
    return cells

"""`shelfsea:naoindex`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterExtent

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    explained,
    number,
    report_output,
    table_output,
    variable,
)
from .period_input import period_parameter, read_period, window_parameters
from .series_output import (
    SeriesOutput,
    name_parameter,
    table_parameters,
)
from .variable_input import METHOD_SOURCE, MODULES, CubesByRole

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.grids.grid import Grid
    from ..run import Run

_AZORES_HIGH_REACH, _ICELANDIC_LOW_REACH = 43, 58
_WINTER = (12, 3)


class NaoIndex(Algorithm):
    key = "naoindex"
    title = tr("North Atlantic Oscillation")
    section = INDICES
    keywords = tr("nao, sea level pressure, slp, psl, azores, iceland, atmosphere, index")
    needs = MODULES
    manual = (
        tr("Makes an NAO index from sea-level pressure, between the model's own high and low."),
        tr(
            "At every step, the cells in the top and in the bottom tenth of pressure are marked. "
            "The poles are the tenth of the cells that are marked most often. The index is the "
            "mean pressure of the high pole minus that of the low, in the unit of the files. It "
            "is not standardised, and its monthly values keep their seasonal cycle."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        tooltip = tr("Empty finds it by its usual names, such as psl or slp.")
        yield variable("VARIABLE", tr("Sea-level pressure"), tooltip)
        yield explained(
            QgsProcessingParameterExtent("BOX", tr("Box"), optional=True),
            tr("Where the poles are sought. Empty means MASK, or else 70°W to 10°E, 30 to 70°N."),
        )
        yield period_parameter(tr("Otherwise it is every month."))
        yield from window_parameters(_WINTER)
        tooltip = tr("The share of the cells that is marked at each step, and that forms a pole.")
        yield advanced(number("SHARE", tr("Size of a pole (%)"), tooltip, 10, 0.1, 50))
        yield from cube_input.extent_parameters()
        yield name_parameter("nao")
        yield from table_parameters()
        tooltip = tr("The high and the low pole, with the mean pressure of each.")
        yield table_output("OUTPUT_POLES", tr("Poles"), tooltip, SourceType.VectorPolygon)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.indices import nao
        from ...algorithms.indices.cropped_map import CroppedMap
        from ...algorithms.indices.variables import PRESSURE
        from ...reports.palettes import BLUE_TO_RED
        from ...ui.styles.vectors import Categories

        opening, marking, averaging, _ = run.progress.split(1, 10, 8, 1)
        output = SeriesOutput(run)
        name = output.column("nao")
        cube = CubesByRole(run, {"VARIABLE": PRESSURE}, opening).require("VARIABLE")
        cells = _cells_in_box(run, cube.grid)
        _require_both_poles(run, cube.grid, cells)
        period = read_period(run, output, cube, ("",), "monthly", _WINTER)
        poles = nao.find_poles(cube, cells, run.number("SHARE") / 100, marking)
        difference = nao.pressure_difference(cube.at_steps(period.steps), poles, averaging)
        series = period.table(name, difference)

        cropped = CroppedMap(cube.grid, cells)
        if run.outputs.wants("OUTPUT_POLES"):
            entries = [("high", tr("High"), BLUE_TO_RED[-1]), ("low", tr("Low"), BLUE_TO_RED[0])]
            run.outputs.table(
                "OUTPUT_POLES",
                poles.outlines(cropped),
                output.titled(tr("NAO poles")),
                Categories("pole", entries, opacity=0.6),
                Qgis.WkbType.MultiPolygon,
                cropped.frame.crs,
            )
        output.write(series, self.title)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.indices import nao_report

            run.write_report(nao_report(series, cube, cropped, poles))


def _require_both_poles(run: "Run", grid: "Grid", cells: "np.ndarray") -> None:
    south, north = grid.lat[cells].min(), grid.lat[cells].max()
    if not run.is_set("BOX") and (south > _AZORES_HIGH_REACH or north < _ICELANDIC_LOW_REACH):
        raise InputError(
            tr(
                "The cells lie between latitudes {south:.0f} and {north:.0f}, and do not reach "
                "both the Azores high and the Icelandic low. Give pressure for the whole North "
                "Atlantic, or set BOX if you want a local difference in pressure.",
                south=south,
                north=north,
            )
        )


def _cells_in_box(run: "Run", grid: "Grid") -> "np.ndarray":
    import numpy as np

    from ...algorithms.grids.frame import LON_LAT
    from ...algorithms.indices.nao import BOX
    from ...algorithms.indices.regions import cells_in_box

    mask, given = cube_input.masked_cells(run, grid), run.bounds("BOX", LON_LAT)
    if given is None and mask is not None:
        return mask
    box = given or BOX
    cells = cells_in_box(grid, box)
    cells = cells if mask is None else np.intersect1d(cells, mask)
    place = tr(
        "longitude {w:g} to {e:g}, latitude {s:g} to {n:g}", **dict(zip("wsen", box, strict=True))
    )
    if cells.size < 2:
        raise InputError(
            tr("The grid has too few cells in the box ({place}). Check BOX and MASK.", place=place)
        )
    run.progress.inform(
        tr("The poles are sought among {count} cells: {place}.", count=cells.size, place=place)
    )
    return cells

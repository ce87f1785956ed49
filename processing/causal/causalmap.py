"""`shelfsea:causalmap`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...reports.palettes import BLUE_TO_RED, VIRIDIS, strength_limit
from ...ui.styles.rasters import Classes, Ramp
from .. import cube_input
from ..algorithm import CAUSAL, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    features,
    fields,
    number,
    raster_output,
    report_output,
    scheduler_parameter,
    switch,
    variable,
)
from . import shared

if TYPE_CHECKING:
    from ..run import Run


class CausalMap(Algorithm):
    key = "causalmap"
    function = staticmethod(api.causal_map)
    title = tr("Map of causal drivers")
    section = CAUSAL
    keywords = tr("causal, pcmci, driver, control, nao, teleconnection, netcdf, lag")
    needs = (*shared.MODULES, *cube_input.CUBE_MODULES)
    manual = (
        tr("Maps which driver controls a variable in every sea cell, how strongly and how soon."),
        tr(
            "Causal discovery runs in each cell on the target, the other gridded variables and "
            "any basin-wide drivers from a series table, such as the NAO index. They are matched "
            "by time, and finer steps are averaged to the coarsest."
        ),
        tr(
            "Each band holds one variable's strongest link into the target, and 0 where there is "
            "none; the last band is the target's own past. A link within one step whose direction "
            "cannot be told is included, and the map of dominant drivers shows it paler."
        ),
        tr(
            "A driver counts if the graph links it, or if a joint test of all its lags finds it. "
            "The false discovery rate is then held at the significance level over all cells. "
            "Files with a dimension of ensemble members give one map from all the members."
        ),
        shared.METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        tooltip = tr("The gridded variable whose drivers are sought, named as in the files.")
        yield variable("TARGET", tr("Target variable"), tooltip)
        yield cube_input.variables_parameter()
        yield cube_input.depth_parameter()
        yield from cube_input.extent_parameters()
        tooltip = tr("A series table of indices that hold for all cells, such as the NAO.")
        yield features("DRIVERS", tr("Basin-wide drivers"), tooltip, SourceType.Vector)
        tooltip = tr("Empty means every field but the time and the group.")
        yield fields("DRIVER_FIELDS", tr("Driver fields"), tooltip, layer="DRIVERS")
        yield shared.time_parameter("DRIVERS")
        yield from shared.method_parameters()
        tooltip = tr("Whether a cell may in turn cause a basin-wide driver.")
        yield advanced(switch("FEEDBACK", tr("Cells can affect the drivers"), tooltip))
        tooltip = tr(
            "Blocks of this many cells a side are averaged first. 2 is four times as fast."
        )
        yield number("COARSEN", tr("Coarsening (cells)"), tooltip)
        yield scheduler_parameter()
        tooltip = tr("A band per driver: the partial correlation of its strongest link, or 0.")
        yield raster_output("OUTPUT", tr("Strength"), tooltip)
        tooltip = tr("The same bands: the lag of that link in time steps, or nodata.")
        yield raster_output("OUTPUT_LAG", tr("Lag"), tooltip)
        tooltip = tr("The driver with the strongest link, apart from the target's own past.")
        yield raster_output("OUTPUT_DOMINANT", tr("Dominant driver"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.causal_map)
        names = found.strength.driver.values
        title = tr("Dominant driver of {target}", target=names[-1])
        run.show_raster("OUTPUT_DOMINANT", title, Classes(found.classes))

        # The canvas shows the driver that has links in most cells.
        shown = int(found.lag[:-1].count(found.lag.dims[1:]).argmax("driver"))
        link = f"{names[shown]} → {names[-1]}"
        limit = strength_limit(found.strength.values[shown])
        style = Ramp(-limit, limit, BLUE_TO_RED, band=shown + 1)
        run.show_raster("OUTPUT", tr("Strength: {link}", link=link), style)
        longest = max(1, run.recipe.values["TAU_MAX"])
        style = Ramp(0, longest, VIRIDIS, tr("steps"), shown + 1)
        run.show_raster("OUTPUT_LAG", tr("Lag: {link}", link=link), style)

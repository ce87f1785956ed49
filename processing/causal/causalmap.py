"""`shelfsea:causalmap`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import CAUSAL, Algorithm, Definition
from ..cluster_input import scheduler_parameter
from ..parameters import raster_output, report_output
from . import cell_input, discovery_input

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.causal.cells import DriverMap
    from ..run import Run


class CausalMap(Algorithm):
    key = "causalmap"
    title = tr("Map of causal drivers")
    section = CAUSAL
    keywords = tr("causal, pcmci, driver, control, nao, teleconnection, netcdf, lag")
    needs = (*discovery_input.MODULES, *cube_input.CUBE_MODULES)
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
            "cannot be told is included, and the map of dominant drivers shows it paler. Every "
            "cell is tested by itself, so scattered cells have links by chance: trust patches."
        ),
        discovery_input.METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cell_input.parameters()
        yield scheduler_parameter()
        tooltip = tr("A band per driver: the partial correlation of its strongest link, or 0.")
        yield raster_output("OUTPUT", tr("Strength"), tooltip)
        tooltip = tr("The same bands: the lag of that link in time steps, or nodata.")
        yield raster_output("OUTPUT_LAG", tr("Lag"), tooltip)
        tooltip = tr("The driver with the strongest link, apart from the target's own past.")
        yield raster_output("OUTPUT_DOMINANT", tr("Dominant driver"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.causal.cells import driver_map

        reading, working, writing = run.progress.split(2, 17, 1)
        executor = run.cluster(run.text("SCHEDULER")) or run.executor
        source = cell_input.read_cells(run, reading)
        found = driver_map(
            source.variables, source.anomalies, source.time, source.settings, working, executor
        )
        writing.update(0)
        _write_maps(run, source, found)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.causalmap import map_report

            run.write_report(map_report(source.grid, source.cells, found, source.settings))


def _write_maps(run: "Run", source: cell_input.CellInput, found: "DriverMap") -> None:
    import numpy as np

    from ...algorithms.io.rasters import write_raster
    from ...reports.palettes import BLUE_TO_RED, VIRIDIS
    from ...ui.styles.rasters import Classes, Ramp

    grid, target = source.grid, found.variables[-1]
    frame = grid.view.frame

    def bands(values: "np.ndarray") -> "dict[str, np.ndarray]":
        images = (grid.to_map(grid.scatter(source.cells, row)) for row in values)
        return dict(zip(found.variables, images, strict=True))

    if run.outputs.wants("OUTPUT_DOMINANT"):
        codes, classes = found.dominant_classes()
        image = np.nan_to_num(grid.to_map(grid.scatter(source.cells, codes))).astype(np.uint16)
        title = tr("Dominant driver of {target}", target=target)
        path = run.outputs.raster("OUTPUT_DOMINANT", title, Classes(classes))
        write_raster(path, frame, {"dominant_driver": image}, classes=classes)

    # The canvas shows the driver that has links in most cells.
    shown = int((~np.isnan(found.lag[:-1])).sum(axis=1).argmax())
    link = f"{found.variables[shown]} → {target}"
    limit = found.strength_limit(shown)
    style = Ramp(-limit, limit, BLUE_TO_RED, band=shown + 1)
    path = run.outputs.raster("OUTPUT", tr("Strength: {link}", link=link), style)
    write_raster(path, frame, bands(found.strength))
    if run.outputs.wants("OUTPUT_LAG"):
        style = Ramp(0, max(1, source.settings.max_lag), VIRIDIS, tr("steps"), shown + 1)
        path = run.outputs.raster("OUTPUT_LAG", tr("Lag: {link}", link=link), style)
        write_raster(path, frame, bands(found.lag), "steps")

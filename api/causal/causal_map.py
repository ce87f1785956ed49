"""`api.causal_map`"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.legend import MapClass
from ..cube_keywords import CubeKeywords, DepthKeywords, VariablesKeywords
from ..function import takes
from ..job import Job
from ..keywords import ClusterKeywords, Limits, RasterOutput, TableLike
from ..result import Result
from .keywords import AssumptionKeywords

if TYPE_CHECKING:
    import xarray as xr

    from ...reports.layout import Report


class MapKeywords(
    ClusterKeywords, AssumptionKeywords, DepthKeywords, VariablesKeywords, CubeKeywords
):
    """target: The name of the gridded variable whose drivers are sought.
    drivers: A series table of indices that hold for all cells, such as the NAO.
    driver_fields: Its columns to use. By default, all but the time and the group.
    test: "linear" is partial correlation, and "rank" is that of ranks, for skewed values.
    feedback: Whether a cell may in turn cause a basin-wide driver.
    coarsen: Blocks of this many cells a side are averaged first.
    output: A GeoTIFF of `strength`, with a band per variable.
    output_lag: A GeoTIFF of `lag`, with the same bands.
    output_dominant: A GeoTIFF of `dominant`.
    """

    target: str
    drivers: "TableLike | None" = None
    driver_fields: Sequence[str] = ()
    test: Literal["linear", "rank"] = "linear"
    feedback: bool = False
    coarsen: Annotated[int, Limits(1, 1000)] = 1
    output: RasterOutput = True
    output_lag: RasterOutput = True
    output_dominant: RasterOutput = True


class CausalMapResult(Result):
    """strength: A DataArray by `driver`, on the input's cells: the partial correlation of the
        strongest link into the target, or 0 where the cell fails the test of false discoveries.
        The last driver is the target's own past.
    lag: A DataArray of the same shape: the lag of that link in time steps, or NaN.
    dominant: A DataArray with the code of the driver that has the strongest link; 0 on land.
    classes: The `code`, the `label` and the `colour` of each value in `dominant`.
    """

    strength: "xr.DataArray"
    lag: "xr.DataArray"
    dominant: "xr.DataArray"
    classes: Sequence[MapClass]


@takes(MapKeywords)
def causal_map(given: MapKeywords, job: Job) -> CausalMapResult:
    """Map which driver controls a variable in every sea cell, how strongly and how soon."""
    import numpy as np

    from ...algorithms.causal.cells import driver_map
    from ...algorithms.io.cubes import labelled
    from .cell_input import read_cells

    reading, working, writing = job.progress.split(2, 17, 1)
    executor = job.cluster(given.scheduler) or job.executor
    source = read_cells(given, job, reading)
    found = driver_map(source.analysis, source.read, len(source.cells), working, executor)
    writing.update(0)

    grid, cells, settings = source.grid, source.cells, source.analysis.settings
    removed = source.removed
    codes, classes = found.dominant_classes()
    strength, lag = grid.scatter(cells, found.strength), grid.scatter(cells, found.lag)
    dominant = np.nan_to_num(grid.scatter(cells, codes)).astype(np.uint16)
    job.write_cells("output", grid, found.variables, strength)
    job.write_cells("output_lag", grid, found.variables, lag, "steps")
    job.write_cells("output_dominant", grid, ["dominant_driver"], dominant, classes=classes)

    def report() -> "Report":
        from ...reports.causalmap import map_report

        return map_report(grid, cells, found, removed, settings)

    on_input = partial(labelled, source.target, block_size=given.coarsen)
    drivers = {"driver": list(found.variables)}
    return CausalMapResult(
        strength=on_input(strength, drivers, "strength", {"units": "1"}),
        lag=on_input(lag, drivers, "lag", {"units": "steps"}),
        dominant=on_input(dominant, None, "dominant_driver"),
        classes=classes,
        log=job.log(report),
    )

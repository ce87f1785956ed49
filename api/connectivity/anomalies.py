"""`api.anomalies`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..function import takes
from ..job import Job
from ..keywords import FileOutput
from ..result import Lazy, Result
from .keywords import AnomalyKeywords

if TYPE_CHECKING:
    import xarray as xr

    from ...algorithms.anomalies.removed import Removed
    from ...reports.layout import Report
    from .anomaly_input import AnomalyInput


class _Keywords(AnomalyKeywords):
    """output: A NetCDF file, to which the variables are written one at a time."""

    output: FileOutput = True


class AnomaliesResult(Result):
    """anomalies: A Dataset with each variable under its own name, on the input's cells.
    variables: Their names.
    examples: For each variable, the series of one cell before and after.
    is_raster: Whether the cells are the pixels of a map, so that a GIS can place the file.
    """

    anomalies: "Lazy[xr.Dataset | None]" = Lazy()
    variables: list[str]
    examples: "list[Removed]"
    is_raster: bool


@takes(_Keywords)
def anomalies(given: _Keywords, job: Job) -> AnomaliesResult:
    """Remove the seasons and the trend from gridded series."""
    import numpy as np

    from ...algorithms.anomalies import anomaly_units
    from ...algorithms.io.cubes.writer import CubeWriter
    from .anomaly_input import AnomalyInput

    opening, working = job.progress.split(1, 19)
    source = AnomalyInput(given, job, opening)
    names = []
    with CubeWriter(job.path("output", ".nc"), source.grid, "Anomalies") as writer:
        for cube, part in working.each(source.cubes):
            reading, removing, writing = part.split(1, 1, 1)
            if (raw := source.sea_matrix(cube, reading)) is None:
                continue
            matrix, method = source.anomalies(raw, removing), source.method_for(raw)
            unit = anomaly_units(method, raw.time, cube.units)
            attributes = {"long_name": cube.long_name, "units": unit, "anomaly": method}
            writer.write(replace(matrix, values=np.asarray(matrix.values)), attributes, writing)
            names.append(cube.name)
            del raw, matrix
    examples = source.removed()

    def report() -> "Report":
        from ...reports.anomalies import anomalies_report

        return anomalies_report(names, examples)

    return AnomaliesResult(
        anomalies=job.reader("output", lambda path, _: _read_back(source, names, path), ".nc"),
        variables=names,
        examples=examples,
        is_raster=source.grid.view.is_cell_for_cell,
        log=job.log(report),
    )


def _read_back(source: "AnomalyInput", names: list[str], path: Path) -> "xr.Dataset":
    """The file has its cells in the order of a map, and the result has them in the input's."""
    import xarray as xr

    variables = {}
    with xr.open_dataset(path, engine="h5netcdf") as written:
        for name in names:
            stored = written[name]
            time = stored[stored.dims[0]].to_numpy()
            values = stored.to_numpy().reshape(len(time), -1)
            variables[name] = source.labelled(name, values, {"time": time})
            variables[name].attrs |= {k: stored.attrs[k] for k in ("long_name", "units", "anomaly")}
    return xr.merge(variables.values(), join="outer", compat="override", combine_attrs="override")

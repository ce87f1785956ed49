"""`api.covariance`"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import ClusterKeywords, FileOutput, Limits, RasterOutput, TableOutput
from ..result import Result, plain_report
from .keywords import AnomalyKeywords, check_point

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ...algorithms.covariance.model import CellFit
    from ...algorithms.networks.correlation import Standardised
    from ...reports.layout import Report
    from .anomaly_input import AnomalyInput


class _Keywords(ClusterKeywords, AnomalyKeywords):
    """function: With z = distance / L, "gaussian" is exp(-z² / 2), "soar" is (1 + z) exp(-z), and
        "exponential" is exp(-z). "gaspari_cohn" reaches 0 at z = 2.
    max_radius: Farther cells are not used, in km. By default the fit goes as far as it needs.
    point: The longitude and latitude of the cell in `cell_fits`. By default, a typical cell.
    output: A GeoTIFF of `lengths`, with a band per variable.
    output_noise: A GeoTIFF of the share of the variance that is uncorrelated noise.
    output_deviation: A GeoTIFF of the standard deviation, in each variable's unit.
    output_major: A GeoTIFF of the length along the ellipse.
    output_minor: A GeoTIFF of the length across it.
    output_bearing: A GeoTIFF of the direction of the major length, in degrees from north.
    output_misfit: A GeoTIFF of the root mean square error of the fitted correlation.
    output_netcdf: A NetCDF file for `dataset`.
    output_table: A file for `table`.
    """

    function: Literal["gaussian", "soar", "exponential", "gaspari_cohn"] = "gaussian"
    max_radius: Annotated[float | None, Limits(0, 20000)] = None
    point: "tuple[float, float] | None" = None
    output: RasterOutput = True
    output_noise: RasterOutput = True
    output_deviation: RasterOutput = True
    output_major: RasterOutput = False
    output_minor: RasterOutput = False
    output_bearing: RasterOutput = False
    output_misfit: RasterOutput = False
    output_netcdf: FileOutput = True
    output_table: TableOutput = True


class CovarianceResult(Result):
    """lengths: A DataArray of L in km, by variable, on the input's cells. NaN where there is none.
    dataset: A CF Dataset on the input's cells. For a variable `sst` it has `sst_length`,
        `sst_noise`, `sst_deviation`, `sst_major`, `sst_minor`, `sst_bearing`, `sst_misfit` and
        `sst_status`. Its attributes give the formula.
    table: A DataFrame that sets the functions side by side, for each variable.
    cell_fits: For each variable, one cell's correlations and the functions fitted to them.
    time_scale: The variations that the lengths describe, such as "1 day to 10 days".
    """

    lengths: "xr.DataArray | None"
    dataset: "xr.Dataset | None"
    table: "pd.DataFrame | None"
    cell_fits: "list[CellFit]"
    time_scale: str


@takes(_Keywords)
def covariance(given: _Keywords, job: Job) -> CovarianceResult:
    """Fit a correlation function in every sea cell, for data assimilation."""
    import pandas as pd

    from ...algorithms.covariance.model import fit_covariance
    from . import covariance_output
    from .anomaly_input import AnomalyInput

    if given.point is not None:
        check_point(given.point)
        # The explorer asks for no output, and so for its one cell alone.
        if not job.wants(*(name for name in vars(given) if name.startswith("output"))):
            return _one_cell(given, job, given.point)
    opening, working, writing = job.progress.split(1, 18, 1)
    cluster = job.cluster(given.scheduler)
    source = AnomalyInput(given, job, opening)
    analysis = partial(
        fit_covariance, function=given.function, max_radius_km=given.max_radius, point=given.point
    )
    models = list(source.variables(working, cluster).analyse_values(analysis))
    table = pd.DataFrame([row for model in models for row in model.summaries])
    covariance_output.tell(models, given.function, job.progress)
    writing.update(0)
    lengths, dataset = covariance_output.write(job, source, models, given.function)
    job.save(output_table=table)

    def report() -> "Report":
        from ...reports.covariance import covariance_report

        page = covariance_report(source.grid, models, table, given.function)
        return source.with_removed(source.with_time_scale(page), keep_unit=True)

    return CovarianceResult(
        lengths=lengths,
        dataset=dataset,
        table=table,
        cell_fits=[model.example for model in models],
        time_scale=source.time_scale(),
        log=job.log(report),
    )


def _one_cell(given: _Keywords, job: Job, point: tuple[float, float]) -> CovarianceResult:
    from ...algorithms.covariance.model import fit_at
    from ...algorithms.networks.variables import unchanged
    from .anomaly_input import AnomalyInput

    def read() -> "tuple[AnomalyInput, Iterator[Standardised]]":
        opening, working = job.progress.split(1, 19)
        source = AnomalyInput(given, job, opening)
        return source, source.variables(working).analyse_values(unchanged)

    source, variables = job.remember(read)
    return CovarianceResult(
        lengths=None,
        dataset=None,
        table=None,
        cell_fits=[fit_at(series, *point, given.max_radius) for series in variables],
        time_scale=source.time_scale(),
        log=job.log(plain_report(tr("Covariance model"))),
    )

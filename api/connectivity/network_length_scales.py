"""`api.network_length_scales`"""

from collections.abc import Mapping
from functools import partial
from math import isnan
from typing import TYPE_CHECKING, Annotated

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import ClusterKeywords, Limits, RasterOutput, TableOutput
from ..result import Result, as_features
from .keywords import AnomalyKeywords, NetworkKeywords

if TYPE_CHECKING:
    import geopandas as gpd
    import numpy as np
    import pandas as pd
    import xarray as xr

    from ...algorithms.networks.circles import LengthScales
    from ...reports.layout import Report


class _Keywords(ClusterKeywords, NetworkKeywords, AnomalyKeywords):
    """threshold: The growing circles of `scaled` stop at this correlation.
    links: How many of each variable's strongest links the result holds.
    output: A GeoTIFF of `pattern`.
    output_lengths: A GeoTIFF of `lengths`.
    output_degree: A GeoTIFF of `degree`.
    output_scaled: A GeoTIFF of `scaled`, or True to compute it, which reads the input again.
    output_axes: A GeoTIFF of `axes`.
    output_ellipses: A file for `ellipses`.
    output_links: A file for `links`, or True to compute them.
    output_table: A file for `table`.
    output_pairs: A file for `pairs`.
    """

    threshold: Annotated[float, Limits(0.01, 0.99)] = 0.5
    links: Annotated[int, Limits(1, 1_000_000)] = 2000
    output: RasterOutput = True
    output_lengths: RasterOutput = False
    output_degree: RasterOutput = False
    output_scaled: RasterOutput = False
    output_axes: RasterOutput = False
    output_ellipses: TableOutput = True
    output_links: TableOutput = False
    output_table: TableOutput = True
    output_pairs: TableOutput = False


class NetworkLengthScalesResult(Result):
    """pattern: A DataArray of f(x) on the nodes. Its mean over the sea is 1.
    lengths: A DataArray by variable: the radius, in km, of a circle as large as the linked area.
    degree: A DataArray by variable: the number of links of each node.
    scaled: A DataArray by variable: f(x) times its median length by growing circles, in km.
        Or None.
    axes: A Dataset of the mean linked area: `major_km`, `minor_km` and `bearing` from north.
    ellipses: A GeoDataFrame of those areas, at nodes far enough apart to read. Or None.
    links: A GeoDataFrame of lines between the most strongly correlated nodes. Or None.
    table: A DataFrame with each variable's mean length, and its map's correlation with f(x).
    pairs: A DataFrame with the correlation between the length maps of each pair of variables.
    time_scale: The variations that the lengths describe, such as "1 day to 10 days".
    """

    pattern: "xr.DataArray"
    lengths: "xr.DataArray"
    degree: "xr.DataArray"
    scaled: "xr.DataArray | None"
    axes: "xr.Dataset"
    ellipses: "gpd.GeoDataFrame | None"
    links: "gpd.GeoDataFrame | None"
    table: "pd.DataFrame"
    pairs: "pd.DataFrame"
    time_scale: str


@takes(_Keywords)
def network_length_scales(given: _Keywords, job: Job) -> NetworkLengthScalesResult:
    """Map where correlation reaches farther or less far than usual, and in which direction."""
    import xarray as xr

    from ...algorithms.grids.frame import LON_LAT
    from ...algorithms.networks.analyses import footprints_of
    from ...algorithms.networks.circles import Circles, length_scales
    from ...algorithms.networks.pattern import Pattern
    from .anomaly_input import AnomalyInput
    from .network_input import NetworkInput

    is_scaled = job.wants("output_scaled")
    opening, working, scaling, writing = job.progress.split(1, 18, 18 * is_scaled, 1)
    cluster = job.cluster(given.scheduler)
    source = AnomalyInput(given, job, opening)
    network = NetworkInput(given, source.grid, job.progress)
    variables = source.variables(working, cluster, network)
    linking = network.linking(variables.first_ranks())
    footprints = list(variables.analyse(partial(footprints_of, linking, given.links)))
    pattern = Pattern.of(network.grid, footprints)
    scaled = {}
    if is_scaled:
        grow = partial(length_scales, circles=Circles([given.threshold]))
        for found in source.variables(scaling, cluster).analyse(grow):
            scaled[found.name] = _median_length(found, scaling) * pattern.factor
    writing.update(0)

    def by_variable(name: str, maps: "Mapping[str, np.ndarray]", unit: str) -> xr.DataArray:
        job.write_cells(f"output_{name}", pattern.grid, list(maps), list(maps.values()), unit)
        axis = {"variable": list(maps)}
        return source.labelled(name, list(maps.values()), axis, unit or "1", network.size)

    axes = pattern.axes()
    job.write_cells("output", pattern.grid, ["f"], [pattern.factor])
    job.write_cells("output_axes", pattern.grid, list(axes), list(axes.values()))
    ellipses = as_features(pattern.ellipses, LON_LAT) if job.wants("output_ellipses") else None
    links = as_features(pattern.strongest_links(), LON_LAT) if job.wants("output_links") else None
    table, pairs = pattern.by_variable(), pattern.by_pair()
    job.save(output_ellipses=ellipses, output_links=links, output_table=table, output_pairs=pairs)
    units = {"major_km": "km", "minor_km": "km", "bearing": "degree"}

    def report() -> "Report":
        from ...reports.networklengthscales import pattern_report

        return source.with_removed(source.with_time_scale(pattern_report(pattern)))

    return NetworkLengthScalesResult(
        pattern=source.labelled("f", pattern.factor, block_size=network.size),
        lengths=by_variable("lengths", {v.name: v.length_km for v in footprints}, "km"),
        degree=by_variable("degree", {v.name: v.degree for v in footprints}, ""),
        scaled=by_variable("scaled", scaled, "km") if scaled else None,
        axes=xr.Dataset(
            {k: source.labelled(k, axes[k], {}, unit, network.size) for k, unit in units.items()}
        ),
        ellipses=ellipses,
        links=links,
        table=table,
        pairs=pairs,
        time_scale=source.time_scale(),
        log=job.log(report),
    )


def _median_length(lengths: "LengthScales", progress: Progress) -> float:
    """The median counts the cells that never reach the threshold. It is NaN if most do not."""
    (summary,) = lengths.summaries()
    if not isnan(summary.median_km):
        return summary.median_km
    progress.warn(
        tr(
            "{name} has no scaled length-scales: most cells never fall to THRESHOLD. Raise it.",
            name=lengths.name,
        )
    )
    return float("nan")

"""`api.causal_discovery`"""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.errors import InputError
from ...algorithms.progress import SILENT, Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import ClusterKeywords, FileOutput, Limits, SeedKeywords, TableLike, TableOutput
from ..result import Result
from .keywords import AssumptionKeywords, GroupKeywords

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd
    import shapely

    from ...algorithms.causal.discovery import Settings
    from ...algorithms.causal.graph import CausalGraph
    from ...algorithms.causal.series import Series
    from ...reports.layout import Report
    from .region_input import NamedRegions

_LEAST_REPEATS = 20


class _Keywords(ClusterKeywords, SeedKeywords, AssumptionKeywords, GroupKeywords):
    """input: A table with a row per time step and a column per variable: a file or a DataFrame.
    fields: Two or more columns of numbers.
    test: "linear" is partial correlation, "rank" is that of ranks, for skewed values, and
        "neighbours" finds links of any shape, but slowly.
    run: A label, such as the nutrient. Groups are later compared within each run.
    bootstrap: The number of repeats on resampled blocks of the record, such as 100. They give each
        link a frequency and an interval. 0 means none.
    path_links: Chains of up to this many links are listed in `paths`.
    regions: Polygons after which the variables or the groups are named.
    region_field: The column with the names of the regions. By default, the one that matches most.
    output: A file for `links`.
    output_effects: A file for `effects`.
    output_paths: A file for `paths`.
    output_arrows: A file for `arrows`.
    output_regions: A file for `regions`.
    output_graphml: A GraphML file of the graphs, for software such as Gephi or networkx.
    """

    input: "TableLike" = field(kw_only=False)
    fields: Sequence[str] = field(kw_only=False)
    test: Literal["linear", "rank", "neighbours"] = "linear"
    run: str = ""
    bootstrap: Annotated[int, Limits(0, 5000)] = 0
    path_links: Annotated[int, Limits(2, 6)] = 4
    regions: "TableLike | None" = None
    region_field: str = ""
    output: TableOutput = True
    output_effects: TableOutput = True
    output_paths: TableOutput = True
    output_arrows: TableOutput = True
    output_regions: TableOutput = True
    output_graphml: FileOutput = False


class CausalDiscoveryResult(Result):
    """links: A DataFrame with a row for every group, pair of variables and lag. `significant` says
        whether there is a link. `causal_compare` takes this table.
    effects: A DataFrame with a row for each group and ordered pair: the `p_value` of a joint test
        of all the source's lags, and the `effect` in the target's units for one unit of the source.
    paths: A DataFrame of the chains of links, each with its total lag and the product of its
        strengths.
    arrows: A GeoDataFrame with a curve per link, if variables are named after regions; else None.
    regions: A GeoDataFrame with a polygon per group, if groups are named after regions; else None.
    outlines: The Shapely polygon of each region that matches a name, in the CRS of the input.
    """

    links: "pd.DataFrame"
    effects: "pd.DataFrame | None"
    paths: "pd.DataFrame | None"
    arrows: "gpd.GeoDataFrame | None"
    regions: "gpd.GeoDataFrame | None"
    outlines: "Mapping[str, shapely.Geometry]"


@takes(_Keywords)
def causal_discovery(given: _Keywords, job: Job) -> CausalDiscoveryResult:
    """Find which variables of a series table drive which, how strongly and at what lag."""
    import pandas as pd

    from ...algorithms.causal.effects import effects_table
    from ...algorithms.causal.paths import indirect_paths
    from ...algorithms.io.links import links_table
    from .series_input import prepared_group, read_groups, read_settings

    _check_bootstrap(given)
    keys = given.time_field, given.group_field, given.member_field
    raw = read_groups(job.table_from(given.input), given.fields, *keys, job.progress)
    settings = read_settings(given, given.test, raw[0].variables, given.seed)
    groups = [prepared_group(series, given.anomaly, settings, job.progress) for series in raw]
    regions = _regions(given, job, groups)
    graphs = _graphs(given, job, groups, settings)

    def all_effects(progress: Progress) -> pd.DataFrame:
        pairs = zip(groups, graphs, strict=True)
        return pd.concat([effects_table(*p, settings, progress) for p in pairs], ignore_index=True)

    all_paths = partial(indirect_paths, graphs, given.path_links)
    links = links_table(graphs)
    effects = all_effects(job.progress) if job.wants("output_effects", "output_report") else None
    paths = all_paths(job.progress) if job.wants("output_paths", "output_report") else None
    arrows = regions.arrows(graphs) if regions else None
    polygons = regions.links_by_region(graphs) if regions else None
    job.save(output=links, output_effects=effects, output_paths=paths)
    job.save(output_arrows=arrows, output_regions=polygons)
    if path := job.staged("output_graphml"):
        from ...algorithms.io.graphml import causal_network, write_graphml

        write_graphml(path, causal_network(graphs))

    def report() -> "Report":
        from ...algorithms.causal.series import removed_from
        from ...reports.causaldiscovery import discovery_report

        tables = (
            all_effects(SILENT) if effects is None else effects,
            all_paths(SILENT) if paths is None else paths,
        )
        removed = removed_from(raw[0], given.anomaly)
        return discovery_report(groups, graphs, links, *tables, removed, settings)

    return CausalDiscoveryResult(
        links=links,
        effects=effects,
        paths=paths,
        arrows=arrows,
        regions=polygons,
        outlines=regions.polygons if regions else {},
        log=job.log(report),
    )


def _check_bootstrap(given: _Keywords) -> None:
    if given.bootstrap and given.test == "neighbours":
        raise InputError(
            tr(
                "The bootstrap repeats steps, which the nearest-neighbour test would take for "
                "links. Set BOOTSTRAP to 0, or choose another TEST."
            )
        )
    if 0 < given.bootstrap < _LEAST_REPEATS:
        raise InputError(
            tr("An interval needs {least} repeats or more. Raise BOOTSTRAP.", least=_LEAST_REPEATS)
        )


def _regions(given: _Keywords, job: Job, groups: "list[Series]") -> "NamedRegions | None":
    if given.regions is None:
        return None
    from .region_input import NamedRegions

    names = list(dict.fromkeys(name for each in groups for name in (*each.variables, each.name)))
    layer = job.table_from(given.regions)
    return NamedRegions.matching(names, layer, given.region_field, job.progress)


def _graphs(
    given: _Keywords, job: Job, groups: "list[Series]", settings: "Settings"
) -> "list[CausalGraph]":
    from ...algorithms.causal.bootstrap import with_bootstrap
    from ...algorithms.causal.discovery import discover_all

    executor = job.cluster(given.scheduler) or job.executor
    finding, resampling, writing = job.progress.split(3, 3 * given.bootstrap, 1)
    graphs = discover_all(groups, settings, finding, executor)
    if given.bootstrap:
        graphs = [
            with_bootstrap(graph, series, settings, given.bootstrap, part, executor)
            for graph, (series, part) in zip(graphs, resampling.each(groups), strict=True)
        ]
    writing.update(0)
    return [replace(graph, run=given.run) for graph in graphs]

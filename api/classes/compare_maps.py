"""`api.compare_maps`"""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import field
from math import isnan
from typing import TYPE_CHECKING, Literal

from ...algorithms.legend import MapClass
from ...algorithms.progress import Progress
from ..function import takes
from ..job import Job
from ..keywords import RasterLike, RasterOutput, ReportKeywords, TableLike, TableOutput
from ..result import Lazy, Result

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ...algorithms.class_maps.comparison import MapComparison
    from ...algorithms.grids.blocks import Overview
    from ...reports.layout import Report

_SIDE_WITH_GRID = {"finer": None, "map": 1, "reference": 0}


class _Keywords(ReportKeywords):
    """input: The map: a raster with class codes in its first band, or polygons.
    reference: The map that is taken as true, such as a detailed survey or official areas.
    input_field: For polygons: the field of class codes or names. By default it is `class_name`,
        or else each polygon is a class.
    reference_field: Likewise.
    grid: Whose cells are counted. The other map is never interpolated.
    match: How classes are matched. "automatic" goes by their names if both maps have names, and
        knows EMODnet's Folk 7 codes. "emodnet" says that a map without names has those codes.
        "overlap" pairs the classes one to one, so that they overlap most.
    output: A file for `table`.
    output_agreement: A GeoTIFF for `agreement_map`.
    """

    input: "RasterLike | TableLike" = field(kw_only=False)
    reference: "RasterLike | TableLike" = field(kw_only=False)
    input_field: Sequence[str] = ()
    reference_field: Sequence[str] = ()
    grid: Literal["finer", "map", "reference"] = "finer"
    match: Literal["automatic", "codes", "names", "emodnet", "overlap"] = "automatic"
    output: TableOutput = True
    output_agreement: RasterOutput = True


class CompareMapsResult(Result):
    """table: Counts of cells, with a row for each class of the reference and a column for each
        class of the map.
    agreement_map: A DataArray with 1 where the maps agree and 0 where they differ.
    agreement_legend: The code, the label and the colour of those two.
    agreement: The share of the cells that agree.
    kappa: Cohen's kappa. None if both maps hold one and the same class throughout.
    kappa_standard_error: It treats cells as independent, so the true uncertainty is larger.
    balanced_error: The mean class error, over the classes that the reference has.
    adjusted_rand: The adjusted Rand index, which needs no matching of the classes.
    cells: The number compared.
    """

    table: "pd.DataFrame"
    agreement_map: "Lazy[xr.DataArray | None]" = Lazy()
    agreement_legend: tuple[MapClass, ...]
    agreement: float
    kappa: float | None
    kappa_standard_error: float | None
    balanced_error: float
    adjusted_rand: float | None
    cells: int


@takes(_Keywords)
def compare_maps(given: _Keywords, job: Job) -> CompareMapsResult:
    """Cross-tabulate two class maps, map where they agree, and give kappa and the Rand index."""
    from ...algorithms.class_maps import comparison
    from ...algorithms.class_maps.class_matching import Match
    from .map_input import open_sides

    counting, mapping = job.progress.split(1, 1)
    with ExitStack() as stack:
        maps = (given.reference, given.reference_field), (given.input, given.input_field)
        reference, mapped = open_sides(maps, _SIDE_WITH_GRID[given.grid], job, stack)
        match = Match[given.match.upper()]
        found = comparison.compare_maps(reference, mapped, match, counting)
        views = _map(found, job, mapping) if job.wants("output_agreement", "output_report") else []
    table, scores = found.table(), found.confusion
    job.save(output=table)

    def report() -> "Report":
        from ...reports.comparemaps import comparison_report

        return comparison_report(found, views)

    return CompareMapsResult(
        table=table,
        agreement_map=job.streamed_map("output_agreement"),
        agreement_legend=comparison.AGREEMENT_CLASSES,
        agreement=scores.agreement,
        kappa=_or_none(scores.kappa),
        kappa_standard_error=_or_none(scores.kappa_standard_error),
        balanced_error=scores.balanced_error,
        adjusted_rand=_or_none(scores.adjusted_rand),
        cells=int(scores.total),
        log=job.log(report),
    )


def _map(found: "MapComparison", job: Job, progress: Progress) -> "list[Overview]":
    """Write the agreement raster if it is wanted, and give what the report's maps need."""
    from ...algorithms.class_maps.comparison import AGREEMENT_CLASSES, NOT_COMPARED
    from ...algorithms.grids.blocks import Overview
    from ...algorithms.io.rasters import raster_writer

    frame = found.reference.frame
    views = [Overview(frame) for _ in range(3)]
    with (
        raster_writer(
            job.path("output_agreement"),
            frame,
            ["agreement"],
            "uint8",
            classes=AGREEMENT_CLASSES,
            nodata=NOT_COMPARED,
        )
        if job.wants("output_agreement")
        else nullcontext()
    ) as write:
        for block, images in found.images(progress):
            if write:
                write(images[2:], block[0].start, block[1].start)
            for view, image in zip(views, images, strict=True):
                view.add(block, image)
    return views


def _or_none(score: float) -> float | None:
    return None if isnan(score) else score

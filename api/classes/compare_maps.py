"""`api.compare_maps`"""

from contextlib import ExitStack, nullcontext
from dataclasses import field
from math import isnan
from typing import TYPE_CHECKING, Literal

from ...algorithms.legend import MapClass
from ...algorithms.progress import Progress
from ..function import takes
from ..job import Job
from ..keywords import RasterLike, RasterOutput, ReportKeywords, TableOutput
from ..result import Lazy, Result

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ...algorithms.grids.blocks import Overview
    from ...algorithms.sediment.class_matching import Side
    from ...algorithms.sediment.comparison import Comparison
    from ...reports.layout import Report

_SIDE_WITH_GRID = {"finer": None, "map": 1, "reference": 0}


class _Keywords(ReportKeywords):
    """input: The map: class codes, in its first band.
    reference: The map that is taken as true, such as a detailed survey.
    grid: Whose cells are counted. The other map is never interpolated.
    match: How classes are matched. "automatic" goes by their names if both maps have names, and
        knows EMODnet's Folk 7 codes. "emodnet" says that a map without names has those codes.
    output: A file for `table`.
    output_agreement: A GeoTIFF for `agreement_map`.
    """

    input: RasterLike = field(kw_only=False)
    reference: RasterLike = field(kw_only=False)
    grid: Literal["finer", "map", "reference"] = "finer"
    match: Literal["automatic", "codes", "names", "emodnet"] = "automatic"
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
    cells: The number compared.
    """

    table: "pd.DataFrame"
    agreement_map: "Lazy[xr.DataArray | None]" = Lazy()
    agreement_legend: tuple[MapClass, ...]
    agreement: float
    kappa: float | None
    kappa_standard_error: float | None
    balanced_error: float
    cells: int


@takes(_Keywords)
def compare_maps(given: _Keywords, job: Job) -> CompareMapsResult:
    """Cross-tabulate two class rasters, map where they agree, and give Cohen's kappa."""
    from ...algorithms.sediment import comparison
    from ...algorithms.sediment.class_matching import Match

    counting, mapping = job.progress.split(1, 1)
    with ExitStack() as stack:
        reference, mapped = _open_sides(given, job, stack)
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
        cells=int(scores.total),
        log=job.log(report),
    )


def _open_sides(given: _Keywords, job: Job, stack: ExitStack) -> "list[Side]":
    from ...algorithms.grids.overlap import shared_frame
    from ...algorithms.io.blocks import open_band, open_classes
    from ...algorithms.sediment.class_matching import Side

    rasters = job.rasters_from([given.reference, given.input])
    first, second = (stack.enter_context(open_band(r.source, r.name, r.crs)) for r in rasters)
    frame = shared_frame(first, second, _SIDE_WITH_GRID[given.grid], job.progress)
    bands = (open_classes(r.source, r.name, r.crs, frame, job.progress) for r in rasters)
    return [
        Side(stack.enter_context(band), raster.legend)
        for band, raster in zip(bands, rasters, strict=True)
    ]


def _map(found: "Comparison", job: Job, progress: Progress) -> "list[Overview]":
    """Write the agreement raster if it is wanted, and give what the report's maps need."""
    from ...algorithms.grids.blocks import Overview
    from ...algorithms.io.rasters import raster_writer
    from ...algorithms.sediment.comparison import AGREEMENT_CLASSES, NOT_COMPARED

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

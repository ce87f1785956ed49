"""`shelfsea:comparemaps`"""

from collections.abc import Iterator
from contextlib import ExitStack
from math import isnan
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import advanced, choice, raster, raster_output, report_output, table_output

if TYPE_CHECKING:
    from ...algorithms.grids.blocks import Overview
    from ...algorithms.progress import Progress
    from ...algorithms.sediment.comparison import Comparison, Side
    from ..run import Run

_GRIDS = {None: tr("The finer of the two"), 1: tr("The map's"), 0: tr("The reference's")}
_MATCHES = {
    "AUTOMATIC": tr("Automatic: by name if both maps have names"),
    "CODES": tr("By code"),
    "NAMES": tr("By name"),
}
_SCORES = {
    "kappa": tr("Kappa"),
    "kappa_standard_error": tr("Standard error of kappa"),
    "agreement": tr("Agreement, from 0 to 1"),
    "balanced_error": tr("Balanced error, from 0 to 1"),
}


class CompareMaps(Algorithm):
    key = "comparemaps"
    title = tr("Compare class maps")
    section = SEABED
    keywords = tr("kappa, agreement, accuracy, confusion, contingency, cross-tabulation, classes")
    needs = ("rasterio", "pyproj", "shapely")
    manual = (
        tr("Cross-tabulates two class rasters, maps where they agree, and gives Cohen's kappa."),
        tr(
            "The maps may differ in CRS, cell size and extent. They are compared on the finer "
            "grid, each cell taking the other map's class at its centre, wherever both have one. "
            "Classes are matched by the names in the two legends, or by code if there are none."
        ),
        tr(
            "Where one class covers most of the area, high agreement says little: read it beside "
            "kappa and the class errors, as Stephens and Diesing (2015) do in Tables 4 and 5."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        yield raster("INPUT", tr("Map"), tr("Class codes, in the first band: the table's columns."))
        tooltip = tr("The map that is taken as true, such as a detailed survey: the table's rows.")
        yield raster("REFERENCE", tr("Reference map"), tooltip)
        tooltip = tr("Whose cells are counted. The other map is never interpolated.")
        yield advanced(choice("GRID", tr("Grid"), tooltip, _GRIDS))
        tooltip = tr("Names are the labels of a layer that is drawn by its unique values.")
        yield advanced(choice("MATCH", tr("Match classes"), tooltip, _MATCHES))
        tooltip = tr("Cells by class, with the total and the error of each reference class.")
        yield table_output("OUTPUT", tr("Contingency table"), tooltip)
        tooltip = tr("1 where the maps agree, and 0 where they differ.")
        yield raster_output("OUTPUT_AGREEMENT", tr("Agreement"), tooltip)
        yield report_output()
        for name, label in _SCORES.items():
            yield QgsProcessingOutputNumber(name.upper(), label)
        yield QgsProcessingOutputNumber("CELLS", tr("Cells compared"))

    def execute(self, run: "Run") -> None:
        from ...algorithms.sediment.comparison import Match, compare_maps

        counting, mapping = run.progress.split(1, 1)
        with ExitStack() as stack:
            reference, mapped = _open_sides(run, stack)
            result = compare_maps(reference, mapped, Match[run.choice("MATCH", _MATCHES)], counting)
            run.outputs.table("OUTPUT", result.table(), tr("Contingency table"))
            views = (
                _map(run, result, mapping)
                if run.outputs.wants("OUTPUT_AGREEMENT", "OUTPUT_REPORT")
                else []
            )
        for name in _SCORES:
            score = getattr(result.confusion, name)
            run.outputs.values[name.upper()] = None if isnan(score) else score
        run.outputs.values["CELLS"] = result.confusion.total
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.comparemaps import comparison_report

            run.write_report(comparison_report(result, views))


def _open_sides(run: "Run", stack: ExitStack) -> "list[Side]":
    from ...algorithms.grids.overlap import shared_frame
    from ...algorithms.io.blocks import open_band, open_classes
    from ...algorithms.sediment.comparison import Side

    layers = [*run.rasters("REFERENCE"), *run.rasters("INPUT")]
    first, second = (stack.enter_context(open_band(x.source, x.name, x.crs)) for x in layers)
    frame = shared_frame(first, second, run.choice("GRID", _GRIDS), run.progress)
    return [
        Side(stack.enter_context(open_classes(x.source, x.name, x.crs, frame)), x.legend)
        for x in layers
    ]


def _map(run: "Run", result: "Comparison", progress: "Progress") -> "list[Overview]":
    """Write the agreement raster if it is wanted, and give what the report's maps need."""
    import numpy as np

    from ...algorithms.grids.blocks import Overview
    from ...algorithms.io.rasters import raster_writer
    from ...algorithms.sediment.comparison import AGREEMENT_CLASSES, NOT_COMPARED
    from ...ui.styles.rasters import Classes

    frame, write = result.reference.frame, None
    views = [Overview(frame) for _ in range(3)]
    with ExitStack() as stack:
        if run.outputs.wants("OUTPUT_AGREEMENT"):
            style = Classes(AGREEMENT_CLASSES)
            path = run.outputs.raster("OUTPUT_AGREEMENT", tr("Agreement of the maps"), style)
            write = stack.enter_context(
                raster_writer(
                    path, frame, ["agreement"], np.uint8, "", AGREEMENT_CLASSES, NOT_COMPARED
                )
            )
        for block, images in result.images(progress):
            if write:
                write(images[2:], block[0].start, block[1].start)
            for view, image in zip(views, images, strict=True):
                view.add(block, image)
    return views

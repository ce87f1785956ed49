"""`shelfsea:lengthscales`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.legend import MapClass
from ...algorithms.translation import tr
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..cluster_input import scheduler_parameter
from ..parameters import raster_output, report_output, table_output
from .anomaly_input import METHOD_SOURCE, MODULES, AnomalyInput, anomaly_parameters
from .circle_input import circle_parameters, grow_circles, read_circles

if TYPE_CHECKING:
    from ...algorithms.grids.grid import Grid
    from ...algorithms.networks import circles
    from ..run import Run

_NOT_SEA = 255


class LengthScales(Algorithm):
    key = "lengthscales"
    title = tr("Correlation length-scales")
    section = CONNECTIVITY
    keywords = tr("correlation, length, decorrelation, scale, assimilation, netcdf, spearman")
    needs = MODULES
    manual = (
        tr("Maps how far from each sea cell the anomalies of a variable stay correlated, in km."),
        tr(
            "A circle grows around every cell until the mean Spearman correlation with the sea "
            "cells inside it falls to a threshold. The ring measure uses only the newest ring, "
            "and so gives the distance at which correlation itself falls to the threshold; the "
            "disc length is about 1.5 times that."
        ),
        tr(
            "A cell that never reaches a threshold has no length: it is nodata, and marked in the "
            "layer of unreached cells. The table's median counts such cells as the longest, and "
            "its mean omits them. The table leaves out cells within three steps of the coast or "
            "the domain's edge, where enough others remain."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        yield from circle_parameters()
        yield scheduler_parameter()
        tooltip = tr("In km: a band per variable and threshold, thresholds varying fastest.")
        yield raster_output("OUTPUT", tr("Length-scales"), tooltip)
        tooltip = tr("The same bands: 1 where the threshold is never reached, and 0 where it is.")
        yield raster_output("OUTPUT_UNREACHED", tr("Unreached cells"), tooltip)
        tooltip = tr("The mean and the median length of each variable at each threshold.")
        yield table_output("OUTPUT_TABLE", tr("Table of length-scales"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        import pandas as pd

        opening, working, writing = run.progress.split(1, 18, 1)
        circles, cluster = read_circles(run), run.cluster()
        source = AnomalyInput(run, opening)
        results = grow_circles(source.variables(working, cluster), circles)
        for result in results:
            _log(run, result)
        writing.update(0)
        _write_maps(run, source.grid, results)
        table = pd.DataFrame([row for result in results for row in result.summaries()])
        run.outputs.table("OUTPUT_TABLE", table, tr("Length-scales by variable"))
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.lengthscales import length_report

            run.write_report(length_report(source.grid, results, table))


def _log(run: "Run", result: "circles.LengthScales") -> None:
    step, largest = result.radii_km[[1, -1]]
    run.progress.inform(
        tr("Circles grow by {step:.3g} km, up to {largest:.0f} km.", step=step, largest=largest)
    )
    if left_out := (~result.is_counted).sum():
        run.progress.inform(
            tr(
                "{name}: the table leaves out {count} cells by the coast or the domain's edge.",
                name=result.name,
                count=left_out,
            )
        )
    for row in result.summaries():
        if row.unreached_share:
            run.progress.warn(
                tr(
                    "{name}: {share:.1%} of the table's cells never fall to {threshold:g} within "
                    "{largest:.0f} km. They have no length, and the mean omits them.",
                    name=row.variable,
                    share=row.unreached_share,
                    threshold=row.threshold,
                    largest=largest,
                )
            )


def _write_maps(run: "Run", grid: "Grid", results: "list[circles.LengthScales]") -> None:
    import numpy as np

    from ...algorithms.io.rasters import write_raster
    from ...ui.styles.rasters import Classes, Ramp

    bands = {
        f"{result.name} r={threshold:g}": grid.to_map(grid.scatter(result.cells, lengths))
        for result in results
        for threshold, lengths in zip(result.thresholds, result.length_km, strict=True)
    }
    # The canvas shows the first band in which most cells have a length.
    shares = [np.isinf(image).sum() / (~np.isnan(image)).sum() for image in bands.values()]
    band = int(np.argmin(np.maximum(shares, 0.25)))
    shown = list(bands)[band]

    if run.outputs.wants("OUTPUT_UNREACHED"):
        flags = {
            name: np.where(np.isnan(image), _NOT_SEA, np.isinf(image)).astype(np.uint8)
            for name, image in bands.items()
        }
        classes = [MapClass(1, tr("Never reaches the threshold"), "#d55e00")]
        title = tr("Unreached cells: {band}", band=shown)
        path = run.outputs.raster("OUTPUT_UNREACHED", title, Classes(classes, band + 1))
        write_raster(path, grid.view.frame, flags, classes=classes, nodata=_NOT_SEA)

    for image in bands.values():
        image[np.isinf(image)] = np.nan
    style = Ramp.over(bands[shown], unit="km", band=band + 1)
    path = run.outputs.raster("OUTPUT", tr("Length-scale: {band}", band=shown), style)
    write_raster(path, grid.view.frame, bands, "km")

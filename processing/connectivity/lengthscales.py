"""`shelfsea:lengthscales`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...api.connectivity.length_scales import band_name, unreached_classes
from ...ui.styles.rasters import Classes, Ramp
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import raster_output, report_output, scheduler_parameter, table_output
from .shared import (
    METHOD_SOURCE,
    MODULES,
    anomaly_parameters,
    circle_parameters,
    time_scale_note,
)

if TYPE_CHECKING:
    from ..run import Run


class LengthScales(Algorithm):
    key = "lengthscales"
    function = staticmethod(api.length_scales)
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
        tr(
            "A length holds for one time scale, which its layer and its report give. Running "
            "scores see only what is faster than their window; slower variations reach farther."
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
        found = run.call(api.length_scales)
        run.note(tr("Time scale"), found.time_scale)
        # The canvas shows the first band in which most cells have a length.
        shares = found.table.unreached_share.clip(lower=0.25)
        shown = found.table.loc[shares.idxmin()]
        band, name = shown.name + 1, band_name(shown.variable, shown.threshold)
        classes = Classes(unreached_classes(), band)
        run.show_raster("OUTPUT_UNREACHED", tr("Unreached cells: {band}", band=name), classes)
        lengths = found.lengths.sel(variable=shown.variable, threshold=shown.threshold)
        ramp = Ramp.over(lengths.to_numpy(), unit="km", band=band).noted(
            time_scale_note(found.time_scale)
        )
        run.show_raster("OUTPUT", tr("Length-scale: {band}", band=name), ramp)
        run.outputs.table("OUTPUT_TABLE", found.table, tr("Length-scales by variable"))

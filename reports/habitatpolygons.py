"""The report on habitat polygons."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ..algorithms.habitats.polygons import HabitatMap
from ..algorithms.translation import tr
from .classes import add_legend, legend_height
from .layout import Figure, Report, Section, Table
from .maps import draw_classes, panels_height


def habitat_report(found: HabitatMap) -> Report:
    classes, polygons, view = found.table, found.polygons, found.overview
    largest = classes.iloc[classes["share"].argmax()]
    summary = tr(
        "{count} polygons cover {area} km². The commonest class is {name}, on {share:.0%}.",
        count=len(polygons),
        area=np.format_float_positional(classes["area_km2"].sum(), 4, fractional=False, trim="-"),
        name=largest["class_name"],
        share=largest["share"],
    )
    if merged := np.average(polygons["merged"], weights=polygons["area_km2"]):
        summary += " " + tr("Merging changed the class of {share:.1%} of the area.", share=merged)
    table = pd.DataFrame(
        {
            tr("Class"): classes["class_name"],
            tr("Polygons"): classes["polygons"],
            tr("Area (km²)"): classes["area_km2"],
            tr("Share (%)"): 100 * classes["share"],
            tr("Area in the raster (km²)"): classes["raster_km2"],
        }
    )
    if "confidence" in classes:
        table[tr("Mean confidence")] = classes["confidence"]
    numbered = [entry._replace(code=place) for place, entry in enumerate(found.legend, 1)]

    def draw(canvas: Canvas) -> None:
        draw_classes(canvas.subplots(), view.frame, view.image, numbered)
        add_legend(canvas, numbered)

    height = panels_height(view.frame) + legend_height(numbered)
    blocks: list[Figure | Table] = [
        Figure(tr("The classes, after any merging."), draw, height),
        Table(tr("The area of each class."), table),
    ]
    method = tr("Cells that share a side and a class form a polygon.")
    return Report(tr("Habitat polygons"), summary, [Section(tr("Classes"), blocks)], method)

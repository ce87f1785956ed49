"""`shelfsea:comparemaps`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterMapLayer,
)

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Classes
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    choice,
    explained,
    fields,
    raster_output,
    report_output,
    table_output,
)

if TYPE_CHECKING:
    from ..run import Run

_GRIDS = {
    "finer": tr("The finer of the two"),
    "map": tr("The map's"),
    "reference": tr("The reference's"),
}
_MATCHES = {
    "automatic": tr("Automatic: by name if both maps have names"),
    "codes": tr("By code"),
    "names": tr("By name"),
    "emodnet": tr("By EMODnet's Folk 7 codes, in a map without names"),
    "overlap": tr("By best overlap, for regions whose numbers mean nothing"),
}
_SCORES = {
    "kappa": tr("Kappa"),
    "kappa_standard_error": tr("Standard error of kappa"),
    "agreement": tr("Agreement, from 0 to 1"),
    "balanced_error": tr("Balanced error, from 0 to 1"),
    "adjusted_rand": tr("Adjusted Rand index"),
    "cells": tr("Cells compared"),
}


class CompareMaps(Algorithm):
    key = "comparemaps"
    function = staticmethod(api.compare_maps)
    title = tr("Compare class maps")
    section = SEABED
    keywords = tr("kappa, agreement, accuracy, confusion, contingency, rand, regions, classes")
    needs = ("rasterio", "pyproj", "shapely")
    manual = (
        tr("Cross-tabulates two class maps, maps where they agree, and gives Cohen's kappa."),
        tr(
            "The maps may differ in CRS, cell size and extent. They are compared on the finer "
            "grid, each cell taking the other map's class at its centre, wherever both have one. "
            "Classes are matched by the names in the two legends, or by code if there are none. "
            "EMODnet's Folk 7 codes are set against our Folk classes."
        ),
        tr(
            "To compare two sets of regions, match their classes by best overlap, and read the "
            "adjusted Rand index. Either map may be polygons, such as official sea areas."
        ),
        tr(
            "Where one class covers most of the area, high agreement says little: read it beside "
            "kappa and the class errors, as Stephens and Diesing (2015) do in Tables 4 and 5."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("A raster of class codes, or polygons: the table's columns.")
        yield _class_map("INPUT", tr("Map"), tooltip)
        tooltip = tr("The map that is taken as true, such as a detailed survey: the table's rows.")
        yield _class_map("REFERENCE", tr("Reference map"), tooltip)
        yield _class_field("INPUT", tr("Class field, if the map is polygons"))
        yield _class_field("REFERENCE", tr("Class field, if the reference is polygons"))
        tooltip = tr("Whose cells are counted. The other map is never interpolated.")
        yield advanced(choice("GRID", tr("Grid"), tooltip, _GRIDS))
        tooltip = tr("Names are the labels of a layer that is drawn by its unique values.")
        yield choice("MATCH", tr("Match classes"), tooltip, _MATCHES)
        tooltip = tr("Cells by class, with the total and the error of each reference class.")
        yield table_output("OUTPUT", tr("Contingency table"), tooltip)
        tooltip = tr("1 where the maps agree, and 0 where they differ.")
        yield raster_output("OUTPUT_AGREEMENT", tr("Agreement"), tooltip)
        yield report_output()
        for name, label in _SCORES.items():
            yield QgsProcessingOutputNumber(name.upper(), label)

    def execute(self, run: "Run") -> None:
        found = run.call(api.compare_maps)
        run.outputs.table("OUTPUT", found.table, tr("Contingency table"))
        style = Classes(found.agreement_legend)
        run.show_raster("OUTPUT_AGREEMENT", tr("Agreement of the maps"), style)
        run.outputs.values.update({name.upper(): getattr(found, name) for name in _SCORES})


def _class_map(name: str, label: str, tooltip: str) -> Definition:
    kinds = [SourceType.Raster, SourceType.VectorPolygon]
    return explained(QgsProcessingParameterMapLayer(name, label, types=kinds), tooltip)


def _class_field(layer: str, label: str) -> Definition:
    tooltip = tr("Codes or names. If not set, it is class_name, or else each polygon is a class.")
    # QGIS's own widget for a field crashes if its parent holds a raster.
    return fields(f"{layer}_FIELD", label, tooltip, layer=layer)

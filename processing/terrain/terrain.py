"""`shelfsea:terrain`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...api.relief.terrain import SIGNED_MEASURES
from ...reports.palettes import BLUE_TO_RED, MAGMA_REVERSED
from ...ui.styles.rasters import Ramp
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import advanced, choice, raster, raster_output, switch, text
from .shared import MODULES, relief_parameters

if TYPE_CHECKING:
    from ..run import Run

_MEASURES = {
    "slope": tr("Slope"),
    "eastness": tr("Eastness"),
    "northness": tr("Northness"),
    "roughness": tr("Roughness"),
    "rugosity": tr("Rugosity"),
    "plan_curvature": tr("Plan curvature"),
    "profile_curvature": tr("Profile curvature"),
    "max_curvature": tr("Maximum curvature"),
    "bpi": tr("Bathymetric position index (BPI)"),
    "vrm": tr("Vector ruggedness (VRM)"),
}
_UNITS = {
    "cells": tr("Cells"),
    "km": tr("Kilometres on the ground"),
    "m": tr("Metres on the ground"),
}
_SHAPES = {"round": tr("Disc or annulus"), "square": tr("Square")}


class TerrainMeasures(Algorithm):
    key = "terrain"
    function = staticmethod(api.terrain)
    title = tr("Terrain measures")
    section = SEABED
    keywords = tr("bathymetry, slope, aspect, roughness, rugosity, curvature, bpi, tpi, vrm, btm")
    needs = MODULES
    manual = (
        tr("Derives slope, aspect, roughness, rugosity, curvature, BPI and VRM from bathymetry."),
        tr(
            "The result is one raster with a named band for each measure and scale, ready to use "
            "as predictors of sediment. The bathymetric position index (BPI) is a cell's height "
            "above the mean of a disc or annulus: positive on banks and negative in hollows. The "
            "vector ruggedness measure (VRM) is 0 on any plane, flat or tilted."
        ),
        tr(
            "Missing cells are skipped and windows are cut at the edge, so the results cover the "
            "same cells as the bathymetry. Longitude and latitude grids need no reprojection: the "
            "true size of the cells at each latitude is used. The raster may be larger than memory."
        ),
        tr("These are the terrain predictors of Stephens and Diesing (2015)."),
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("A grid of the seabed, projected or in longitude and latitude.")
        yield raster("INPUT", tr("Bathymetry"), tooltip)
        yield from relief_parameters()
        tooltip = tr("Cells at or above sea level become nodata, and enter no window.")
        yield switch("MASK_LAND", tr("Leave out land"), tooltip)
        tooltip = tr("Each gives a band at each of its scales.")
        yield choice("MEASURES", tr("Measures"), tooltip, _MEASURES)
        tooltip = tr("Separated by commas. 50 is a disc with its centre; 10-30 is an annulus.")
        yield text("BPI_RADII", tr("BPI radii"), tooltip)
        tooltip = tr("Window widths, separated by commas; odd if in cells. 5x7 is rows by columns.")
        yield text("VRM_SIZES", tr("VRM window sizes"), tooltip)
        tooltip = tr("Ground units keep discs round where cells are not square, as in lon/lat.")
        yield choice("SCALE_UNIT", tr("Unit of radii and sizes"), tooltip, _UNITS)
        tooltip = tr(
            "For slope, aspect, roughness, rugosity and curvature; 3 x 3 cells if empty. In any "
            "other window, slope and aspect come from a quadratic fit."
        )
        yield advanced(text("WINDOW_SIZES", tr("Window sizes of the other measures"), tooltip))
        tooltip = tr("A square from 1 cell outwards, such as 1-2, gives the usual square TPI.")
        yield advanced(choice("BPI_SHAPE", tr("BPI neighbourhood"), tooltip, _SHAPES))
        tooltip = tr("Gives each BPI band a mean of 0 and a standard deviation of 1.")
        yield advanced(switch("STANDARDISE", tr("Standardise BPI"), tooltip))
        tooltip = tr("Named bands: slope in degrees, eastness, ..., bpi_50 in metres, vrm_3.")
        yield raster_output("OUTPUT", tr("Terrain"), tooltip)

    def execute(self, run: "Run") -> None:
        found = run.call(api.terrain)
        name, unit = next(iter(found.units.items()))
        palette = BLUE_TO_RED if name.startswith(SIGNED_MEASURES) else MAGMA_REVERSED
        style = Ramp.over(found.overview, palette, unit)
        run.show_raster("OUTPUT", tr("Terrain: {band}", band=name), style)

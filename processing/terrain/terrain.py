"""`shelfsea:terrain`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterEnum

from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import advanced, choice, explained, raster, raster_output, switch, text
from .relief_input import MODULES, open_bathymetry, read_relief, relief_parameters

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.terrain.measures import Measures
    from ...ui.styles.rasters import Ramp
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
_UNITS = {"": tr("Cells"), "km": tr("Kilometres on the ground"), "m": tr("Metres on the ground")}
_SHAPES = {False: tr("Disc or annulus"), True: tr("Square")}
_SIGNED = ("eastness", "northness", "plan_curvature", "profile_curvature", "max_curvature", "bpi")


class TerrainMeasures(Algorithm):
    key = "terrain"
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
        yield from relief_parameters("UP_UNLESS_DEPTH")
        tooltip = tr("Cells at or above sea level become nodata, and enter no window.")
        yield switch("MASK_LAND", tr("Leave out land"), tooltip, False)
        labels, every = list(_MEASURES.values()), list(range(len(_MEASURES)))
        measures = QgsProcessingParameterEnum("MEASURES", tr("Measures"), labels, True, every)
        yield explained(measures, tr("Each gives a band at each of its scales."))
        tooltip = tr("Separated by commas. 50 is a disc with its centre; 10-30 is an annulus.")
        yield text("BPI_RADII", tr("BPI radii"), tooltip, "3,10,50")
        tooltip = tr("Window widths, separated by commas; odd if in cells. 5x7 is rows by columns.")
        yield text("VRM_SIZES", tr("VRM window sizes"), tooltip, "3,15")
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
        yield advanced(switch("STANDARDISE", tr("Standardise BPI"), tooltip, False))
        tooltip = tr("Named bands: slope in degrees, eastness, ..., bpi_50 in metres, vrm_3.")
        yield raster_output("OUTPUT", tr("Terrain"), tooltip)

    def execute(self, run: "Run") -> None:
        from ...algorithms.grids.blocks import Overview
        from ...algorithms.io.rasters import raster_writer
        from ...algorithms.terrain.measures import Terrain

        measures = _read_measures(run)
        surveying, working = run.progress.split(1, 19)
        with open_bathymetry(run) as bathymetry:
            relief = read_relief(run, bathymetry, surveying)
            elevation = relief.elevation
            if run.switch("MASK_LAND"):
                elevation = relief.sea_only(run.number("SEA_LEVEL"))
            terrain = Terrain(elevation, measures, run.progress)
            names, units = list(terrain.units), list(terrain.units.values())
            shown = Overview(elevation.frame)
            path = run.outputs.path("OUTPUT")
            with raster_writer(path, elevation.frame, names, unit=units) as write:
                for first, block, values in terrain.blocks(working, run.executor):
                    write(values, block[0].start, block[1].start, first + 1)
                    if first == 0:
                        shown.add(block, values[0])
        style = _style(names[0], units[0], shown.image)
        run.outputs.raster("OUTPUT", tr("Terrain: {band}", band=names[0]), style)


def _read_measures(run: "Run") -> "Measures":
    from ...algorithms.terrain.measures import Measures
    from ...algorithms.terrain.scales import Unit, parse_rings, parse_windows

    picked = run.algorithm.parameterAsEnums(run.parameters, "MEASURES", run.context)
    chosen = [name for index, name in enumerate(_MEASURES) if index in picked]
    unit, is_square = Unit(run.choice("SCALE_UNIT", _UNITS)), run.choice("BPI_SHAPE", _SHAPES)
    radii = run.text("BPI_RADII") if "bpi" in chosen else ""
    sizes = run.text("VRM_SIZES") if "vrm" in chosen else ""
    return Measures(
        [name for name in chosen if name not in ("bpi", "vrm")],
        parse_windows(run.text("WINDOW_SIZES"), unit, "WINDOW_SIZES"),
        parse_rings(radii, unit, is_square, "BPI_RADII"),
        parse_windows(sizes, unit, "VRM_SIZES"),
        run.switch("STANDARDISE"),
    )


def _style(name: str, unit: str, image: "np.ndarray") -> "Ramp":
    from ...reports.palettes import MAGMA_REVERSED
    from ...ui.styles.rasters import Ramp

    if name.startswith(_SIGNED):
        return Ramp.about_zero(image, unit)
    return Ramp.over(image, MAGMA_REVERSED, unit)

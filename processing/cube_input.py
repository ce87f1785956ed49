"""The cube input, which is the same in every algorithm that takes one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterDefinition

from ..algorithms.errors import InputError
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from .parameters import (
    SourceType,
    advanced,
    choice,
    features,
    layers,
    number,
    offering,
    text,
    variable,
)

if TYPE_CHECKING:
    import numpy as np

    from ..algorithms.grids.grid import Grid
    from ..algorithms.io.cubes import Cube
    from ..algorithms.seamatrix import SeaMatrix
    from .run import Run

CUBE_MODULES = ("xarray", "cftime", "h5netcdf", "h5py", "rasterio", "pyproj", "shapely")
_MAP_BYTES_PER_CELL = 32

ANOMALIES: dict[Any, str] = {
    "automatic": tr("Automatic"),
    "none": tr("None (raw values)"),
    "running": tr("Running scores"),
    "climatology": tr("Remove monthly climatology and trend"),
    "trend": tr("Remove trend"),
    "smooth": tr("Remove curved trend and drifting seasons"),
}


def file_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    tooltip = tr(
        "NetCDF files or multi-band rasters, in any order; or a folder, or a wildcard such as "
        "sst_*.nc. Give this or layers."
    )
    yield layers("INPUT", tr("Gridded series (files)"), tooltip, SourceType.File, optional=True)
    tooltip = tr("Raster layers of the project whose bands are time steps. Give this or files.")
    yield layers("LAYERS", tr("Gridded series (layers)"), tooltip, SourceType.Raster, optional=True)


def variables_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr("Names as in the files, separated by commas. Empty means every gridded series.")
    return offering("variables", text("VARIABLES", tr("Variables"), tooltip))


def variable_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr("The name as in the files. It can be left empty if they hold only one series.")
    return variable("VARIABLE", tr("Variable"), tooltip)


def depth_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr("The nearest level is used. Empty means the shallowest.")
    return offering("depth", number("DEPTH", tr("Depth (m)"), tooltip, None, 0.0, 12000))


def extent_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    """The period and the mask."""
    tooltip = tr("A year, month or day, such as 2001, 2001-06 or 2001-06-30. It is included.")
    yield advanced(offering("date", text("START", tr("Start of the period"), tooltip)))
    yield advanced(offering("date", text("END", tr("End of the period"), tooltip)))
    tooltip = tr("Only the cells whose centres lie in these polygons are analysed.")
    yield features("MASK", tr("Mask"), tooltip, SourceType.VectorPolygon, optional=True)


def anomaly_parameter(tooltip: str) -> QgsProcessingParameterDefinition:
    return choice("ANOMALY", tr("Anomalies"), tooltip, ANOMALIES)


def read_cubes(run: "Run", variables: list[str], progress: Progress) -> "list[Cube]":
    """The cubes in INPUT and LAYERS, cut to the period: those named, or all."""
    return [in_period(run, cube) for cube in read_whole_cubes(run, variables, progress)]


def in_period(run: "Run", cube: "Cube") -> "Cube":
    return cube.between(run.text("START"), run.text("END"))


def read_whole_cubes(run: "Run", variables: list[str], progress: Progress) -> "list[Cube]":
    from ..algorithms.io.cubes import CubeSource, find_sources, open_cubes

    of_layers = [CubeSource.of_layer(layer.source, layer.crs) for layer in run.rasters("LAYERS")]
    given: list[str | CubeSource] = [*run.files("INPUT"), *of_layers]
    if not given:
        raise InputError(
            tr("There is nothing to analyse. Give files in INPUT, or layers in LAYERS.")
        )
    sources = find_sources(given)
    run.outputs.protect(source.path for source in sources)
    cubes = open_cubes(sources, variables, progress)
    run.recipe.files["INPUT"] = sorted({source.path for source in sources if not source.crs})
    run.recipe.files["LAYERS"] = [source.path for source in sources if source.crs]
    run.recipe.values["LAYER_CRS"] = [source.crs for source in sources if source.crs]
    run.recipe.values["VARIABLES"] = [cube.name for cube in cubes]
    return cubes


def read_cube(run: "Run", progress: Progress) -> "Cube":
    """The one cube that VARIABLE names, or the only one there is."""
    cubes = read_cubes(run, run.words("VARIABLE"), progress)
    if len(cubes) > 1:
        names = ", ".join(cube.name for cube in cubes)
        raise InputError(
            tr("Set {parameter} to one of: {names}.", parameter="VARIABLE", names=names)
        )
    return cubes[0]


def masked_cells(run: "Run", grid: "Grid") -> "np.ndarray | None":
    """The cells inside MASK; None if there is no mask."""
    from ..algorithms.grids.masks import cells_inside

    area = run.area("MASK")
    if area is None:
        return None
    cells = cells_inside(grid, area)
    if cells.size == 0:
        raise InputError(
            tr(
                "The mask {name} covers no cell of the grid. Check its position and its CRS.",
                name=run.tables("MASK")[0].name,
            )
        )
    return cells


def tell_level(cube: "Cube", depth_m: float | None, progress: Progress) -> None:
    """Log which of several levels is read. A depth that has none is refused."""
    level = cube.levels.nearest(depth_m, cube.name)
    if cube.levels.count > 1 and cube.levels.depth_m is not None:
        progress.inform(tr("The level at {depth:.1f} m is used.", depth=cube.levels.depth_m[level]))


@dataclass(frozen=True, eq=False)
class CubeInput:
    """Cubes on one grid, with the cells and the depth at which to read them."""

    cubes: "list[Cube]"
    grid: "Grid"
    cells: "np.ndarray | None"
    depth_m: float | None

    @classmethod
    def of(cls, run: "Run", cubes: "list[Cube]", kept_share: float = 0.0) -> "CubeInput":
        """`kept_share` is how much of each variable's values the run holds until its end."""
        from ..algorithms.io.cubes import require_one_grid

        grid, depth_m = require_one_grid(cubes), run.optional_number("DEPTH")
        for cube in cubes:
            tell_level(cube, depth_m, run.progress)
        found = cls(cubes, grid, masked_cells(run, grid), depth_m)
        found._require_room(kept_share)
        return found

    def _require_room(self, kept_share: float) -> None:
        from ..algorithms.memory import require_memory

        if len(self.cubes) == 1:  # It is checked as it is read.
            return
        cells = len(self.grid if self.cells is None else self.cells)
        sizes = [4 * len(cube.time) * cells for cube in self.cubes]
        maps = _MAP_BYTES_PER_CELL * len(self.grid) * len(sizes)
        remedy = tr("Name fewer in VARIABLES, or narrow the run with START, END and MASK.")
        require_memory(
            2 * max(sizes) + kept_share * sum(sizes) + maps,
            tr("Working on {count} variables of {cells} cells", count=len(sizes), cells=cells),
            f"{remedy} {tr('A higher COARSEN helps too.')}" if kept_share else remedy,
        )

    def sea_matrix(self, cube: "Cube", progress: Progress) -> "SeaMatrix":
        return cube.sea_matrix(self.cells, self.depth_m, progress)

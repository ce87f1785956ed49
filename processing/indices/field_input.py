"""What the index algorithms read: variables, regions and depths."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterDefinition

from ...algorithms.errors import InputError, listing
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import Definition
from ..parameters import SourceType, advanced, choice, features, fields, number

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.grids.grid import Grid
    from ...algorithms.indices.means import Slab
    from ...algorithms.indices.regions import Regions
    from ...algorithms.indices.variables import Role
    from ...algorithms.io.cubes import Cube
    from ..run import Run

MODULES = cube_input.CUBE_MODULES
METHOD_SOURCE = tr("The method follows Bénard et al. (2025), doi:10.5194/esd-16-1085-2025.")

ZEROS: dict[Any, str] = {
    "automatic": tr("Automatic"),
    "land": tr("Land"),
    "values": tr("Real values"),
}
_NAME_FIELDS = ("region", "name", "label")


def region_parameters(
    when_empty: str | None = None, required: bool = False
) -> Iterator[Definition]:
    tooltip = tr("A series is made for each polygon, from the cells whose centres lie in it.")
    if not required:
        tooltip += " " + (when_empty or tr("Empty means the whole grid."))
    yield features("REGIONS", tr("Regions"), tooltip, SourceType.VectorPolygon, not required)
    tooltip = tr(
        "Polygons of the same name form one region. Empty means a field called region, name or "
        "label, or else numbers from 1."
    )
    yield fields("REGION_FIELD", tr("Names of the regions"), tooltip, True, "REGIONS")


def depth_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    yield cube_input.depth_parameter()
    tooltip = tr("With a bottom, each cell is averaged over this range, by thickness. Empty is 0.")
    yield number("DEPTH_MIN", tr("Top of the depth range (m)"), tooltip, None, 0.0, 12000)
    tooltip = tr("Such as 100 for the nutrients of the top 100 m. Empty means a single level.")
    yield number("DEPTH_MAX", tr("Bottom of the depth range (m)"), tooltip, None, 0.0, 12000)
    yield zeros_parameter()


def zeros_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr(
        "Some models write land as 0. Automatic takes such cells as land if the file marks no "
        "cell as missing."
    )
    return advanced(choice("ZEROS", tr("Cells that are always 0"), tooltip, ZEROS))


class Variables:
    """The cubes of a run, by the parameters that name them. An empty one is recognised."""

    def __init__(
        self, run: "Run", roles: "Mapping[str, Role]", progress: Progress, enough: bool = False
    ) -> None:
        """`enough` says that those which are named suffice, so that no others need be opened."""
        self._run, self._roles = run, roles
        named = [run.text(parameter) for parameter in roles if run.text(parameter)]
        only_named = enough or len(named) == len(roles)
        self.cubes = cube_input.read_whole_cubes(run, named if only_named else [], progress)

    def find(self, parameter: str) -> "Cube | None":
        from ...algorithms.indices.variables import recognise

        name = self._run.text(parameter)
        if not name:
            return recognise(self.cubes, self._roles[parameter])
        alike = [cube for cube in self.cubes if cube.name.lower() == name.lower()]
        if not alike:
            raise self._refusal(parameter, tr("There is no variable {name}.", name=name))
        return next((cube for cube in alike if cube.name == name), alike[0])

    def require(self, parameter: str, otherwise: "list[Cube] | None" = None) -> "Cube":
        """If none is recognised, the only one among `otherwise`, which by default is all.

        Unlike `cubes`, it is cut to the period.
        """
        rest = self.cubes if otherwise is None else otherwise
        cube = self.find(parameter) or (rest[0] if len(rest) == 1 else None)
        if cube is None:
            label = self._run.algorithm.parameterDefinition(parameter).description()
            raise self._refusal(parameter, tr("{label}: none is recognised.", label=label))
        cube = cube_input.in_period(self._run, cube)
        first, last = cube.time.span()
        self._run.progress.inform(
            tr(
                "{parameter} is {name}, from {first} to {last}. Steps: {steps}.",
                parameter=parameter,
                name=f"{cube.name} ({cube.units})" if cube.units else cube.name,
                steps=len(cube.time),
                first=first,
                last=last,
            )
        )
        return cube

    def _refusal(self, parameter: str, reason: str) -> InputError:
        return InputError(
            tr(
                "{reason} Add its files, or set {parameter} to one of: {names}.",
                reason=reason,
                parameter=parameter,
                names=listing((cube.name for cube in self.cubes), most=60),
            )
        )


def read_slab(run: "Run", cube: "Cube") -> "Slab":
    from ...algorithms.indices.levels import Layer
    from ...algorithms.indices.means import Slab

    depth, top, bottom = (run.optional_number(n) for n in ("DEPTH", "DEPTH_MIN", "DEPTH_MAX"))
    is_range = bool(top) or bottom is not None
    if is_range and depth:
        raise InputError(tr("Give DEPTH for one level, or DEPTH_MIN and DEPTH_MAX, but not both."))
    if is_range and (bottom is None or bottom <= (top or 0)):
        raise InputError(tr("DEPTH_MAX must be given, and be greater than DEPTH_MIN."))
    if cube.levels.count == 1 and cube.levels.depth_m is None:
        layer = Layer.at(cube)
        if is_range or depth:
            run.progress.warn(tr("{name} has no levels, so it is used as it is.", name=cube.name))
    elif bottom is not None:
        layer = Layer.between(cube, top or 0, bottom)
        if layer.bottom_m.max() < bottom:
            run.progress.warn(
                tr("{name} ends at {depth:.0f} m.", name=cube.name, depth=layer.bottom_m.max())
            )
    else:
        layer = Layer.at(cube, depth)
        if cube.levels.count > 1 and cube.levels.depth_m is not None:
            level_m = cube.levels.depth_m[layer.levels.start]
            run.progress.inform(tr("The level at {depth:.1f} m is used.", depth=level_m))
    return Slab(cube, layer, run.choice("ZEROS", ZEROS))


def read_regions(run: "Run", grid: "Grid") -> "Regions":
    """The cells of REGIONS in MASK. A single region has no name, unless a field is chosen."""
    import numpy as np

    from ...algorithms.indices.regions import Regions

    mask = cube_input.masked_cells(run, grid)
    if not run.tables("REGIONS"):
        return Regions.of(grid, None if mask is None else {"": mask})
    members = _cells_by_name(run, grid)
    if mask is not None:
        members = {name: np.intersect1d(cells, mask) for name, cells in members.items()}
    empty = [name for name, cells in members.items() if cells.size == 0]
    if len(empty) == len(members):
        raise InputError(
            tr(
                "No polygon of {name} covers the centre of a cell. Check their position, their "
                "size, their CRS and MASK.",
                name=run.tables("REGIONS")[0].name,
            )
        )
    if empty:
        run.progress.warn(
            tr("These regions cover no cell's centre: {names}.", names=listing(empty))
        )
    return Regions.of(grid, {name: cells for name, cells in members.items() if cells.size})


def _cells_by_name(run: "Run", grid: "Grid") -> "dict[str, np.ndarray]":
    import numpy as np
    import shapely

    from ...algorithms.grids.masks import cells_inside
    from ...algorithms.io.tables import labels
    from ..features import GEOMETRY

    layer, chosen = run.tables("REGIONS")[0], run.fields("REGION_FIELD")
    usual = [
        field for name in _NAME_FIELDS for field in layer.fields.names() if field.lower() == name
    ]
    naming = chosen or usual[:1]
    polygons = run.read(layer, naming, "EPSG:4326")
    names = labels(polygons, list(polygons.columns.drop(GEOMETRY)))
    names = np.where(names == "", (polygons.index + 1).astype(str), names)
    members = {}
    for name, shapes in polygons[GEOMETRY].groupby(names, sort=False):
        run.progress.check()
        members[name] = cells_inside(grid, shapely.union_all(shapely.make_valid(shapes.to_numpy())))
    return {"": next(iter(members.values()))} if len(members) == 1 and not chosen else members

"""The regions over which an index is averaged."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError, listing
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import Definition
from ..parameters import SourceType, features, fields

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.grids.grid import Grid
    from ...algorithms.indices.regions import Regions
    from ..run import Run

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

    from ...algorithms.grids.masks import cells_inside
    from ...algorithms.io.tables import labels
    from ..features import GEOMETRY, dissolved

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
        members[name] = cells_inside(grid, dissolved(shapes))
    return {"": next(iter(members.values()))} if len(members) == 1 and not chosen else members

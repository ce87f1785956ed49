"""The regions over which an index is averaged."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...algorithms.columns import labels
from ...algorithms.errors import InputError, listing
from ...algorithms.grids.frame import LON_LAT
from ...algorithms.grids.grid import Grid
from ...algorithms.grids.masks import cells_inside
from ...algorithms.indices.regions import Regions
from ...algorithms.io.tables import Table, dissolved
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..cube_input import masked_cells
from ..job import Job
from .keywords import RegionKeywords

_NAME_FIELDS = ("region", "name", "label")


def read_regions(given: RegionKeywords, job: Job, grid: Grid) -> Regions:
    """The regions' cells within the mask. A single region has no name, unless a field is chosen."""
    mask = masked_cells(given, job, grid)
    if given.regions is None:
        return Regions.of(grid, None if mask is None else {"": mask})
    polygons = job.table_from(given.regions)
    members = _cells_by_name(polygons, given.region_field, grid, job.progress)
    if mask is not None:
        members = {name: np.intersect1d(cells, mask) for name, cells in members.items()}
    empty = [name for name, cells in members.items() if cells.size == 0]
    if len(empty) == len(members):
        raise InputError(
            tr(
                "No polygon of {name} covers the centre of a cell. Check their position, their "
                "size, their CRS and MASK.",
                name=polygons.name,
            )
        )
    if empty:
        job.progress.warn(
            tr("These regions cover no cell's centre: {names}.", names=listing(empty))
        )
    return Regions.of(grid, {name: cells for name, cells in members.items() if cells.size})


def _cells_by_name(
    polygons: Table, chosen: Sequence[str], grid: Grid, progress: Progress
) -> dict[str, np.ndarray]:
    usual = [field for name in _NAME_FIELDS for field in polygons.fields if field.lower() == name]
    naming = polygons.columns(chosen or usual[:1])
    names = labels(naming, list(naming.columns))
    names = np.where(names == "", (naming.index + 1).astype(str), names)
    members = {}
    for name, shapes in pd.Series(polygons.geometries_in(LON_LAT)).groupby(names, sort=False):
        progress.check()
        members[name] = cells_inside(grid, dissolved(shapes))
    return {"": next(iter(members.values()))} if len(members) == 1 and not chosen else members

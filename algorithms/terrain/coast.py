"""Distance on the ground to the nearest coast."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..grids.blocks import Block, blocks, squares, widened, within
from ..grids.spacing import ground_spacing
from ..grids.sphere import arc_km
from ..parallel import map_pieces
from ..progress import SILENT, Progress
from ..translation import tr
from .cell_positions import CellPositions
from .nearest import nearest_distances
from .relief import Relief
from .shore import MARGIN, shore_sides
from .vertical import HIGHEST_FLATS_M

_TILE = 256


@dataclass(frozen=True, eq=False)
class Coast:
    """`points` are 3-D positions along the coast. `is_sea` tells which cells of a block to map."""

    cells: CellPositions
    points: np.ndarray
    is_sea: Callable[[Block], np.ndarray]

    def distances_km(
        self, progress: Progress = SILENT, executor: Executor | None = None
    ) -> Iterator[tuple[Block, np.ndarray]]:
        """Yield each block with its distances, which are NaN where it is not sea."""
        has_sea = False
        for block, part in progress.each(blocks(self.cells.frame)):
            is_sea = self.is_sea(block)
            has_sea |= bool(is_sea.any())
            jobs = [(tile, is_sea[within(tile, block)].copy()) for tile in squares(block, _TILE)]
            jobs = [job for job in jobs if job[1].any()]
            distances = np.full(is_sea.shape, np.nan, np.float32)
            for job, values in zip(jobs, map_pieces(self._tile, jobs, part, executor), strict=True):
                distances[within(job[0], block)] = values
            yield block, distances
        if not has_sea:
            raise InputError(
                tr(
                    "Every cell is nodata or lies in a polygon of the coastline. Polygons must "
                    "be the land; turn polygons of the sea into lines first."
                )
            )

    def _tile(self, job: tuple[Block, np.ndarray]) -> np.ndarray:
        block, is_sea = job
        centres = self.cells.centres(block)
        return arc_km(
            nearest_distances(centres, is_sea & np.isfinite(centres[..., 0]), self.points)
        )


class NoCoast(InputError):
    """The bathymetry lies wholly offshore."""


def coast_of_relief(
    relief: Relief,
    sea_level_m: float = 0.0,
    nodata_is_land: bool | None = None,
    progress: Progress = SILENT,
) -> Coast:
    """The coast is the sides that sea cells share with land cells.

    Unless told, nodata is land only where the seabed shoals towards zero beside it, and nowhere
    in a grid that shows dry land of its own.
    """
    band, sea_level_m = relief.elevation, relief.shore_m(sea_level_m)
    relief.require_sea(sea_level_m)
    cells = CellPositions(band.frame, ground_spacing(band.frame, band.name, progress))
    if nodata_is_land is None and relief.highest_m >= sea_level_m + HIGHEST_FLATS_M:
        nodata_is_land = False

    found = [np.empty((0, 3))]
    for block, _ in progress.each(list(filter(band.may_have_data, blocks(band.frame)))):
        outer = widened(block, band.frame, MARGIN, MARGIN)
        z = band.read(outer)
        is_sea = z < sea_level_m
        if is_sea.all() or not is_sea.any():
            continue
        top, left = outer[0].start, outer[1].start
        sides = shore_sides(z, within(block, outer), sea_level_m, nodata_is_land, cells.cell_km)
        found += [cells.at(columns + left, rows + top) for rows, columns in sides]
    points = np.concatenate(found)
    points = points[np.isfinite(points[:, 0])]
    if len(points) == 0:
        raise _no_coast(band.name, has_unknown_edge=relief.has_gaps and nodata_is_land is None)
    if relief.has_gaps:
        progress.inform(_how_nodata_is_taken(band.name, nodata_is_land))
    return Coast(cells, points, lambda block: band.read(block) < sea_level_m)


def _how_nodata_is_taken(name: str, nodata_is_land: bool | None) -> str:
    if nodata_is_land is None:
        return tr(
            "Nodata in {name} is taken as land where the seabed shoals towards zero beside it, "
            "and elsewhere as unsurveyed sea.",
            name=name,
        )
    if nodata_is_land:
        return tr("Nodata in {name} is taken as land.", name=name)
    return tr("Nodata in {name} is taken as unknown, not as land.", name=name)


def _no_coast(name: str, has_unknown_edge: bool) -> NoCoast:
    if has_unknown_edge:
        return NoCoast(
            tr(
                "{name} shows no coast: the seabed does not shoal towards zero beside its nodata, "
                "which may be unsurveyed sea. Give a coastline (COASTLINE), or set NODATA to Land "
                "if the nodata is land.",
                name=name,
            )
        )
    return NoCoast(
        tr(
            "No sea cell of {name} touches land, so it shows no coast. Give a coastline "
            "layer, or check the sea level.",
            name=name,
        )
    )

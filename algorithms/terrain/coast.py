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
from .globe import Globe
from .nearest import nearest_distances
from .relief import Relief

# A grid that reaches no higher has had its land cut out, and shows at most tidal flats.
HIGHEST_FLATS_M = 10.0
_TILE = 256


@dataclass(frozen=True, eq=False)
class Coast:
    """`points` lie along the coast, in space; `is_sea` tells which cells of a block to map."""

    globe: Globe
    points: np.ndarray
    is_sea: Callable[[Block], np.ndarray]

    def distances_km(
        self, progress: Progress = SILENT, executor: Executor | None = None
    ) -> Iterator[tuple[Block, np.ndarray]]:
        """Yield each block with its distances, which are NaN where it is not sea."""
        has_sea = False
        for block, part in progress.each(blocks(self.globe.frame)):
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
        cells = self.globe.centres(block)
        return arc_km(nearest_distances(cells, is_sea & np.isfinite(cells[..., 0]), self.points))


def coast_of_relief(
    relief: Relief,
    sea_level_m: float = 0.0,
    nodata_is_land: bool | None = None,
    progress: Progress = SILENT,
) -> Coast:
    """The coast is the sides that sea cells share with land cells.

    Unless told, nodata is land only in a grid that shows no dry land of its own.
    """
    band = relief.elevation
    relief.require_sea(sea_level_m)
    globe = Globe(band.frame, ground_spacing(band.frame, band.name, progress))
    if nodata_is_land is None:
        nodata_is_land = relief.highest_m < sea_level_m + HIGHEST_FLATS_M
    if relief.has_gaps and nodata_is_land:
        progress.warn(
            tr(
                "Nodata in {name} is taken as land. If it also marks unsurveyed sea, give a "
                "coastline layer.",
                name=band.name,
            )
        )
    elif relief.has_gaps:
        progress.inform(tr("Nodata in {name} is taken as unknown, not as land.", name=band.name))

    found = [np.empty((0, 3))]
    for block, _ in progress.each(blocks(band.frame)):
        outer = widened(block, band.frame, 1, 1)
        z = band.read(outer)
        is_sea = z < sea_level_m
        is_land = ~is_sea if nodata_is_land else z >= sea_level_m
        if not (is_sea.any() and is_land.any()):
            continue
        core = within(block, outer)
        beside = np.pad(is_land, 1)
        for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            rows, columns = np.nonzero(is_sea[core] & beside[1 + down :, 1 + across :][core])
            x, y = (
                columns + block[1].start + (1 + across) / 2,
                rows + block[0].start + (1 + down) / 2,
            )
            found.append(globe.at(x, y))
    points = np.concatenate(found)
    points = points[np.isfinite(points[:, 0])]
    if len(points) == 0:
        raise InputError(
            tr(
                "No sea cell of {name} touches land, so it shows no coast. Give a coastline "
                "layer, or check the sea level.",
                name=band.name,
            )
        )
    return Coast(globe, points, lambda block: band.read(block) < sea_level_m)

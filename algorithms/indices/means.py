"""The mean of a variable over regions, at one level or over a range of depths."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from ..io.cubes import Cube
from ..io.cubes.bed import Zeros
from ..io.cubes.piece import Piece
from ..progress import SILENT, Progress
from .fields import Field, batches
from .levels import Layer, runs_of_same_levels
from .regions import Index, MeanMap, Regions

Maps = Iterator[tuple[slice, np.ndarray]]
"""Steps with their values, (steps, cells)."""


@dataclass(frozen=True, eq=False)
class Slab:
    """A cube as a series of maps: at its surface, which `Cube.at_depth` may have moved.

    With `range_m`, a top and a bottom, each cell is averaged over that range by thickness.
    """

    cube: Cube
    range_m: tuple[float, float] | None = None
    zeros: Zeros = "automatic"

    def layers(self, progress: Progress = SILENT) -> Iterator[tuple[int, Cube, Layer, Progress]]:
        """As `runs_of_same_levels`, with the layer to read in each run."""

        def key(piece: Piece) -> Hashable:
            levels = piece.levels
            return levels.signature if self.range_m else levels.surface

        for start, (cube,), part in runs_of_same_levels([self.cube], progress, key):
            if self.range_m:
                yield start, cube, Layer.between(cube, *self.range_m), part
            else:
                yield start, cube, Layer.at(cube), part

    def maps(self, cells: np.ndarray, progress: Progress) -> Maps:
        for start, cube, layer, part in self.layers(progress):
            field = Field(cube, cells, layer.levels).without_zero_land(self.zeros, part)
            for steps, (values, *edges) in batches([field, *layer.edge_fields(cells)], part, start):
                yield steps, layer.during(*edges).mean(values)


def regional_means(
    slab: Slab, regions: Regions, use: np.ndarray | None = None, progress: Progress = SILENT
) -> Index:
    """The area-weighted mean of each region at each step. `use` is as in `gather`."""
    return gather(slab.maps(regions.cells, progress), regions, use)


def gather(
    maps: Maps,
    regions: Regions,
    use: np.ndarray | None = None,
    measure: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> Index:
    """Average maps over regions and through time.

    `use`, (steps, regions or 1), picks the steps that count for the mean map in each region.
    The regions average the `measure` of each map, and the mean map is of the maps themselves.
    """
    series, mean_map = [], MeanMap(len(regions.cells))
    for steps, values in maps:
        series.append(regions.means(measure(values)))
        mean_map.add(values, True if use is None else regions.at_cells(use[steps]))
    return Index(np.vstack(series), mean_map.mean)

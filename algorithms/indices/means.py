"""The mean of a variable over regions, at one level or over a range of depths."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..io.cubes import Cube
from ..progress import SILENT, Progress
from .fields import Field, Zeros, batches
from .levels import Layer
from .regions import Index, MeanMap, Regions


@dataclass(frozen=True, eq=False)
class Slab:
    """A cube as a series of maps: each cell's thickness-weighted mean over a layer."""

    cube: Cube
    layer: Layer
    zeros: Zeros = "automatic"

    def maps(self, cells: np.ndarray, progress: Progress) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield steps with their values, (steps, cells)."""
        field = Field(self.cube, cells, self.layer.levels).without_zero_land(self.zeros, progress)
        for steps, (values,) in batches([field], progress):
            yield steps, self.layer.mean(values)


def regional_means(
    slab: Slab, regions: Regions, use: np.ndarray | None = None, progress: Progress = SILENT
) -> Index:
    """Area-weighted means. `use` is as in `gather`."""
    return gather(slab.maps(regions.cells, progress), regions, use)


def gather(
    maps: Iterator[tuple[slice, np.ndarray]], regions: Regions, use: np.ndarray | None = None
) -> Index:
    """Average maps over regions and through time.

    `use`, (steps, regions or 1), picks the steps that count for the mean map in each region.
    """
    series, mean_map = [], MeanMap(len(regions.cells))
    for steps, values in maps:
        series.append(regions.means(values))
        mean_map.add(values, True if use is None else regions.at_cells(use[steps]))
    return Index(np.vstack(series), mean_map.mean)

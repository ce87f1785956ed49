"""The North Atlantic Oscillation, between poles that each model places for itself."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..io.cubes import Cube
from ..progress import SILENT, Progress
from ..translation import tr
from .cropped_map import CroppedMap
from .means import Slab, regional_means
from .regions import MeanMap, Regions

BOX = (-70.0, 30.0, 10.0, 70.0)
"""West, south, east, north."""


@dataclass(frozen=True, eq=False)
class Poles:
    """The cells of each pole, and the mean pressure at all the `cells` that were searched."""

    high: np.ndarray
    low: np.ndarray
    cells: np.ndarray
    mean_pressure: np.ndarray

    def outlines(self, cropped: CroppedMap) -> pd.DataFrame:
        """A row for each pole, on a map of `cells`."""
        rows = []
        for name, pole in (("high", self.high), ("low", self.low)):
            inside = np.isin(self.cells, pole)
            area_km2 = cropped.grid.area_km2[self.cells[inside]]
            pressure = np.average(self.mean_pressure[inside], weights=area_km2)
            rows.append((name, len(pole), pressure, cropped.outline(inside)))
        return pd.DataFrame(rows, columns=["pole", "cells", "pressure", "geometry"])


def find_poles(
    cube: Cube, cells: np.ndarray, share: float = 0.1, progress: Progress = SILENT
) -> Poles:
    """The `share` of cells that are most often in the top, and in the bottom, share of pressure."""
    marks, pressure = np.zeros((2, len(cells)), int), MeanMap(len(cells))
    for _, values in Slab(cube, zeros="land").maps(cells, progress):
        pressure.add(values)
        ordered = np.sort(values, axis=1)
        count = (~np.isnan(values)).sum(axis=1, keepdims=True)
        size = _pole_size(count, share)
        marks[0] += (values >= np.take_along_axis(ordered, count - size, axis=1)).sum(axis=0)
        marks[1] += (values <= np.take_along_axis(ordered, size - 1, axis=1)).sum(axis=0)
    size = _pole_size((pressure.count > 0).sum(), share)
    # Among cells that are marked equally often, the more extreme come first.
    high = np.lexsort((-pressure.mean, -marks[0]))[:size]
    low = np.lexsort((pressure.mean, -marks[1]))[:size]
    if np.array_equal(np.sort(high), np.sort(low)):
        raise InputError(
            tr(
                "{name} has no high and no low in the box: it is empty or the same everywhere. "
                "Check the variable and BOX.",
                name=cube.name,
            )
        )
    return Poles(cells[high], cells[low], cells, pressure.mean)


def pressure_difference(cube: Cube, poles: Poles, progress: Progress = SILENT) -> np.ndarray:
    """The area-weighted mean of the high pole minus that of the low, (steps, 1)."""
    both = Regions.of(cube.grid, {"high": poles.high, "low": poles.low})
    means = regional_means(Slab(cube, zeros="values"), both, None, progress).values
    return means[:, :1] - means[:, 1:]


def _pole_size(cells: np.ndarray, share: float) -> np.ndarray:
    return np.maximum(1, np.rint(share * cells).astype(int))

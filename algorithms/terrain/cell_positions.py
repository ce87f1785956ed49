"""The positions of a raster's cells in three dimensions, for distances on the sphere."""

import numpy as np
from pyproj import Transformer

from ..grids.blocks import Block
from ..grids.frame import Frame
from ..grids.spacing import Spacing, degrees_of, is_on_earth
from ..grids.sphere import EARTH_RADIUS_KM, positions_km

# Between knots this close, positions are interpolated to within a few metres.
_KNOT_SPACING_M = 5000
_MOST_CELLS_BETWEEN_KNOTS = 32


class CellPositions:
    """Converts cells to the Earth-centred positions of `sphere.positions_km`.

    A raster without a CRS, or with a local one, is placed at 0° N, 0° E.
    """

    def __init__(self, frame: Frame, spacing: Spacing) -> None:
        self.frame = frame
        self.cell_km = float(min(np.median(spacing.width_m), np.median(spacing.height_m))) / 1000
        crs = frame.crs
        if not is_on_earth(crs):
            west, south, east, north = frame.bounds
            unit = spacing.width_m[0] / np.hypot(frame.transform.a, frame.transform.d)
            crs = (
                f"+proj=aeqd +R={1000 * EARTH_RADIUS_KM} +to_meter={unit} "
                f"+x_0={unit * (west + east) / 2} +y_0={unit * (south + north) / 2}"
            )
        self.degrees = degrees_of(crs)
        self.to_degrees = Transformer.from_crs(crs, self.degrees, always_xy=True)
        largest_m = max(spacing.width_m.max(), spacing.height_m.max())
        self._step = int(
            np.clip(np.nan_to_num(_KNOT_SPACING_M / largest_m), 1, _MOST_CELLS_BETWEEN_KNOTS)
        )

    def at(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The positions of points that are given in cells from the upper left corner."""
        return positions_of(self.to_degrees, *self.frame.locate(columns, rows))

    def centres(self, block: Block) -> np.ndarray:
        """(rows, columns, 3). Most are interpolated, since projecting every cell is slow."""
        step = self._step
        rows, columns = (np.arange(s.start, s.stop + step - 1, step) + 0.5 for s in block)
        positions = self.at(*np.meshgrid(columns, rows))
        for axis in (1, 0) if step > 1 else ():
            knot, offset = np.divmod(np.arange(block[axis].stop - block[axis].start), step)
            share = np.expand_dims(offset / step, (1 - axis, 2))
            before, after = (positions.take(knot + k, axis, mode="clip") for k in (0, 1))
            positions = before + share * (after - before)
        return positions


def positions_of(to_degrees: Transformer, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """NaN for coordinates that are nowhere on Earth."""
    with np.errstate(invalid="ignore"):
        return positions_km(*to_degrees.transform(x, y))

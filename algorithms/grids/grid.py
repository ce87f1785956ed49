"""The cells of a cube, whatever their layout."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from .frame import LON_LAT, Frame
from .sphere import distance_km, lon_lat, middle_longitude, positions_km

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class MapView:
    """The cell that each pixel of a raster shows; -1 for none."""

    frame: Frame
    cell_of_pixel: np.ndarray

    @property
    def is_cell_for_cell(self) -> bool:
        return np.array_equal(self.cell_of_pixel.ravel(), np.arange(self.cell_of_pixel.size))


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells numbered row by row, with an entry each in `lon`, `lat` and `area_km2`.

    A mesh has a `shape` of one number. A cell whose position is unknown has NaN for it.
    `edges` holds the pairs of cells that touch, and `rim` marks the edge of the domain.
    """

    shape: tuple[int, ...]
    lon: np.ndarray
    lat: np.ndarray
    area_km2: np.ndarray
    edges: np.ndarray
    rim: np.ndarray
    make_view: Callable[[], MapView]

    def __len__(self) -> int:
        return len(self.lon)

    def axes(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The longitude of each column and the latitude of each row, if the grid has such."""
        lon, lat = self.lon.reshape(self.shape), self.lat.reshape(self.shape)
        if lon.ndim == 2 and (lon == lon[:1]).all() and (lat == lat[:, :1]).all():
            return np.unwrap(lon[0], period=360), lat[:, 0]
        return None

    @cached_property
    def positions(self) -> np.ndarray:
        return positions_km(self.lon, self.lat)

    @cached_property
    def view(self) -> MapView:
        return self.make_view()

    @cached_property
    def middle_longitude(self) -> float:
        """Lines lie on the grid's map if their longitudes are within 180° of this."""
        frame = self.view.frame
        west, _, east, _ = frame.bounds
        if frame.crs != LON_LAT:
            return middle_longitude(self.lon)
        return (west + east) / 2 if east > 180 and east - west < 359.9 else 0.0

    def spacing_km(self, cells: np.ndarray | slice = slice(None)) -> float:
        """h: the median square root of cell area."""
        return float(np.nanmedian(np.sqrt(self.area_km2[cells])))

    def matches(self, other: "Grid") -> bool:
        """Whether these are the same cells, but for the rounding of their coordinates."""
        return self is other or (
            self.shape == other.shape
            and np.nanmax(distance_km(self.positions, other.positions)) < 0.05 * self.spacing_km()
        )

    def scatter(self, cells: np.ndarray, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        """Spread `values`, (..., cells), over the whole grid."""
        whole = np.full((*values.shape[:-1], len(self)), fill, values.dtype)
        whole[..., cells] = values
        return whole

    def to_map(self, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        """Turn a value per cell of the grid into an image on `view.frame`."""
        return np.append(values, np.array(fill, values.dtype))[self.view.cell_of_pixel]

    def block_of_cell(self, size: int) -> tuple[np.ndarray, tuple[int, ...]]:
        """Number the blocks of `size` × `size` cells; also give the shape that they form."""
        return self._once(self._number_blocks, size)

    def coarsened(self, size: int) -> "Grid":
        """The grid whose cells are the blocks of `block_of_cell`."""
        return self if size == 1 else self._once(self._of_blocks, size)

    def _once(self, work: Callable[[int], Result], size: int) -> Result:
        """Every variable of a run asks for the same blocks."""
        known = vars(self).setdefault("_known", {})
        if (work.__name__, size) not in known:
            known[work.__name__, size] = work(size)
        return known[work.__name__, size]

    def _number_blocks(self, size: int) -> tuple[np.ndarray, tuple[int, ...]]:
        if len(self.shape) == 2:
            rows, columns = np.indices(self.shape) // size
            shape = int(rows.max()) + 1, int(columns.max()) + 1
            return (rows * shape[1] + columns).ravel(), shape
        side = np.degrees(size * self.spacing_km() / np.linalg.norm(self.positions[0]))
        band = np.floor(self.lat / side)
        sector = np.floor(self.lon * np.cos(np.radians((band + 0.5) * side)) / side)
        blocks = np.unique(band * (np.ptp(sector) + 1) + sector, return_inverse=True)[1]
        return blocks, (int(blocks.max()) + 1,)

    def _of_blocks(self, size: int) -> "Grid":
        block, shape = self.block_of_cell(size)
        area = np.bincount(block, np.nan_to_num(self.area_km2))
        moments = np.nan_to_num(self.positions * self.area_km2[:, None])
        centres = np.column_stack([np.bincount(block, moment) for moment in moments.T])
        lon, lat = lon_lat(np.where(area[:, None] > 0, centres, np.nan))
        first, second = np.sort(block[self.edges], axis=1).T
        pairs = np.unique((first * len(area) + second)[first != second])

        def make_view() -> MapView:
            fine = self.view
            if len(shape) == 2 and fine.is_cell_for_cell:
                frame = fine.frame.rescaled(size, shape)
                return MapView(frame, np.arange(len(area)).reshape(shape))
            return MapView(fine.frame, self.to_map(block, -1))

        edges = np.column_stack(np.divmod(pairs, len(area)))
        return Grid(shape, lon, lat, area, edges, np.bincount(block, self.rim) > 0, make_view)

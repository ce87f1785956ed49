"""A coast that is given as lines, or as polygons of land."""

from dataclasses import dataclass

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS, Transformer
from rasterio.features import geometry_mask

from ..errors import InputError
from ..grids.blocks import Band, Block, cut
from ..grids.frame import Frame
from ..grids.spacing import ground_spacing, is_on_earth
from ..progress import SILENT, Progress
from ..translation import tr
from .cell_positions import CellPositions, positions_of
from .coast import Coast

MOST_NEW_CELLS = 2_000_000_000
_CELLS_ACROSS = 1000
_POINTS_PER_CELL = 8
_POINTS_PER_GAP = 50
_MOST_HALVINGS = 40


@dataclass(frozen=True, eq=False)
class Coastline:
    """`shapes` are Shapely geometries in `crs`, which is empty if unknown."""

    name: str
    shapes: np.ndarray
    crs: str

    def __post_init__(self) -> None:
        if not (shapely.length(self.shapes) > 0).any():
            raise InputError(
                tr(
                    "{name} holds no lines or polygons. Check its filter and its selection.",
                    name=self.name,
                )
            )

    def blank_band(
        self, bounds: tuple[float, ...] | None = None, cell_km: float | None = None
    ) -> Band:
        """A grid of cells that are square on the ground, over `bounds` or the whole coastline."""
        west, south, east, north = bounds or shapely.total_bounds(self.shapes)
        if east <= west or north <= south:
            raise InputError(
                tr("The extent of {name} has no area. Give an extent.", name=self.name)
            )
        probe = max(east - west, north - south) / _CELLS_ACROSS
        middle = Affine(probe, 0, (west + east) / 2, 0, -probe, (south + north) / 2)
        spacing = ground_spacing(Frame(middle, self.crs, 1, 1), self.name)
        per_km = 1000 * probe / np.array([spacing.width_m[0], spacing.height_m[0]])
        sides_km = np.array([east - west, north - south]) / per_km
        cell_km = cell_km or float(f"{sides_km.max() / _CELLS_ACROSS:.1g}")
        columns, rows = np.ceil(sides_km / cell_km - 1e-6).clip(1)
        if columns * rows > MOST_NEW_CELLS:
            raise InputError(
                tr(
                    "Cells of {size:g} km would make a raster of {columns:.0f} by {rows:.0f}. "
                    "Give larger cells or a smaller extent.",
                    size=cell_km,
                    columns=columns,
                    rows=rows,
                )
            )
        width, height = per_km * cell_km
        frame = Frame(Affine(width, 0, west, 0, -height, north), self.crs, int(rows), int(columns))
        return Band.of(np.broadcast_to(0, frame.shape), frame, self.name)

    def coast(self, grid: Band, progress: Progress = SILENT) -> Coast:
        """Cells of `grid` are mapped if they hold a value and lie in none of the polygons."""
        frame = grid.frame
        if is_on_earth(self.crs) and not is_on_earth(frame.crs):
            raise InputError(
                tr(
                    "{name} has no CRS to place the coastline by. Set the layer's CRS.",
                    name=grid.name,
                )
            )
        if frame.crs and not self.crs:
            progress.warn(tr("{name} has no CRS, so the raster's is assumed.", name=self.name))
        cells = CellPositions(frame, ground_spacing(frame, grid.name, progress))
        to_degrees = cells.to_degrees
        if is_on_earth(self.crs):
            to_degrees = Transformer.from_crs(self.crs, cells.degrees, always_xy=True)
        parts = shapely.get_parts(shapely.get_parts(self.shapes))
        is_polygon = shapely.get_dimensions(parts) == 2
        lines = np.concatenate([parts[~is_polygon], shapely.get_rings(parts[is_polygon])])
        points = _points_along(lines, to_degrees, cells, progress)
        if len(points) == 0:
            raise InputError(
                tr(
                    "The coordinates of {name} do not fit its CRS. Set its true CRS.",
                    name=self.name,
                )
            )
        land = shapely.STRtree(parts[is_polygon])
        crs = (self.crs or frame.crs) if is_on_earth(self.crs or frame.crs) else ""

        def is_sea(block: Block) -> np.ndarray:
            has_value = ~np.isnan(grid.read(block))
            return has_value & ~_covered(land, crs, frame, block) if len(land) else has_value

        return Coast(cells, points, is_sea)


def _covered(land: shapely.STRtree, crs: str, frame: Frame, block: Block) -> np.ndarray:
    """Which cells lie on land. Polygons are clipped first, since few projections fit the world."""
    part = cut(frame, block)
    box, turns = part.bounds, [0]
    if crs:
        box = Transformer.from_crs(frame.crs, crs, always_xy=True).transform_bounds(*box)
    west, south, east, north = box
    if crs and CRS(crs).is_geographic:
        east, turns = east + 360 * (east < west), [-360, 0, 360]
    if not np.isfinite(box).all():
        west, south, east, north = shapely.total_bounds(land.geometries)
    margin = max(east - west, north - south) / 50
    pieces = []
    for turn in turns:
        window = west - margin + turn, south - margin, east + margin + turn, north + margin
        clipped = shapely.clip_by_rect(land.geometries[land.query(shapely.box(*window))], *window)
        pieces += list(shapely.transform(clipped, lambda xy, turn=turn: xy - (turn, 0)))
    polygons = np.array([piece for piece in pieces if piece.area > 0])
    if len(polygons) == 0:
        return np.zeros(part.shape, bool)
    if crs and CRS(crs) != CRS(frame.crs):
        project = Transformer.from_crs(crs, frame.crs, always_xy=True).transform
        polygons = shapely.segmentize(polygons, margin / 4)
        polygons = shapely.transform(polygons, lambda xy: np.column_stack(project(*xy.T)))
    return geometry_mask(polygons, part.shape, part.transform, invert=True)


def _points_along(
    lines: np.ndarray, to_degrees: Transformer, cells: CellPositions, progress: Progress
) -> np.ndarray:
    """Points along the lines: close together near the raster, and wider apart far from it."""
    xy, line = shapely.get_coordinates(lines, return_index=True)
    vertices = np.column_stack([xy, positions_of(to_degrees, xy[:, 0], xy[:, 1])])
    is_joined = line[1:] == line[:-1]
    starts, ends = vertices[:-1][is_joined], vertices[1:][is_joined]

    across, down = (np.linspace(0, length, 33) for length in cells.frame.shape[::-1])
    lattice = cells.at(*np.meshgrid(across, down)).reshape(-1, 3)
    centre = np.nanmean(lattice, axis=0)
    radius = 1.1 * np.nanmax(np.linalg.norm(lattice - centre, axis=1))
    nearest = np.fmin.reduce(np.linalg.norm(vertices[:, 2:] - centre, axis=1))

    found = [vertices[:, 2:]]
    for _ in range(_MOST_HALVINGS):
        progress.check()
        xy = (starts[:, :2] + ends[:, :2]) / 2
        middles = np.column_stack([xy, positions_of(to_degrees, xy[:, 0], xy[:, 1])])
        # Measured through the middle, since a line round the world has both ends in one place.
        length = sum(np.linalg.norm((middles - side)[:, 2:], axis=1) for side in (starts, ends))
        away = np.linalg.norm(middles[:, 2:] - centre, axis=1)
        nearest = np.fmin.reduce(away, initial=nearest)
        gap = away - length - radius
        longest = np.maximum(cells.cell_km / _POINTS_PER_CELL, gap / _POINTS_PER_GAP)
        is_split = (length > longest) & (gap < nearest + radius)
        if not is_split.any():
            break
        starts, middles, ends = starts[is_split], middles[is_split], ends[is_split]
        found.append(middles[:, 2:])
        starts, ends = np.vstack([starts, middles]), np.vstack([middles, ends])
    points = np.concatenate(found)
    return points[np.linalg.norm(points - centre, axis=1) <= nearest + 2 * radius]

"""Polygons that share their borders vertex for vertex, in columns and rows of a raster."""

from functools import partial
from itertools import islice

import numpy as np
import rasterio
import shapely
from rasterio.features import shapes

from ..grids.frame import Frame
from ..grids.spacing import Spacing
from ..parallel import in_background
from ..progress import Progress
from .patches import NO_CLASS, Patches
from .visvalingam import kept_corners

_POLYGONS_AT_ONCE = 5000


def vertices_of(image: np.ndarray) -> np.ndarray:
    """For each corner of a cell, whether a border turns or branches there."""
    padded = np.pad(image, 1, constant_values=-1)
    same_across, same_down = padded[:, 1:] == padded[:, :-1], padded[1:] == padded[:-1]
    return ~((same_across[1:] & same_across[:-1]) | (same_down[:, 1:] & same_down[:, :-1]))


def traced(patches: Patches, is_vertex: np.ndarray, progress: Progress) -> np.ndarray:
    """A polygon for each patch that has a class, in their order."""
    has_class = patches.classes != NO_CLASS
    polygons, done = np.empty(len(has_class), object), 0
    with rasterio.Env():  # Without it, GDAL prints its notices to the terminal.
        outlines = shapes(patches.image, has_class[patches.image])
        while batch := list(islice(outlines, _POLYGONS_AT_ONCE)):
            numbers = [int(number) for _, number in batch]
            polygons[numbers] = _with_junctions([o["coordinates"] for o, _ in batch], is_vertex)
            done += len(batch)
            progress.update(done / has_class.sum())
    return polygons[has_class]


def simplified(
    polygons: np.ndarray, spacing: Spacing, tolerance_m: float, progress: Progress
) -> np.ndarray:
    """Each shared border is simplified once, for both sides. Those with nodata stay as they are."""
    rings, polygon_of_ring = shapely.get_rings(polygons, return_index=True)
    points, ring_of_point = shapely.get_coordinates(rings, return_index=True)
    sides = np.stack([points[:-1], points[1:]], axis=1)[np.diff(ring_of_point) == 0].astype(int)
    most_area = tolerance_m**2 / (np.median(spacing.width_m) * np.median(spacing.height_m))
    is_vertex = in_background(partial(kept_corners, sides, most_area), progress)
    return _through(is_vertex, rings, polygon_of_ring)


def areas_km2(polygons: np.ndarray, spacing: Spacing) -> np.ndarray:
    """Each row is stretched to the area of its cells, which makes an equal-area map."""
    above = np.append(0, spacing.area_km2.cumsum())

    def stretched(points: np.ndarray) -> np.ndarray:
        return np.column_stack([points[:, 0], above[points[:, 1].round().astype(int)]])

    return shapely.area(shapely.transform(polygons, stretched))


def on_map(polygons: np.ndarray, frame: Frame) -> np.ndarray:
    located = shapely.transform(polygons, lambda points: np.column_stack(frame.locate(*points.T)))
    return shapely.reverse(shapely.normalize(located))  # Outer rings run anticlockwise.


def _with_junctions(outlines: list[list], is_vertex: np.ndarray) -> np.ndarray:
    """GDAL leaves out the vertex at which two neighbours meet along a straight side."""
    rings = [ring for outline in outlines for ring in outline]
    corners = np.array([point for ring in rings for point in ring])
    ring_of_corner = np.repeat(np.arange(len(rings)), list(map(len, rings)))
    dense = shapely.segmentize(shapely.linestrings(corners, indices=ring_of_corner), 1)
    return _through(is_vertex, dense, np.repeat(np.arange(len(outlines)), list(map(len, outlines))))


def _through(is_vertex: np.ndarray, rings: np.ndarray, polygon_of_ring: np.ndarray) -> np.ndarray:
    """Polygons through only those points of their rings that are vertices."""
    points, ring_of_point = shapely.get_coordinates(rings, return_index=True)
    points = points.round()
    is_kept = is_vertex[points[:, 1].astype(int), points[:, 0].astype(int)]
    return shapely.polygons(
        shapely.linearrings(points[is_kept], indices=ring_of_point[is_kept]),
        indices=polygon_of_ring,
    )

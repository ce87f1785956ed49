"""Polygons that share their borders vertex for vertex, in columns and rows of a raster."""

from itertools import islice

import numpy as np
import rasterio
import shapely
from rasterio.features import shapes

from ..errors import InputError
from ..grids.frame import Frame
from ..grids.spacing import Spacing
from ..progress import Progress
from ..translation import tr
from .patches import NO_CLASS, Patches

_POLYGONS_AT_ONCE = 5000
_HALVINGS = 4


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
    if not hasattr(shapely, "coverage_simplify"):
        raise InputError(
            tr("SIMPLIFY needs Shapely 2.1 or later. Update it, or QGIS, or set SIMPLIFY to 0.")
        )
    width, height = np.median(spacing.width_m), np.median(spacing.height_m)
    # Only the rows are scaled, and by a short binary fraction, so that scaling back is exact.
    scale = np.array([1, max(round(1024 * height / width), 1) / 1024])
    on_ground = shapely.transform(polygons, lambda points: points * scale)
    for halvings in range(_HALVINGS):
        progress.check()
        tolerance = tolerance_m / 2**halvings
        found = shapely.coverage_simplify(on_ground, tolerance / width, simplify_boundary=False)
        # GEOS can move a border right across a small polygon.
        if shapely.is_valid(found).all() and shapely.coverage_is_valid(found):
            if halvings:
                progress.inform(
                    tr("SIMPLIFY is lowered to {metres:g} m, to avoid overlaps.", metres=tolerance)
                )
            return shapely.transform(found, lambda points: points / scale)
    progress.warn(tr("The borders are not simplified, since that would make polygons overlap."))
    return polygons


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
    points, ring_of_point = shapely.get_coordinates(dense, return_index=True)
    points = points.round()
    is_kept = is_vertex[points[:, 1].astype(int), points[:, 0].astype(int)]
    return shapely.polygons(
        shapely.linearrings(points[is_kept], indices=ring_of_point[is_kept]),
        indices=np.repeat(np.arange(len(outlines)), list(map(len, outlines))),
    )

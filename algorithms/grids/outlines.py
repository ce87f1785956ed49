"""Polygons from rasters of labels."""

from collections import defaultdict

import numpy as np
import rasterio
import shapely
from rasterio.features import shapes

from .frame import Frame


def outlines(frame: Frame, labels: np.ndarray) -> dict[int, shapely.MultiPolygon]:
    """The area of each label above 0, in the frame's CRS."""
    parts = defaultdict(list)
    with rasterio.Env():  # Without it, GDAL prints its notices to the terminal.
        for outline, label in shapes(
            labels.astype(np.int32), labels > 0, transform=frame.transform
        ):
            parts[int(label)].append(shapely.geometry.shape(outline))
    return {label: shapely.MultiPolygon(parts[label]) for label in sorted(parts)}

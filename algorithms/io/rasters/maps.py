"""Opens a raster file as an xarray.DataArray."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pyproj import CRS

from ...grids.frame import Frame
from ...raster import stem_of
from .categories import categorical_bands, legends
from .reading import attributes_of, frame_of, open_raster

if TYPE_CHECKING:
    import xarray as xr

KEPT_TAGS = ("positive", "standard_name", "long_name")


def open_map(path: str | Path, owner: object = None) -> "xr.DataArray":
    """A raster as float32 with NaN for nodata. Only the cells that are used are read.

    The dimensions are (band, y, x), or (y, x) for one band. `band` holds the bands' names, and
    `spatial_ref` the CRS. `units` is an attribute, or a coordinate if the bands differ in it.
    A class map has the attributes `class_codes`, `class_names` and `class_colours`.

    `owner` is the temporary folder that holds the file: it is kept for as long as the array.
    The array is named after the file, unless that is temporary.
    """
    import xarray as xr

    from .lazy import lazy_values

    with open_raster(path) as dataset:
        frame, descriptions = frame_of(dataset), dataset.descriptions
        units = [unit or "" for unit in dataset.units]
        legend, is_categorical = legends(dataset)[0], categorical_bands(dataset)
        tags = dataset.tags(1)
        if attributes_of(dataset, 1).crs_positive == "down":
            tags.setdefault("positive", "down")
    count = len(descriptions)
    coordinates = _coordinates(frame)
    attributes: dict[str, Any] = {"grid_mapping": "spatial_ref"}
    for key, values in (("units", units), ("is_categorical", list(map(int, is_categorical)))):
        if len(set(values)) > 1:
            coordinates[key] = ("band", values)
        elif values[0]:
            attributes[key] = values[0]
    if legend:
        columns = map(list, zip(*legend, strict=True))
        attributes.update(
            zip(("class_codes", "class_names", "class_colours"), columns, strict=True)
        )
    if count == 1:
        attributes |= {key: tags[key] for key in KEPT_TAGS if key in tags}
        if descriptions[0]:
            attributes["long_name"] = descriptions[0]
    else:
        coordinates["band"] = [text or str(n) for n, text in enumerate(descriptions, 1)]
    name = stem_of(str(path)) if owner is None else descriptions[0] if count == 1 else None
    cells = xr.Variable(("band", "y", "x"), lazy_values(path, (count, *frame.shape), owner))
    return xr.DataArray(cells[0] if count == 1 else cells, coordinates, name=name, attrs=attributes)


def _coordinates(frame: Frame) -> dict[str, Any]:
    """The cells' centres. On a rotated grid they are counted in cells from its corner."""
    a, b, c, d, e, f = frame.transform[:6]
    x, y = np.arange(frame.columns) + 0.5, np.arange(frame.rows) + 0.5
    mapping = {"GeoTransform": " ".join(map(repr, frame.transform.to_gdal()))}
    axes: dict[str, dict[str, str]] = {"X": {}, "Y": {}}
    if frame.crs:
        mapping["crs_wkt"] = frame.crs
    if not (b or d):
        x, y = c + a * x, f + e * y
        if frame.crs:
            axes |= {axis.get("axis", ""): axis for axis in CRS(frame.crs).cs_to_cf()}
    return {"y": ("y", y, axes["Y"]), "x": ("x", x, axes["X"]), "spatial_ref": ((), 0, mapping)}

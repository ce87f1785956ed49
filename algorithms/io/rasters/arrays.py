"""Turns what a Python user gives, a path or an xarray object, into a `Raster`."""

import os
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import numpy as np
from affine import Affine
from pyproj import CRS
from pyproj.exceptions import CRSError

from ...errors import InputError, listing
from ...grids.blocks import blocks
from ...grids.frame import LON_LAT, Frame
from ...legend import MapClass, distinct_colour
from ...raster import Raster, stem_of
from ...translation import tr
from ..axis_names import text_of
from ..grid_mapping import CRS_KEYS, crs_of_mapping, crs_units_per
from .axes import edge_and_step, is_axis, is_in_degrees
from .categories import CATEGORICAL_TAG, cf_flags, legends
from .maps import KEPT_TAGS
from .reading import open_raster
from .writing import raster_writer

if TYPE_CHECKING:
    import xarray as xr


def as_raster(
    given: "Raster | str | os.PathLike[str] | xr.DataArray | xr.Dataset",
    scratch: Callable[[], Path],
) -> Raster:
    """An array is written to a GeoTIFF in the folder that `scratch` gives.

    A raster whose layer names no classes gets those that its file names.
    """
    if isinstance(given, str | os.PathLike):
        source = os.path.expanduser(given)  # noqa: PTH111 # A Path would spoil a URL.
        given = Raster(stem_of(source), source)
    if isinstance(given, Raster):
        if any(entry.is_named for entry in given.legend):
            return given
        with open_raster(given.source) as dataset:
            return replace(given, legend=legends(dataset)[0] or given.legend)
    import xarray as xr

    if not isinstance(given, xr.DataArray | xr.Dataset):
        raise InputError(
            tr(
                "A raster must be a path, an xarray.DataArray or an xarray.Dataset, not {kind}.",
                kind=type(given).__name__,
            )
        )
    return _written(given, scratch() / f"{uuid4().hex}.tif")


def _written(given: "xr.DataArray | xr.Dataset", path: Path) -> Raster:
    import xarray as xr

    array_name = "" if isinstance(given, xr.Dataset) or given.name is None else str(given.name)
    name = array_name or tr("the array")
    y, x = (_dimension(given, letter, name) for letter in "yx")
    if not _is_rotated(_stated_transform(given)):
        for dimension, direction in ((y, -1), (x, 1)):
            axis = given[dimension].values
            if (float(axis[-1]) - float(axis[0])) * direction < 0:
                given = given.isel({dimension: slice(None, None, -1)})
    if isinstance(given, xr.Dataset):
        maps = [array for array in given.data_vars.values() if {y, x} <= set(array.dims)]
        bands = [
            (label if len(of_array) > 1 else str(array.name), band)
            for array in maps
            for of_array in [_bands(array, y, x, str(array.name))]
            for label, band in of_array
        ]
    else:
        bands = _bands(given, y, x, name)
        if "band" in given.coords and given["band"].dtype.kind in "UO" and len(bands) == 1:
            array_name = f"{array_name}:{bands[0][0]}" if array_name else ""
    if not bands:
        raise InputError(tr("{name} has no variable on its two horizontal axes.", name=name))
    frame = _frame(given, bands[0][1], y, x, name)
    units = [str(_property(band, "units") or "") for _, band in bands]
    tags = [_tags(band) for _, band in bands]
    with raster_writer(path, frame, [label for label, _ in bands], unit=units, tags=tags) as write:
        for number, (_, band) in enumerate(bands, 1):
            for rows, columns in blocks(frame):
                values = _decoded(band.isel({y: rows, x: columns}).transpose(y, x))
                write(values[None], rows.start, columns.start, number)
    legend = _legend(bands[0][1])
    return Raster(array_name or name, str(path), "", legend, not array_name, array_name)


def _dimension(given: "xr.DataArray | xr.Dataset", letter: str, name: str) -> Hashable:
    for dimension in given.dims:
        has_cells = dimension in given.coords and given.sizes[dimension]
        if has_cells and is_axis(letter, dimension, given[dimension].attrs):
            return dimension
    raise InputError(
        tr(
            "{name} needs the coordinates x and y, or longitude and latitude, as dimensions that "
            "are not empty. Its dimensions are: {dimensions}.",
            name=name,
            dimensions=listing(given.dims),
        )
    )


def _bands(
    array: "xr.DataArray", y: Hashable, x: Hashable, name: str
) -> "list[tuple[str, xr.DataArray]]":
    others = [dimension for dimension in array.dims if dimension not in (y, x)]
    array = array.squeeze([dimension for dimension in others if array.sizes[dimension] == 1])
    others = [dimension for dimension in others if dimension in array.dims]
    described = array.attrs.get("long_name", "")
    if not others:
        chosen = array.coords["band"].item() if "band" in array.coords else None
        label = chosen if isinstance(chosen, str) else described
        return [(label if isinstance(label, str) else "", array)]
    if len(others) > 1:
        raise InputError(
            tr(
                "{name} can have one dimension of bands, but it has: {dimensions}. Select one "
                "value of the others.",
                name=name,
                dimensions=listing(others),
            )
        )
    labels = list(array[others[0]].values)
    if isinstance(described, tuple | list) and len(described) == len(labels):
        labels = list(described)  # Where rioxarray keeps the bands' names.
    return [(str(label), array.isel({others[0]: n})) for n, label in enumerate(labels)]


def _grid_mapping(given: "xr.DataArray | xr.Dataset") -> dict:
    variables = getattr(given, "variables", given.coords)
    keys = CRS_KEYS | {"GeoTransform"}
    return next((dict(v.attrs) for v in variables.values() if keys & v.attrs.keys()), {})


def _stated_transform(given: "xr.DataArray | xr.Dataset") -> Affine | None:
    text = _grid_mapping(given).get("GeoTransform")
    return Affine.from_gdal(*map(float, text.split())) if text else None


def _is_rotated(transform: Affine | None) -> bool:
    return transform is not None and bool(transform.b or transform.d)


def _crs(
    given: "xr.DataArray | xr.Dataset", band: "xr.DataArray", x: Hashable, name: str
) -> CRS | None:
    stated = band.attrs.get("crs") or given.attrs.get("crs")
    try:
        mapped = crs_of_mapping(_grid_mapping(given), band[x].attrs)
        return mapped or (CRS(stated) if stated else None)
    except (CRSError, KeyError, ValueError) as error:
        raise InputError(
            tr("The CRS of {name} cannot be read: {reason}", name=name, reason=error)
        ) from error


def _frame(
    given: "xr.DataArray | xr.Dataset", band: "xr.DataArray", y: Hashable, x: Hashable, name: str
) -> Frame:
    crs, stated = _crs(given, band, x, name), _stated_transform(given)
    if not crs and is_in_degrees("x", x, band[x].attrs) and is_in_degrees("y", y, band[y].attrs):
        crs = CRS(LON_LAT)
    wkt = crs.to_wkt() if crs else ""
    shape = band.sizes[y], band.sizes[x]
    if stated and _is_rotated(stated):
        (left, across), (top, down) = (edge_and_step(band[d].values, name, 0, 1) for d in (x, y))
        a, b, _, d, e, _ = stated[:6]
        c, f = Frame(stated, wkt, *shape).locate(np.array(left), np.array(top))
        return Frame(Affine(a * across, b * down, c, d * across, e * down, f), wkt, *shape)
    stated = stated or Affine(np.nan, 0, np.nan, 0, np.nan, np.nan)
    left, width = edge_and_step(_in_crs_units(band[x], crs), name, stated.c, stated.a)
    top, height = edge_and_step(_in_crs_units(band[y], crs), name, stated.f, stated.e)
    return Frame(Affine(width, 0, left, 0, height, top), wkt, *shape)


def _in_crs_units(axis: "xr.DataArray", crs: CRS | None) -> np.ndarray:
    factor = 1 if crs and crs.is_geographic else crs_units_per(text_of(axis.attrs, "units"), crs)
    return axis.values.astype(float) * (factor or 1)


def _property(band: "xr.DataArray", key: str) -> object:
    """A coordinate, where the bands of an array differ in it, or else an attribute."""
    return band.coords[key].item() if key in band.coords else band.attrs.get(key)


def _tags(band: "xr.DataArray") -> dict[str, str]:
    tags = {key: band.attrs[key] for key in KEPT_TAGS if isinstance(band.attrs.get(key), str)}
    is_categorical = _property(band, "is_categorical")
    if is_categorical or (is_categorical is None and _legend(band)):
        tags[CATEGORICAL_TAG] = "yes"
    return tags


def _legend(band: "xr.DataArray") -> tuple[MapClass, ...]:
    attributes = band.attrs
    named = zip(attributes.get("class_codes", ()), attributes.get("class_names", ()), strict=False)
    colours = list(attributes.get("class_colours", ()))
    return tuple(
        MapClass(int(code), label, colours[index] if colours else distinct_colour(index))
        for index, (code, label) in enumerate((dict(named) or cf_flags(attributes)).items())
    )


def _decoded(band: "xr.DataArray") -> np.ndarray:
    """An array that was opened without masking still has its packing among its attributes."""
    stored, attributes = band.values, band.attrs
    values = stored * float(attributes.get("scale_factor", 1)) + attributes.get("add_offset", 0)
    for key in ("_FillValue", "missing_value", "nodata"):
        if attributes.get(key) is not None:
            values[np.isin(stored, attributes[key])] = np.nan
    with np.errstate(over="ignore"):
        return values.astype(np.float32)

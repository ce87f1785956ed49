"""Opens rasters and reads their values."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from pyproj import CRS
from rasterio.enums import MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from ...errors import InputError, listing
from ...grids.blocks import BandAttributes
from ...grids.frame import LON_LAT, Frame
from ...missing import CATEGORIES, MissingCodes, Packing
from ...progress import SILENT, Progress
from ...raster import split_subdataset, stem_of
from ...translation import tr
from .axes import irregular
from .netcdf import place_by_axes

_CELLS_PER_PART = 1 << 20


@contextmanager
def open_raster(path: str | Path) -> Iterator[rasterio.DatasetReader]:
    """Open for reading. A failure, also of a later read, becomes a message that names the file."""
    with blaming(path):
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            dataset = rasterio.open(path)
        with dataset:
            if not dataset.count:
                raise InputError(
                    tr(
                        "{path} holds several variables. Give one of them: {sources}",
                        path=path,
                        sources=listing(dataset.subdatasets),
                    )
                )
            yield dataset


@contextmanager
def blaming(path: str | Path) -> Iterator[None]:
    """Turn a failure of GDAL into a message that names this file."""
    try:
        yield
    except (RasterioError, UnicodeDecodeError) as error:
        raise InputError(
            tr(
                "{path} cannot be read as a raster: it is another kind of file, cut off or "
                "damaged. GDAL says: {reason}",
                path=path,
                reason=error.__cause__ or error,
            )
        ) from error


def frame_of(dataset: rasterio.DatasetReader, crs: str = "") -> Frame:
    """The raster's grid, with the horizontal part of its CRS. `crs` overrides the file's."""
    transform, own = dataset.transform, dataset.crs.to_wkt() if dataset.crs else ""
    if transform.is_identity and dataset.tags(ns="GEOLOCATION"):
        raise irregular(dataset.name)
    if dataset.driver == "netCDF" and not own:
        path, variable = split_subdataset(dataset.name)
        variable = variable or dataset.tags(1)["NETCDF_VARNAME"]
        is_placed = not transform.is_identity
        if Path(path).is_file() and (
            found := place_by_axes(path, variable, dataset.name, is_placed)
        ):
            transform, are_degrees = found
            own = CRS(LON_LAT).to_wkt() if are_degrees else ""
    crs = crs or own
    if crs and CRS(crs).is_compound:
        crs = CRS(crs).sub_crs_list[0].to_wkt()
    return Frame(transform, crs, *dataset.shape)


def attributes_of(dataset: rasterio.DatasetReader, number: int, crs: str = "") -> BandAttributes:
    """What the file declares of a band. `crs` overrides the file's."""
    tags = {key.lower(): value for key, value in dataset.tags(number).items()}
    systems = [CRS(wkt) for wkt in (crs, dataset.crs and dataset.crs.to_wkt()) if wkt]
    axes = (axis for system in systems if system.is_compound for axis in system.axis_info[2:])
    vertical = next(axes, None)
    names = [dataset.descriptions[number - 1], *map(tags.get, ("netcdf_varname", "long_name"))]
    return BandAttributes(
        tuple(filter(None, names)),
        dataset.units[number - 1] or tags.get("units") or tags.get("unit", ""),
        tags.get("standard_name", ""),
        tags.get("positive", "").strip().lower(),
        vertical.direction if vertical else "",
        vertical.unit_conversion_factor if vertical else None,
        stem_of(dataset.name),
    )


def read_bands(
    dataset: rasterio.DatasetReader, bands: Sequence[int], window: Window | None = None
) -> np.ndarray:
    """Bands, numbered from 1, as float32 with scale and offset applied and NaN for nodata.

    Codes that the file does not declare are left in: see `missing_codes`.
    """
    stored = dataset.read(list(bands), window=window)
    with np.errstate(over="ignore"):
        values = stored.astype(np.float32, copy=False)
    masks, nodata = dataset.mask_flag_enums, dataset.nodatavals
    scales, offsets = dataset.scales, dataset.offsets
    for layer, raw, band in zip(values, stored, bands, strict=True):
        index = band - 1
        # GDAL would read the band a second time to make a mask from its nodata value.
        if masks[index] == [MaskFlags.nodata] and nodata[index] is not None:
            if not np.isnan(nodata[index]):
                with np.errstate(over="ignore"):
                    layer[raw == nodata[index]] = np.nan
        elif masks[index] != [MaskFlags.all_valid]:
            layer[dataset.read_masks(band, window=window) == 0] = np.nan
        if (scales[index], offsets[index]) != (1, 0):
            layer[:] = layer * np.float64(scales[index]) + offsets[index]
    return values


def missing_codes(
    dataset: rasterio.DatasetReader,
    number: int,
    name: str,
    holds_classes: bool = False,
    progress: Progress = SILENT,
) -> MissingCodes:
    """Finds a band's undeclared codes, such as -9999. It still works once `dataset` is closed."""
    source, index = dataset.name, number - 1
    rows = max(_CELLS_PER_PART // dataset.width, 1)
    strips = [Window(0, top, dataset.width, rows) for top in range(0, dataset.height, rows)]

    def read_part(part: int) -> np.ndarray:
        progress.check()
        with open_raster(source) as again:
            return read_bands(again, [number], strips[part].crop(*again.shape))

    return MissingCodes(
        name,
        len(strips),
        read_part,
        progress.warn,
        units=dataset.units[index] or "",
        packings=[Packing(dataset.dtypes[index], dataset.scales[index], dataset.offsets[index])],
        plausible=CATEGORIES if holds_classes else None,
    )


def require_place_on_earth(path: str, crs: str) -> None:
    """A local CRS, which some programs write where they know none, is as good as none."""
    if not crs or CRS(crs).is_engineering:
        raise InputError(
            tr(
                "{path} has no coordinate reference system that places it on the Earth. Give it "
                "one with Raster > Projections > Assign Projection.",
                path=path,
            )
        )

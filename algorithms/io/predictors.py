"""Names the bands of predictor rasters, and reads them at any place in any CRS."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.windows import Window

from ..errors import InputError, listing
from ..grids.frame import Frame
from ..progress import SILENT, Progress
from ..sediment.places import Places, cell_areas_km2, cell_centres
from ..translation import tr
from .rasters import Raster, frame_of, open_raster, read_bands
from .rasters.categories import CATEGORICAL_TAG as CATEGORICAL_TAG
from .rasters.categories import categorical_bands

_CHUNK = 512


@dataclass(frozen=True)
class PredictorBand:
    """One predictor. A categorical one is read from the nearest cell, and never interpolated."""

    name: str
    source: str
    number: int
    frame: Frame
    is_categorical: bool = False


def bands_of(given: Raster | str) -> list[PredictorBand]:
    """A raster's bands as predictors.

    They are named after the file and, if it has several, after the band. A temporary file's
    name means nothing, so its bands go by their descriptions alone.
    """
    raster = given if isinstance(given, Raster) else Raster(str(given), str(given))
    with open_raster(raster.source) as dataset:
        frame, descriptions, colours = frame_of(dataset), dataset.descriptions, dataset.colorinterp
        are_categorical = categorical_bands(dataset)
    frame = replace(frame, crs=raster.crs or frame.crs)
    bands = []
    for number, (description, colour) in enumerate(zip(descriptions, colours, strict=True), 1):
        label = description if descriptions.count(description) == 1 else None
        if raster.is_temporary and label:
            name = label
        else:
            name = raster.stem if len(descriptions) == 1 else f"{raster.stem}:{label or number}"
        if colour != ColorInterp.alpha:
            is_categorical = are_categorical[number - 1]
            bands.append(PredictorBand(name, raster.source, number, frame, is_categorical))
    return bands


def require_distinct(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            tr(
                "More than one predictor is named {name}. A raster is named after its file: give "
                "each one once, and save those that share a name under different ones.",
                name=repeated[0],
            )
        )


def require_comparable(bands: Sequence[PredictorBand], grid: Frame) -> None:
    """Rasters without a CRS can be aligned only with each other."""
    unplaced = [band.source for band in bands if not band.frame.crs]
    if unplaced and (grid.crs or len(unplaced) < len(bands)):
        raise InputError(
            tr(
                "{path} has no CRS, so it cannot be aligned with the rest. Assign its projection.",
                path=unplaced[0],
            )
        )
    if not grid.crs and not unplaced:
        raise InputError(
            tr("The grid has no CRS, but the predictors have. Choose one of them as the grid.")
        )


def finest(bands: Sequence[PredictorBand]) -> PredictorBand:
    """The one with the smallest cells on the ground; among equals, the first by name."""

    def fineness(band: PredictorBand) -> tuple[float, str]:
        middle = np.array([band.frame.rows // 2])
        return float(f"{cell_areas_km2(band.frame, middle)[0]:.4g}"), band.name

    return min(bands, key=fineness)


def match(names: Sequence[str], bands: Sequence[PredictorBand]) -> list[PredictorBand]:
    """The band for each of a model's predictors.

    `slope` and `terrain:slope` are the same, unless that leaves a doubt. A stack may hold bands
    that are not needed, but a file that is not needed at all is a mistake.
    """
    require_distinct([band.name for band in bands])
    found = {band.name: band for band in bands if band.name in names}
    for name in names:
        alike = [b for b in bands if b.name not in names and _is_alias(name, b.name)]
        if name not in found and len(alike) == 1 and alike[0] not in found.values():
            found[name] = alike[0]
    missing = [name for name in names if name not in found]
    used = {band.source for band in found.values()}
    unknown = [band.name for band in bands if band.source not in used]
    if missing or unknown:
        raise InputError(
            tr(
                "The rasters do not match the model's predictors. Missing: {missing}. Not in the "
                "model: {unknown}. A raster is named after its file, and the model needs: {names}.",
                missing=listing(missing) or tr("none"),
                unknown=listing(unknown) or tr("none"),
                names=listing(names, 60),
            )
        )
    return [found[name] for name in names]


def _is_alias(first: str, second: str) -> bool:
    return first.endswith(f":{second}") or second.endswith(f":{first}")


def read_block(
    bands: Sequence[PredictorBand],
    grid: Frame,
    rows: slice,
    columns: slice,
    progress: Progress = SILENT,
) -> np.ndarray:
    """The bands on part of a grid: (bands, rows, columns)."""
    row_numbers, column_numbers = np.mgrid[rows, columns]
    centres = cell_centres(grid, row_numbers.ravel(), column_numbers.ravel())
    return read_at(bands, centres, progress).reshape(len(bands), *row_numbers.shape)


def read_at(
    bands: Sequence[PredictorBand], places: Places, progress: Progress = SILENT
) -> np.ndarray:
    """(bands, places), as float32. Training and prediction both read through here.

    A place has a value if the cell under it has one. The value is then bilinear among those of
    the four nearest cells that are not nodata.
    """
    values = np.full((len(bands), len(places.x)), np.nan, np.float32)
    chunks_of: dict[Frame, list[_Chunk]] = {}
    for source, group in groupby(enumerate(bands), lambda entry: entry[1].source):
        members = list(group)
        frame = members[0][1].frame
        if frame not in chunks_of:
            chunks_of[frame] = _chunks(frame, places)
        with open_raster(source) as dataset:
            for chunk in chunks_of[frame]:
                progress.check()
                for index, band in members:
                    values[index, chunk.places] = chunk.read(dataset, band)
    return values


@dataclass(frozen=True, eq=False)
class _Chunk:
    """Places near each other, with their positions in pixels from the corner of `window`."""

    places: np.ndarray
    window: Window
    rows: np.ndarray
    columns: np.ndarray

    def read(self, dataset: rasterio.DatasetReader, band: PredictorBand) -> np.ndarray:
        image = read_bands(dataset, [band.number], self.window)[0]
        under = image[self.rows.astype(int), self.columns.astype(int)]
        (top, down), (left, across) = (
            np.divmod(self.rows + 0.5, 1),
            np.divmod(self.columns + 0.5, 1),
        )
        if band.is_categorical or not (down.any() or across.any()):
            return under
        image = np.pad(image, 1, constant_values=np.nan)
        width = image.shape[1]
        corner = (top * width + left).astype(int)
        total, weight = np.zeros((2, len(under)))
        for step, share in (
            (0, (1 - down) * (1 - across)),
            (1, (1 - down) * across),
            (width, down * (1 - across)),
            (width + 1, down * across),
        ):
            neighbour = image.take(corner + step)
            is_known = ~np.isnan(neighbour)
            total += np.where(is_known, share * neighbour, 0)
            weight += share * is_known
        return total / np.where(np.isnan(under), np.nan, weight)


def _chunks(frame: Frame, places: Places) -> list[_Chunk]:
    """Small windows, so that scattered places never need a whole raster in memory."""
    rows, columns = places.in_pixels(frame)
    inside = np.flatnonzero(~np.isnan(rows))
    keys = (
        rows[inside].astype(int) // _CHUNK * frame.columns + columns[inside].astype(int) // _CHUNK
    )
    order = np.argsort(keys, kind="stable")
    chunks = []
    for chosen in np.split(inside[order], np.flatnonzero(np.diff(keys[order])) + 1):
        if len(chosen):
            (top, bottom), (left, right) = (
                (max(int(axis[chosen].min()) - 1, 0), min(int(axis[chosen].max()) + 2, size))
                for axis, size in ((rows, frame.rows), (columns, frame.columns))
            )
            window = Window(left, top, right - left, bottom - top)
            chunks.append(_Chunk(chosen, window, rows[chosen] - top, columns[chosen] - left))
    return chunks

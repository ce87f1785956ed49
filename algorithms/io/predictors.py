"""Names the bands of predictor rasters, and reads them at any place in any CRS."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from rasterio.enums import ColorInterp

from ..errors import InputError, listing
from ..grids.frame import Frame
from ..grids.spacing import cell_size
from ..missing import MissingCodes
from ..progress import SILENT, Progress
from ..sediment.places import Places, cell_centres
from ..translation import tr
from .rasters import Raster, frame_of, open_raster
from .rasters.categories import categorical_bands, has_few_values
from .rasters.reading import missing_codes
from .rasters.sampling import SampledBand, Sampler


@dataclass(frozen=True)
class PredictorBand:
    """One predictor. It is read from the nearest cell if it is categorical or has few values."""

    name: str
    source: str
    number: int
    frame: Frame
    is_categorical: bool = False
    has_few_values: bool = False
    codes: MissingCodes | None = field(default=None, compare=False, repr=False)

    @property
    def sampled(self) -> SampledBand:
        is_interpolated = not (self.is_categorical or self.has_few_values)
        return SampledBand(self.number, is_interpolated, self.codes)


def bands_of(given: Raster | str, progress: Progress = SILENT) -> list[PredictorBand]:
    """A raster's bands as predictors.

    They are named after the file and, if it has several, after the band. A temporary file's
    name means nothing, so its bands go by their descriptions alone.
    """
    raster = given if isinstance(given, Raster) else Raster(str(given), str(given))
    bands = []
    with open_raster(raster.source) as dataset:
        frame, labels = frame_of(dataset, raster.crs), dataset.descriptions
        _require_distinct_labels(labels, raster.name)
        kinds = zip(labels, dataset.colorinterp, categorical_bands(dataset), strict=True)
        for number, (label, colour, is_categorical) in enumerate(kinds, 1):
            if colour == ColorInterp.alpha:
                continue
            if raster.is_temporary and label:
                name = label
            else:
                name = raster.stem if len(labels) == 1 else f"{raster.stem}:{label or number}"
            has_few = not is_categorical and has_few_values(dataset, number)
            if has_few:
                progress.inform(
                    tr(
                        "{name} holds only a few whole numbers, so it is not interpolated. If they "
                        "are classes without an order, name it in CATEGORICAL.",
                        name=name,
                    )
                )
            codes = missing_codes(dataset, number, name, is_categorical or has_few, progress)
            bands.append(
                PredictorBand(name, raster.source, number, frame, is_categorical, has_few, codes)
            )
    return bands


def _require_distinct_labels(labels: Sequence[str | None], name: str) -> None:
    for label, count in Counter(filter(None, labels)).items():
        if count > 1:
            raise InputError(
                tr(
                    'The bands {numbers} of {name} are all named "{label}", so a model could '
                    "take one for another. Give each its own name, or save them as separate files.",
                    numbers=listing(n for n, own in enumerate(labels, 1) if own == label),
                    name=name,
                    label=label,
                )
            )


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
        return float(f"{cell_size(band.frame).typical_area_km2:.4g}"), band.name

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
    """(bands, places), as float32. Training and prediction both read through here."""
    values = np.empty((len(bands), len(places.x)), np.float32)
    samplers = {frame: Sampler(frame, places) for frame in {band.frame for band in bands}}
    for source, frame in dict.fromkeys((band.source, band.frame) for band in bands):
        chosen = [i for i, band in enumerate(bands) if (band.source, band.frame) == (source, frame)]
        with open_raster(source) as dataset:
            sampled = [bands[index].sampled for index in chosen]
            values[chosen] = samplers[frame].read(dataset, sampled, progress)
    return values

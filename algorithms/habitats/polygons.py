"""From a band of class codes to a table of polygons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..grids.blocks import Band, Overview, blocks
from ..grids.spacing import Spacing, ground_spacing
from ..legend import MapClass, are_codes, legend_for
from ..memory import require_memory
from ..progress import Progress
from ..translation import tr
from . import coverage
from .patches import NO_CLASS, Patches, without_specks

MOST_CLASSES = 1000
MOST_POLYGONS = 1_000_000

_MOST_CELLS = 2**31 - 1
_BYTES_PER_CELL = 24
_BYTES_PER_BORDER_SIDE = 150
_BYTES_PER_POLYGON, _BYTES_PER_VERTEX = 2000, 500


@dataclass(frozen=True, eq=False)
class HabitatMap:
    """`legend` has the classes of the raster, even one that lost all its patches."""

    polygons: pd.DataFrame
    table: pd.DataFrame
    legend: list[MapClass]
    overview: Overview
    """Of the classes after merging, as places in `legend`, from 1."""


def habitat_polygons(
    band: Band,
    legend: Sequence[MapClass],
    confidence: Band | None,
    least_m2: float,
    tolerance_m: float,
    progress: Progress,
) -> HabitatMap:
    """`confidence` is on the frame of `band`."""
    reading, merging, tracing, simplifying, measuring = progress.split(2, 2, 6, 3, 1)
    spacing = ground_spacing(band.frame, band.name, progress)
    cell_km2 = spacing.area_km2[:, None]
    image, codes = _read_classes(band, reading)
    legend = legend_for(codes, legend)
    patches = Patches.of(image)
    before = np.bincount(patches.classes, patches.sums(cell_km2), len(legend) + 1)[1:]
    if least_m2:
        patches = _merged(patches, spacing, least_m2 / 1e6, band.name, merging)
    has_class = patches.classes != NO_CLASS
    is_vertex = coverage.vertices_of(patches.image)
    _require_room(band.name, has_class.sum(), is_vertex.sum())
    shapes = coverage.traced(patches, is_vertex, tracing)
    if tolerance_m:
        shapes = coverage.simplified(shapes, spacing, tolerance_m, simplifying)

    names = pd.DataFrame([entry[:2] for entry in legend], columns=["class_code", "class_name"])
    polygons = names.iloc[patches.classes[has_class] - 1].reset_index(drop=True)
    polygons["area_km2"] = coverage.areas_km2(shapes, spacing)
    if confidence:
        polygons["confidence"] = _means(confidence, patches, cell_km2, measuring)[has_class]
    merged_image = patches.classes[patches.image]
    merged = patches.sums(merged_image != image) / patches.sums(np.ones((1, 1)))
    polygons = polygons.assign(
        merged=merged[has_class], geometry=coverage.on_map(shapes, band.frame)
    )
    overview = Overview(band.frame)
    overview.add((slice(0, len(image)), slice(0, image.shape[1])), merged_image)
    polygons = polygons.sort_values(["class_code", "area_km2"], ascending=[True, False])
    return HabitatMap(polygons, _by_class(names, polygons, before), legend, overview)


def _read_classes(band: Band, progress: Progress) -> tuple[np.ndarray, list[int]]:
    """The codes in order, and an image of each cell's place among them, from 1."""
    cells = band.frame.rows * band.frame.columns
    work = tr("{name}, with {cells} cells,", name=band.name, cells=cells)
    remedy = tr("Clip it, or resample it to larger cells.")
    if cells > _MOST_CELLS:
        raise InputError(tr("{work} is too large. {remedy}", work=work, remedy=remedy))
    require_memory(_BYTES_PER_CELL * cells, work, remedy)
    image = np.zeros(band.frame.shape, np.uint16)
    place_of: dict[float, int] = {}
    for block, _ in progress.each(blocks(band.frame)):
        values = band.read(block)
        places, codes = pd.factorize(values.ravel())
        numbers = [place_of.setdefault(c, len(place_of) + 1) for c in codes[: MOST_CLASSES + 1]]
        if len(place_of) > MOST_CLASSES or not are_codes(codes):
            raise InputError(
                tr(
                    "{name} is not a map of classes: it must hold at most {most} different whole "
                    "numbers, of up to seven digits. Classify it first.",
                    name=band.name,
                    most=MOST_CLASSES,
                )
            )
        image[block] = np.array([*numbers, NO_CLASS], np.uint16)[places].reshape(values.shape)
    if not place_of:
        raise InputError(tr("{name} has no cell with a class: all are nodata.", name=band.name))
    in_order = np.append(NO_CLASS, np.argsort(np.argsort(list(place_of))) + 1).astype(np.uint16)
    return in_order[image], sorted(map(int, place_of))


def _merged(
    patches: Patches, spacing: Spacing, least_km2: float, name: str, progress: Progress
) -> Patches:
    image = patches.image
    sides = np.count_nonzero(image[1:] != image[:-1]) + np.count_nonzero(np.diff(image))
    require_memory(
        _BYTES_PER_BORDER_SIDE * int(sides),
        tr("Merging the specks of {name}", name=name),
        tr("Clip it, or resample it to larger cells."),
    )
    merged = without_specks(patches, spacing, least_km2, progress)
    before, after = (np.count_nonzero(each.classes) for each in (patches, merged))
    progress.inform(tr("MIN_AREA leaves {after} of {before} patches.", after=after, before=before))
    is_small = merged.sums(spacing.area_km2[:, None]) < 0.999999 * least_km2
    if alone := np.count_nonzero(merged.classes[is_small]):
        progress.inform(
            tr("{count} patches under MIN_AREA touch only nodata, and are kept.", count=alone)
        )
    return merged


def _require_room(name: str, polygons: int, vertices: int) -> None:
    work = tr("{name}, with {count} polygons,", name=name, count=polygons)
    remedy = tr("Raise MIN_AREA, which merges the small ones.")
    if polygons > MOST_POLYGONS:
        raise InputError(tr("{work} is too large. {remedy}", work=work, remedy=remedy))
    require_memory(_BYTES_PER_POLYGON * polygons + _BYTES_PER_VERTEX * vertices, work, remedy)


def _means(band: Band, patches: Patches, cell_km2: np.ndarray, progress: Progress) -> np.ndarray:
    """By area, over the cells of each patch that have a value."""
    totals, areas = np.zeros((2, len(patches.classes)))
    for block, _ in progress.each(blocks(band.frame)):
        values, part = band.read(block), Patches(patches.image[block], patches.classes)
        weights = np.isfinite(values) * cell_km2[block[0]]
        totals += part.sums(np.where(weights > 0, values, 0) * weights)
        areas += part.sums(weights)
    if not areas[patches.classes != NO_CLASS].any():
        raise InputError(
            tr(
                "{name} has no value where the map has a class. Check its CRS and extent.",
                name=band.name,
            )
        )
    return totals / np.where(areas > 0, areas, np.nan)


def _by_class(names: pd.DataFrame, polygons: pd.DataFrame, raster_km2: np.ndarray) -> pd.DataFrame:
    def summed(values: pd.Series) -> pd.Series:
        return names["class_code"].map(values.groupby(polygons["class_code"]).sum()).fillna(0)

    areas = polygons["area_km2"]
    table = names.assign(polygons=summed(areas.notna()).astype(int), area_km2=summed(areas))
    table = table.assign(share=table["area_km2"] / areas.sum(), raster_km2=raster_km2)
    if "confidence" in polygons:
        known = polygons["confidence"].notna()
        table["confidence"] = summed(polygons["confidence"] * areas) / summed(areas * known)
    return table

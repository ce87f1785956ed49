"""Polygons, such as official sea areas, as a map of classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import shapely
from affine import Affine
from pyproj import CRS
from rasterio.features import rasterize

from ..columns import labels, parse_numbers
from ..errors import InputError, listing
from ..grids.blocks import Band, Block, cut
from ..grids.frame import Frame
from ..grids.overlap import no_overlap
from ..grids.turns import at_every_turn
from ..legend import MapClass, are_codes, distinct_colour
from ..progress import Progress
from ..translation import tr
from .tables import Table

_CELLS_ACROSS = 2000
_EQUAL_AREA = "EPSG:6933"
_VERTICES_ACROSS = 200


@dataclass(frozen=True, eq=False)
class ClassAreas:
    """A code for each row of `table`. Without `has_codes`, they only number the `legend`."""

    table: Table
    codes: np.ndarray
    legend: list[MapClass]
    has_codes: bool

    @classmethod
    def of(cls, table: Table, fields: Sequence[str], progress: Progress) -> "ClassAreas":
        """By the codes or names in `fields`. Without any, each polygon is a class."""
        shapes = table.geometries_in("")
        is_kept = (shapely.get_dimensions(shapes) == 2) & ~shapely.is_empty(shapes)
        if not is_kept.any():
            raise InputError(
                tr("{name} has no polygons. Give polygons or a raster.", name=table.name)
            )
        rows = table.rows[is_kept]
        if fields := [table.field(name) for name in fields] or _usual_field(rows):
            progress.inform(
                tr("The classes of {name} are in {field}.", name=table.name, field=listing(fields))
            )
            names = labels(rows, fields, progress)
            numbers, is_text = parse_numbers(pd.Series(names, name=fields[0]))
        else:
            progress.inform(tr("Each polygon of {name} is a class.", name=table.name))
            names = np.array([f"area {row + 1}" for row in rows.index], object)
            numbers, is_text = np.zeros(len(rows)), np.ones(len(rows), bool)
        has_codes = not is_text.any() and are_codes(numbers[~np.isnan(numbers)])
        legend = []
        if not has_codes:
            places, distinct = pd.factorize(pd.Series(names).mask(names == ""))
            numbers = np.where(places < 0, np.nan, places + 1)
            legend = [MapClass(n + 1, name, distinct_colour(n)) for n, name in enumerate(distinct)]
        # A long, straight side becomes a curve in another CRS.
        west, south, east, north = shapely.total_bounds(shapes[is_kept])
        step = max(east - west, north - south) / _VERTICES_ACROSS
        dense = replace(table, rows=rows, geometry=shapely.segmentize(shapes[is_kept], step))
        return cls(dense, numbers, legend, has_codes)

    def band(self, frame: Frame) -> Band:
        """Each cell takes the class at its centre. Where polygons overlap, the last one counts."""
        copies = at_every_turn(self.table.geometries_in(frame.crs), frame)
        shapes, codes = copies.ravel(), self.codes.repeat(copies.shape[1])
        index = shapely.STRtree(np.where(np.isnan(codes), np.array(None), shapes))

        def read(block: Block) -> np.ndarray:
            part = cut(frame, block)
            image = np.full(part.shape, np.nan, np.float32)
            if near := sorted(index.query(shapely.box(*part.bounds))):
                rasterize(
                    [(shapes[n], codes[n]) for n in near], out=image, transform=part.transform
                )
            return image

        return Band(self.table.name, frame, read)


def frame_over(first: ClassAreas, second: ClassAreas, progress: Progress) -> Frame:
    """Square cells over the extent that the two share. Degrees give way to an equal-area map."""
    crs = first.table.crs or second.table.crs
    if first.table.crs and second.table.crs and CRS(crs).is_geographic:
        crs = _EQUAL_AREA
    boxes = np.array([shapely.total_bounds(s.table.geometries_in(crs)) for s in (first, second)])
    (west, south), (east, north) = boxes[:, :2].max(axis=0), boxes[:, 2:].min(axis=0)
    if not (west < east and south < north):
        raise no_overlap(first.table.name, second.table.name)
    side = max(east - west, north - south) / _CELLS_ACROSS
    rows, columns = (max(1, round(length / side)) for length in (north - south, east - west))
    progress.inform(
        tr("The polygons are compared on {columns} by {rows} cells.", columns=columns, rows=rows)
    )
    return Frame(Affine(side, 0, west, 0, -side, north), crs, rows, columns)


def _usual_field(rows: pd.DataFrame) -> list[str]:
    """`class_name`, as in our habitat polygons; or else the only text field without repeats."""
    if "class_name" in rows:
        return ["class_name"]
    texts = rows.select_dtypes([object, "string"])
    unique = [str(name) for name in texts if texts[name].astype("string").nunique() == len(rows)]
    return unique if len(unique) == 1 else []

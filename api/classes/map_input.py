"""Opens two class maps, rasters or polygons, on one grid."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from os import PathLike
from typing import Any

import pandas as pd

from ...algorithms.class_maps.class_matching import Side
from ...algorithms.errors import InputError
from ...algorithms.grids.overlap import shared_frame
from ...algorithms.io.blocks import open_band, open_classes
from ...algorithms.io.class_areas import ClassAreas, frame_over
from ...algorithms.io.tables import Table
from ...algorithms.raster import Raster
from ..job import Job


def open_sides(
    given: Sequence[tuple[Any, Sequence[str]]],
    side_with_grid: int | None,
    job: Job,
    stack: ExitStack,
) -> list[Side]:
    """Each map comes with its class fields. Against polygons, a raster gives the grid."""
    maps = [_class_map(source, fields, job) for source, fields in given]
    rasters = [each for each in maps if isinstance(each, Raster)]
    bands = [stack.enter_context(open_band(r.source, r.name, r.crs)) for r in rasters]
    if len(bands) == 2:
        frame = shared_frame(bands[0], bands[1], side_with_grid, job.progress)
    elif bands:
        frame = bands[0].frame
    else:
        first, second = (each for each in maps if isinstance(each, ClassAreas))
        frame = frame_over(first, second, job.progress)

    def side(each: Raster | ClassAreas) -> Side:
        if isinstance(each, ClassAreas):
            return Side(each.band(frame), each.legend, each.has_codes)
        band = open_classes(each.source, each.name, each.crs, frame, job.progress)
        return Side(stack.enter_context(band), each.legend)

    return list(map(side, maps))


def _class_map(given: Any, fields: Sequence[str], job: Job) -> Raster | ClassAreas:
    if not isinstance(given, Table | pd.DataFrame):
        try:
            return job.raster_from(given)
        except InputError:
            if (given := _features_in(given, job)) is None:
                raise
    return ClassAreas.of(job.table_from(given), fields, job.progress)


def _features_in(given: Any, job: Job) -> Table | None:
    """A file's name does not tell: a GeoPackage may hold a raster or polygons."""
    with suppress(InputError):
        if isinstance(given, str | PathLike):
            table = job.table_from(given)
            return None if table.geometry is None else table
    return None

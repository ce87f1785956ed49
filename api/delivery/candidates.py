"""The cells among which the next samples are chosen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from pyproj import CRS
from shapely.affinity import translate

from ...algorithms.errors import InputError
from ...algorithms.grids.blocks import cut
from ...algorithms.grids.frame import Frame
from ...algorithms.io.predictors import PredictorBand, read_at
from ...algorithms.io.sediment_maps import mapped_places
from ...algorithms.io.tables import Table
from ...algorithms.progress import Progress
from ...algorithms.sediment.places import Places
from ...algorithms.sediment.survey import encode
from ...algorithms.sediment.trained import SeabedModel
from ...algorithms.translation import tr

_ROCK_PROBABILITY = 0.5


def candidate_cells(
    model: SeabedModel,
    bands: Sequence[PredictorBand],
    grid: Frame,
    area: Table | None,
    count: int,
    progress: Progress,
) -> tuple[Places, np.ndarray]:
    """Random mapped cells, with their features. A grab fails on rock, so that is left out."""
    shape = None
    if area is not None:
        shape = _on_grid(area, grid)
        grid = _around(shape, grid, area.name)
    places = mapped_places(bands, grid, progress, shape, enough=1000)
    if places is None:
        raise InputError(
            tr("Fewer than ten cells have every predictor. Check the rasters, and any AREA.")
        )
    features = encode(model.predictors, read_at(bands, places, progress)).features
    if model.rock:
        is_soft = model.rock.probability(features) < _ROCK_PROBABILITY
        places, features = places.chosen(is_soft), np.ascontiguousarray(features[:, is_soft])
    if len(places.x) < count:
        raise InputError(
            tr(
                "COUNT is {count}, but only {cells} cells can be sampled. Lower it, or widen AREA.",
                count=count,
                cells=len(places.x),
            )
        )
    return places, features


def _on_grid(area: Table, grid: Frame) -> shapely.Geometry:
    shape = area.area(grid.crs)
    if not shape.area:
        raise InputError(tr("{name} has no polygons. Give polygons as AREA.", name=area.name))
    if grid.crs and CRS(grid.crs).is_geographic:  # Its longitudes may run from 0 to 360.
        west, _, east, _ = grid.bounds
        shape = translate(shape, 360 * round(((west + east) / 2 - shape.centroid.x) / 360))
    return shape


def _around(shape: shapely.Geometry, grid: Frame, name: str) -> Frame:
    """The part of the grid that holds a shape, so that a small one gets enough of the draws."""
    corners = shapely.get_coordinates(shape.envelope).T
    columns, rows = replace(grid, transform=~grid.transform).locate(*corners)
    down, across = (
        slice(*np.clip([np.floor(side.min()), np.ceil(side.max())], 0, length).astype(int).tolist())
        for side, length in zip((rows, columns), grid.shape, strict=True)
    )
    if down.start == down.stop or across.start == across.stop:
        raise InputError(tr("{name} lies outside the map. Check its CRS.", name=name))
    return cut(grid, (down, across))

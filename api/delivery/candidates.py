"""The cells among which the next samples are chosen."""

from collections.abc import Sequence

import numpy as np
import shapely

from ...algorithms.errors import InputError
from ...algorithms.grids.blocks import cut
from ...algorithms.grids.frame import Frame
from ...algorithms.grids.turns import at_every_turn
from ...algorithms.io.mapped_places import mapped_places
from ...algorithms.io.predictors import PredictorBand, read_at
from ...algorithms.io.tables import Table
from ...algorithms.progress import Progress
from ...algorithms.sediment.places import Places
from ...algorithms.sediment.schemes import ROCK_THRESHOLD
from ...algorithms.sediment.survey import encode
from ...algorithms.sediment.trained import SeabedModel
from ...algorithms.translation import tr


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
        is_soft = model.rock.probability(features) < ROCK_THRESHOLD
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
    copies = at_every_turn([shape], grid).ravel()
    meets_grid = shapely.intersects(copies, shapely.box(*grid.bounds))
    return shapely.union_all(copies[meets_grid]) if meets_grid.any() else shape


def _around(shape: shapely.Geometry, grid: Frame, name: str) -> Frame:
    """The part of the grid that holds a shape, so that a small one gets enough of the draws."""
    corners = shapely.get_coordinates(shape.envelope).T
    columns, rows = grid.in_pixels(*corners)
    down, across = (
        slice(*np.clip([np.floor(side.min()), np.ceil(side.max())], 0, length).astype(int).tolist())
        for side, length in zip((rows, columns), grid.shape, strict=True)
    )
    if down.start == down.stop or across.start == across.stop:
        raise InputError(tr("{name} lies outside the map. Check its CRS.", name=name))
    return cut(grid, (down, across))

"""The lines of longitude and latitude on a layout's map."""

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsLayoutItemMap,
    QgsLayoutItemMapGrid,
    QgsLineSymbol,
)

from ...algorithms.grids.frame import LON_LAT
from ...algorithms.grids.spacing import is_on_earth
from ...algorithms.sediment.places import Places
from .items import Page, round_step

_LEAST_APART_MM = 22
_STEPS_DEGREES = sorted(
    {count / parts for parts in (3600, 60, 1) for count in (1, 2, 5, 10, 15, 20, 30)} | {60}
)
# Longitudes are written with as few parts as the step needs.
_LABEL = """with_variable('value',
if(@grid_axis = 'x', (@grid_number + 540) % 360 - 180, @grid_number),
with_variable('seconds', round(abs(@value) * 3600),
floor(@seconds / 3600) || '°'{parts} || if(@seconds % 648000 = 0, '',
if(@grid_axis = 'x', if(@value < 0, 'W', 'E'), if(@value < 0, 'S', 'N')))))"""
_MINUTES = " || lpad(floor(@seconds / 60) % 60, 2, '0') || '\N{PRIME}'"
_SECONDS = " || lpad(@seconds % 60, 2, '0') || '\N{DOUBLE PRIME}'"


def add_graticule(page: Page, item: QgsLayoutItemMap, crs: str) -> None:
    """Labelled on the left and below. A map that is not on the Earth gets its own coordinates."""
    grid, extent = item.grid(), item.extent()
    apart = _LEAST_APART_MM * page.zoom * extent.width() / item.rect().width()
    if is_on_earth(crs):
        x, y = extent.center().x(), extent.center().y()
        corner = Places(x + apart * np.array([0, 1, 0]), y + apart * np.array([0, 0, 1]), crs)
        near = corner.to(LON_LAT)
        lon, lat = np.unwrap(near.x, period=360), near.y
        least = (np.hypot(*(axis[1:] - axis[0])) for axis in (lon, lat))
        steps = [next((s for s in _STEPS_DEGREES if s >= each), 60) for each in least]
        parts = _MINUTES * (min(steps) < 1) + _SECONDS * (min(steps) < 1 / 60)
        grid.setCrs(QgsCoordinateReferenceSystem(LON_LAT))
        grid.setAnnotationFormat(QgsLayoutItemMapGrid.AnnotationFormat.CustomFormat)
        grid.setAnnotationExpression(_LABEL.format(parts=parts))
    else:
        steps = [round_step(2.5 * apart)] * 2
        grid.setAnnotationPrecision(0 if steps[0] >= 1 else 3)
    grid.setIntervalX(steps[0])
    grid.setIntervalY(steps[1])
    grid.setLineSymbol(QgsLineSymbol.createSimple({"color": "40,40,40,90", "width": "0.1"}))
    grid.setAnnotationEnabled(True)
    grid.setAnnotationTextFormat(page.font(7))
    grid.setAnnotationFrameDistance(1.2 * page.zoom)
    sides, shows = QgsLayoutItemMapGrid.BorderSide, QgsLayoutItemMapGrid.DisplayMode
    for side, shown in (
        (sides.Left, shows.LatitudeOnly),
        (sides.Bottom, shows.LongitudeOnly),
        (sides.Right, shows.HideAll),
        (sides.Top, shows.HideAll),
    ):
        grid.setAnnotationDisplay(shown, side)
    grid.setAnnotationDirection(QgsLayoutItemMapGrid.AnnotationDirection.Vertical, sides.Left)
    grid.setEnabled(True)
    item.updateBoundingRect()

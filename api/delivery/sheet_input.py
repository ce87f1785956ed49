"""Reads the rasters and the samples of a printed map."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ...algorithms.errors import InputError
from ...algorithms.grids.blocks import Band
from ...algorithms.grids.overlap import shared_frame
from ...algorithms.io.blocks import numbered_band, open_bands
from ...algorithms.io.sample_tables import point_coordinates
from ...algorithms.map_sheet import Panel, read_panel
from ...algorithms.progress import Progress
from ...algorithms.raster import Raster
from ...algorithms.sediment.places import Places
from ...algorithms.sediment.schemes import SCHEMES
from ...algorithms.sediment.trained import SeabedModel
from ...algorithms.translation import tr
from ...reports.seabed_words import part_titles
from ..job import Job

_WIDTH = "_width"
_MOST_INSET_CLASSES = 6


def read_panels(given: Any, number: int, confidence: Any, job: Job) -> tuple[Panel, Panel | None]:
    """The map, and the inset if there is one."""
    raster, (_, first, second, _) = job.raster_from(given), job.progress.split(1, 8, 8, 13)
    with open_bands(raster.source, raster.name, raster.crs, job.progress) as bands:
        band = numbered_band(bands, number, raster.name)
        name, unit = bands[number - 1][0], band.attributes.units
        heading = _subject(name or raster.name) + f" ({unit})" * bool(unit)
        main = read_panel(raster, band, number, heading, first)
    if confidence is None:
        return main, None
    return main, _inset(job.raster_from(confidence), band, name, second)


def sample_places(given: Any, model: SeabedModel | None, main: Panel, job: Job) -> Places | None:
    """The samples that lie on the map, in its CRS."""
    frame, places = main.overview.frame, model.places if model else None
    if given is not None:
        table = job.table_from(given)
        x, y = point_coordinates(shapely.get_parts(table.geometries_in(frame.crs)))
        places = Places(x, y, frame.crs)
    if places is None:
        if model:
            job.progress.warn(tr("The model holds no positions. To show samples, give SAMPLES."))
        return None
    rows, columns = places.in_pixels(frame)
    is_on = ~np.isnan(rows)
    if not is_on.any() and given is not None:
        raise InputError(
            tr("No point of {name} lies on the map. Check its geometry and CRS.", name=table.name)
        )
    if not is_on.any():
        job.progress.warn(tr("No sample of the model lies on the map. Is it the right model?"))
        return None
    if not is_on.all():
        job.progress.inform(tr("{count} samples lie outside the map.", count=(~is_on).sum()))
    x, y = frame.locate(columns[is_on], rows[is_on])
    return Places(x, y, frame.crs)


def _inset(raster: Raster, of_map: Band, subject: str, progress: Progress) -> Panel:
    """The inset, from the band with the confidence or the interval's width of the mapped band."""
    with open_bands(raster.source, raster.name, raster.crs, progress) as bands:
        names = [name for name, _ in bands]
        widths = [name for name in reversed(names) if name.endswith(_WIDTH)]
        name = next(n for n in (subject + _WIDTH, subject, *widths, names[0]) if n in names)
        number = names.index(name) + 1
        shared_frame(of_map, band := bands[number - 1][1])
        panel = read_panel(raster, band, number, raster.name, progress)
    if name.endswith(_WIDTH):
        heading = tr("Width of the 95% interval: {name}", name=_subject(name.removesuffix(_WIDTH)))
        return replace(panel, heading=heading, classes=(), is_error=True)
    is_share = np.nanmin(panel.overview.image) >= 0 and np.nanmax(panel.overview.image) <= 1
    if is_share and not raster.legend:
        return replace(panel, heading=tr("Confidence"), classes=())
    if len(panel.classes) > _MOST_INSET_CLASSES:
        raise InputError(
            tr(
                "{name} is a map of classes. Give a map of confidence for the inset.",
                name=raster.name,
            )
        )
    return replace(panel, heading=_subject(name or raster.name))


def _subject(band_name: str) -> str:
    titles = {scheme.key: scheme.title for scheme in SCHEMES} | part_titles()
    return titles.get(band_name, band_name)

"""The series in one raster file, whose bands are its steps."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from rasterio.enums import Interleaving
from rasterio.windows import Window

from ...grids.frame import Frame
from ...missing import Packing
from ...timeaxis import TimeAxis
from ...translation import tr
from ..name_dates import looks_dated, without_dates
from ..rasters import frame_of, open_raster, read_bands, require_place_on_earth
from .cf_time import decode
from .coverage import coverage_of, spread_over
from .dating import BAND_NAME, named_dates
from .layout import from_frame
from .piece import Found, Layout, NotACube, Piece, ReadBox

Tags = Mapping[str, str]

_TRAILING_NUMBER = re.compile(r"\d+$")


def scan_raster(path: str, crs: str, layouts: dict[Frame, Layout]) -> Found:
    """The variable is the file's name, less any date, so that a series of files joins.

    GRIB names its own variables. Dates in the names of files are read when the files are joined.
    """
    with open_raster(path) as dataset:
        frame, units, file_tags = frame_of(dataset), dataset.units, dataset.tags()
        descriptions = [text or "" for text in dataset.descriptions]
        tags = [dataset.tags(band) for band in dataset.indexes]
        packings = list(map(Packing, dataset.dtypes, dataset.scales, dataset.offsets))
        # A block of a pixel-interleaved file holds every band.
        chunk_steps = dataset.count if dataset.interleaving == Interleaving.pixel else 1
        chunk_box = dataset.block_shapes[0]
    frame = replace(frame, crs=crs or frame.crs)
    require_place_on_earth(path, frame.crs)
    variables = _grib_variables(tags) or {_name_of(path, len(tags)): list(range(len(tags)))}
    found: dict[str, Piece | NotACube | None] = {}
    for name, bands in variables.items():
        try:
            if frame not in layouts:
                layouts[frame] = from_frame(frame)
            time = _tagged_time([tags[band] for band in bands], file_tags)
        except NotACube as reason:
            found[name] = reason
            continue
        time = time or _described_time(path, [descriptions[band] for band in bands], file_tags)
        attributes = {"units": units[bands[0]] or tags[bands[0]].get("GRIB_UNIT", "").strip("[]")}
        if len(bands) == 1:
            attributes[BAND_NAME] = descriptions[bands[0]]
        reader = partial(_reader, path, [band + 1 for band in bands])
        found[name] = Piece(
            path,
            name,
            layouts[frame],
            time,
            reader,
            attributes=attributes,
            chunk_steps=chunk_steps,
            chunk_box=chunk_box,
            packing=packings[bands[0]],
        )
    return found


def _name_of(path: str, band_count: int) -> str:
    """Single bands without dates are ordered by the number that ends their name."""
    stem = Path(path).stem
    name = without_dates(stem)
    if band_count == 1 and name == stem:
        name = _TRAILING_NUMBER.sub("", name)
    return name.strip("-_. ") or "raster"


def _grib_variables(tags: Sequence[Tags]) -> dict[str, list[int]]:
    """The bands of each GRIB element. Its level is added to its name if there are several."""
    if not all("GRIB_ELEMENT" in band for band in tags):
        return {}
    elements: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, band in enumerate(tags):
        elements[band["GRIB_ELEMENT"]][band.get("GRIB_SHORT_NAME", "")].append(number)
    return {
        element if len(levels) == 1 else f"{element}_{level}": bands
        for element, levels in elements.items()
        for level, bands in levels.items()
    }


def _tagged_time(tags: Sequence[Tags], file_tags: Tags) -> TimeAxis | None:
    """The times that GDAL notes for the bands of GRIB and NetCDF, and keeps in copies of them."""
    if all("GRIB_VALID_TIME" in band for band in tags):
        key, attributes = "GRIB_VALID_TIME", {"units": "seconds since 1970-01-01"}
    else:
        axes = (key.removesuffix("#units") for key, text in file_tags.items() if " since " in text)
        axis = next((a for a in axes if all(f"NETCDF_DIM_{a}" in band for band in tags)), None)
        if axis is None:
            return None
        key = f"NETCDF_DIM_{axis}"
        attributes = {name: file_tags.get(f"{axis}#{name}", "") for name in ("units", "calendar")}
    try:
        numbers = np.array([band[key].removesuffix("sec UTC") for band in tags], float)
    except ValueError:
        raise NotACube(tr("the {tag} of its bands is not a number", tag=key)) from None
    return decode(numbers, attributes)


def _described_time(path: str, descriptions: Sequence[str], file_tags: Tags) -> TimeAxis:
    file, steps = Path(path), TimeAxis.undated(len(descriptions))
    place = tr("the bands' descriptions of {file}", file=file.name)
    if len(set(descriptions)) > 1 and (named := named_dates([descriptions], place)):
        return named.time
    # Tags are often copied from another file, so names come first.
    if not looks_dated(f"{file.stem} {descriptions[0]}"):
        own = {key.removeprefix("NC_GLOBAL#"): text for key, text in file_tags.items()}
        if coverage := coverage_of(own):
            return spread_over(coverage, steps, file.name)
    return steps


@contextmanager
def _reader(path: str, bands: Sequence[int]) -> Iterator[ReadBox]:
    with open_raster(path) as dataset:

        def read(steps: slice, levels: slice, box: tuple[slice, ...]) -> np.ndarray:
            return read_bands(dataset, bands[steps], Window.from_slices(*box))[:, None]

        yield read

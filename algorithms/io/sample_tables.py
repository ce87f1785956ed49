"""The positions and the predictor fields of a table of samples."""

import re

import numpy as np
import pandas as pd
import shapely

from ..columns import labels, measured_values, parse_numbers
from ..errors import InputError, listing
from ..grids.frame import LON_LAT
from ..missing import CATEGORIES, blank_codes
from ..progress import Progress
from ..translation import tr
from .tables.table import without_unit

_COORDINATE_NAMES = (
    (
        "(decimal)?(longitude|long|lon|lng)(dd|deg|wgs84|dms|dd?m|[ew])?",
        "(decimal)?(latitude|lat)(dd|deg|wgs84|dms|dd?m|n)?",
    ),
    ("easting", "northing"),
    ("x", "y"),
)
_MINUTE_NAMES = "(lat|lon)[a-z]*min(utes?|s)?"


def point_coordinates(geometries: np.ndarray) -> np.ndarray:
    """x and y, (2, rows). NaN for no geometry, and for one of several points."""
    is_single = shapely.get_num_coordinates(geometries) == 1
    coordinates = np.full((2, len(geometries)), np.nan)
    coordinates[:, is_single] = shapely.get_coordinates(geometries[is_single]).T
    return coordinates


def coordinate_fields(names: list[str]) -> list[str]:
    """The two fields whose names say that they hold x and y, or none.

    >>> coordinate_fields(["X", "Y", "decimalLatitude", "decimalLongitude"])
    ['decimalLongitude', 'decimalLatitude']
    """
    for pair in _COORDINATE_NAMES:
        found = [[name for name in names if re.fullmatch(usual, _plain(name))] for usual in pair]
        if all(len(fields) == 1 for fields in found):
            return [fields[0] for fields in found]
    return []


def refuse_split_degrees(rows: pd.DataFrame, xy: np.ndarray, table_name: str) -> None:
    """Whole degrees alone, beside fields of minutes, would misplace every position."""
    minutes = [name for name in rows if re.fullmatch(_MINUTE_NAMES, _plain(name))]
    if minutes and not np.nansum(xy % 1):
        raise InputError(
            tr(
                "In {table}, the positions are split into degrees and minutes ({fields}). Add "
                "fields of decimal degrees in their place.",
                table=table_name,
                fields=listing(minutes),
            )
        )


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", without_unit(name).lower())


def assumed_crs(
    coordinates: np.ndarray, of_rasters: set[str], table_name: str, progress: Progress
) -> str:
    """For positions that state none: WGS 84 if they can be degrees, or else the rasters' CRS."""
    if _are_degrees(coordinates):
        progress.inform(
            tr("{table} has no CRS. Its positions are read as WGS 84 degrees.", table=table_name)
        )
        return LON_LAT
    if not of_rasters:
        progress.inform(
            tr("{table} has no CRS. Its positions are read as metres.", table=table_name)
        )
        return ""
    if len(of_rasters) == 1:
        progress.inform(
            tr("{table} has no CRS. It is given that of the rasters.", table=table_name)
        )
        return next(iter(of_rasters))
    raise InputError(
        tr(
            "{table} has no CRS, and the rasters have several. Give its own as SAMPLE_CRS.",
            table=table_name,
        )
    )


def _are_degrees(coordinates: np.ndarray) -> bool:
    """Whether most could be longitudes and latitudes."""
    x, y = np.abs(coordinates[:, ~np.isnan(coordinates).any(axis=0)])
    return 2 * ((x <= 360) & (y <= 90)).sum() > len(x)


def field_values(
    column: pd.Series, is_categorical: bool, table_name: str, progress: Progress
) -> tuple[np.ndarray, bool]:
    """A predictor's values, and whether they are categories, as a field of words always is."""
    numbers, is_text = parse_numbers(column)
    is_number = ~np.isnan(numbers)
    if is_text.any() and (is_categorical or not is_number.any()):
        if not is_categorical:
            progress.inform(tr("{name} holds words, so it is categorical.", name=column.name))
        words = labels(column.to_frame(), [str(column.name)], progress)
        return np.where(is_text | is_number, words, np.nan), True
    if is_categorical:
        blank_codes(numbers, str(column.name), progress.warn, plausible=CATEGORIES)
    else:
        numbers = measured_values(column, table_name, progress)
    if not is_number.any():
        raise InputError(
            tr(
                "In {table}, the field {name} is empty. Remove it from the predictors.",
                table=table_name,
                name=column.name,
            )
        )
    return numbers.astype(np.float32), is_categorical

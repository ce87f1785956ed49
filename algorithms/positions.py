"""Positions as people write them: with hemisphere letters, or in degrees, minutes and seconds."""

import re

import numpy as np
import pandas as pd

from .columns import parse_numbers
from .units import WEST_OR_SOUTH

_PART = r"\d+(?:\.\d+)?"
_DEGREE, _MINUTE, _SECOND = "°º˚", "'\u2019\u2032\u00b4", '"\u201d\u2033'
_ANGLE = (
    rf"^(?P<before>[NSEW])?\s*(?P<sign>[+-])?\s*(?P<degrees>{_PART})"
    rf"(?:(?:\s*[{_DEGREE}d:-]\s*|\s+)(?P<minutes>{_PART})"
    rf"(?:(?:\s*[{_MINUTE}m:-]\s*|\s+)(?P<seconds>{_PART}))?)?"
    rf"\s*(?:[{_DEGREE}{_MINUTE}{_SECOND}]*|[dms](?=\s*[NSEW]))\s*(?P<after>[NSEWnsew])?$"
)
# Not lat_s, which may be where a tow starts, nor a note on signs such as (°N/°S).
_NAMED_WEST_OR_SOUTH = re.compile(
    r"((?i:(lon|lat)[a-z]*[ _](w|west|south)|[(\[](w|west|s|south))"
    rf"|(?<![/-])({WEST_OR_SOUTH}))[)\]]?$"
)


def parse_positions(first: pd.Series, second: pd.Series) -> np.ndarray:
    """x and y, (2, rows), with NaN for what is no position. `first` is x, unless it says N or S.

    >>> parse_positions(pd.Series(["3°45'W", "2.5"]), pd.Series(["54 30 36 N", "S 1,5"]))
    array([[-3.75,  2.5 ],
           [54.51, -1.5 ]])
    """
    (x, x_letters), (y, y_letters) = _coordinates(first), _coordinates(second)
    if _mostly(x_letters, "NS") and _mostly(y_letters, "EW"):
        x, x_letters, y, y_letters = y, y_letters, x, x_letters
    x[np.isin(x_letters, ["N", "S"])] = np.nan
    y[np.isin(y_letters, ["E", "W"])] = np.nan
    return np.array([x, y])


def _mostly(letters: np.ndarray, pair: str) -> bool:
    return 2 * np.isin(letters, list(pair)).sum() > (letters != "").sum()


def _coordinates(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The signed values, and the hemisphere letter of each, or "" if it has none."""
    values, is_text = parse_numbers(column)
    letters = np.full(len(column), "")
    has_sign = values < 0
    if is_text.any():
        text = column[is_text].astype("string").str.strip()
        parts = text.str.replace(",", ".").str.replace("−", "-").str.extract(_ANGLE)
        written = (parts.before.fillna("") + parts.after.fillna("")).str.upper()
        letters[is_text] = written.to_numpy("U1")
        has_sign[is_text] = parts.sign.isin(["-"]) | written.isin(["S", "W"])
        angles = np.where(written.str.len() > 1, np.nan, _degrees(parts))
        values[is_text] = np.where(has_sign[is_text], -angles, angles)
    if _NAMED_WEST_OR_SOUTH.search(str(column.name)) and not has_sign.any():
        values[letters == ""] *= -1
    return values, letters


def _degrees(parts: pd.DataFrame) -> np.ndarray:
    """Only the last of degrees, minutes and seconds may have decimals."""
    numbers = parts[["degrees", "minutes", "seconds"]].astype("Float64")
    degrees, minutes, seconds = numbers.to_numpy(float, na_value=np.nan).T
    is_wrong = (minutes > 60) | (seconds > 60)
    is_wrong |= (degrees % 1 > 0) & ~np.isnan(minutes) | (minutes % 1 > 0) & ~np.isnan(seconds)
    total = degrees + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    return np.where(is_wrong, np.nan, total)

"""Finds and decodes the time axis of a NetCDF variable."""

import re
from collections.abc import Collection, Hashable

import cftime
import numpy as np
import xarray as xr

from ...timeaxis import TimeAxis
from ...translation import tr
from .piece import NotACube

_TIME_NAMES = r"t|.*time.*|.*date.*|steps?|(year|month|day)s?|band|record"
_DATED_UNITS = re.compile(r"\s*(\w+?)s?\s+since\s+(.+)", re.IGNORECASE)
_CALENDARS = {"gregorian": "standard", "365_day": "noleap", "366_day": "all_leap"}


def find_time(
    dataset: xr.Dataset, variable: xr.Variable, dimensions: Collection[Hashable]
) -> tuple[TimeAxis, Hashable | None]:
    """The time axis among `dimensions`, and its dimension; None for a single dated map."""
    # NEMO's true time is beside its dimension, in time_centered.
    dated = [
        (other.ndim, name in variable.dims, other)
        for name, other in dataset.variables.items()
        if other.ndim <= 1
        and set(other.dims) <= set(dimensions)
        and _DATED_UNITS.match(str(other.attrs.get("units", "")))
        and "reference" not in f"{name} {other.attrs.get('standard_name')}"
        and (other.ndim == 1 or _is_time(name, other))
    ]
    plain = [name for name in dimensions if _is_time(name, dataset.variables.get(name))]
    if dated:
        best = max(dated, key=lambda entry: entry[:2])[2]
        if best.ndim or not plain:
            return _decode(dataset, best), (best.dims[0] if best.ndim else None)
    if not plain:
        raise NotACube(tr("it has no time axis"))
    steps = dataset.variables.get(plain[0])
    if steps is None or steps.dtype.kind not in "iuf" or not np.isfinite(steps.values).all():
        return TimeAxis.undated(variable.sizes[plain[0]]), plain[0]
    if "%Y%m%d" in str(steps.attrs.get("units")):
        dates = [cftime.datetime(n // 10000, n // 100 % 100, n % 100) for n in steps.values // 1]
        return TimeAxis(TimeAxis.from_dates(dates).days + steps.values % 1, "standard"), plain[0]
    return TimeAxis(steps.values.astype(float)), plain[0]


def _is_time(dimension: Hashable, axis: xr.Variable | None) -> bool:
    declared = axis is not None and str(axis.attrs.get("axis")).upper() == "T"
    return declared or re.fullmatch(_TIME_NAMES, str(dimension).lower()) is not None


def _decode(dataset: xr.Dataset, axis: xr.Variable) -> TimeAxis:
    units = str(axis.attrs["units"])
    calendar = str(axis.attrs.get("calendar", "standard")).strip().lower()
    calendar = _CALENDARS.get(calendar, calendar)
    stamps = _within_bounds(dataset, axis)
    if not (stamps.size and np.isfinite(stamps).all()):
        raise NotACube(tr("its time axis is empty or has blank entries"))
    unit, origin = _DATED_UNITS.findall(units)[0]
    if re.match(r"0+-", origin) and calendar == "standard":
        calendar = "proleptic_gregorian"  # The standard calendar has no year 0.
    try:
        if unit.lower() in ("month", "year"):
            months = stamps * (12 if unit.lower() == "year" else 1)
            return _months_after(cftime.num2date(0, f"days since {origin}", calendar), months)
        return TimeAxis.from_dates(cftime.num2date(stamps, f"{unit}s since {origin}", calendar))
    except (ValueError, OverflowError, TypeError) as error:
        raise NotACube(
            tr(
                'its time, in "{units}" on the calendar "{calendar}", cannot be decoded',
                units=units,
                calendar=calendar,
            )
        ) from error


def _within_bounds(dataset: xr.Dataset, axis: xr.Variable) -> np.ndarray:
    """A mean stamped at the end of its period moves to the middle, and so into its own month."""
    stamps = np.atleast_1d(axis.values).astype(float)
    bounds = dataset.variables.get(axis.attrs.get("bounds", ""))
    if bounds is None or bounds.shape != (len(stamps), 2):
        return stamps
    return np.where(stamps == bounds.values[:, 1], bounds.values.astype(float).mean(1), stamps)


def _months_after(origin: cftime.datetime, months: np.ndarray) -> TimeAxis:
    """Calendar months, as those who write "months since" mean them."""
    whole = np.floor(months + 1e-3).astype(int)
    firsts = [
        origin.replace(
            year=origin.year + month // 12, month=month % 12 + 1, day=min(origin.day, 28)
        )
        for month in whole + origin.month - 1
    ]
    axis = TimeAxis.from_dates(firsts)
    return TimeAxis(axis.days + np.maximum(months - whole, 0) * 28, axis.calendar)

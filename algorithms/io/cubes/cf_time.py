"""Finds and decodes the time axis of a NetCDF variable."""

import re
from collections.abc import Collection, Hashable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ...errors import InputError
from ...intervals import SECOND
from ...timeaxis import TimeAxis
from ...translation import tr
from .. import dates
from ..epochs import DATED_UNITS, since_epoch
from ..name_dates import looks_dated
from ..time_fields import DAY_OF_YEAR_NAMES, named_like, part_fields
from .coverage import coverage_of, spread_over
from .piece import NoSteps, NotACube
from .sources import AnyDataset

_TIME_NAMES = r"t|.*time.*|.*date.*|steps?|(year|month|day)s?|band|record"
_LONGEST_COVERAGE_DAYS = 100


def find_time(
    dataset: AnyDataset, variable: xr.Variable, dimensions: Collection[Hashable]
) -> tuple[TimeAxis, Hashable | None]:
    """The time axis among `dimensions`, and its dimension; None for a single map.

    Steps that only the file's name can date are left undated: that takes the whole set of files.
    """
    # Where the dimension has no dates, they may be beside it, as in NEMO's time_centered.
    dated = [
        (other.ndim, name in variable.dims, other)
        for name, other in dataset.variables.items()
        if other.ndim <= 1
        and set(other.dims) <= set(dimensions)
        and DATED_UNITS.match(_units(other.attrs))
        and "reference" not in f"{name} {other.attrs.get('standard_name')}"
        and (other.ndim == 1 or _is_time(name, other))
    ]
    plain = [name for name in dimensions if _is_time(name, dataset.variables.get(name))]
    if dated:
        best = max(dated, key=lambda entry: entry[:2])[2]
        if best.ndim or not plain:
            time = _with_bounds(dataset, best, decode(best.values, best.attrs))
            return time, (best.dims[0] if best.ndim else None)
    if plain:
        return _without_epoch(dataset, plain[0]), plain[0]
    # Beside a series, a map without time is something fixed, such as the depth.
    if not any(_is_time(name, dataset.variables.get(name)) for name in dataset.sizes):
        coverage, is_named = coverage_of(dataset.attrs), looks_dated(_source(dataset).stem)
        if coverage and not (is_named and _is_long(coverage)):
            return coverage, None
        if is_named:
            return TimeAxis.undated(1), None
    raise NoSteps(tr("it has no time axis, and no date in its file's attributes or name"))


def decode(numbers: np.ndarray, attributes: Mapping[Any, Any]) -> TimeAxis:
    """Numbers whose attributes give units such as "days since 2001-01-01", and a calendar."""
    units, calendar = _units(attributes), _calendar(attributes)
    stamps = np.ravel(numbers).astype(float)
    if not (stamps.size and np.isfinite(stamps).all()):
        refusal = NotACube if stamps.size else NoSteps
        raise refusal(tr("its time axis is empty or has blank entries"))
    if (time := since_epoch(stamps, units, calendar)) is None:
        raise NotACube(
            tr(
                'its time, in "{units}" on the calendar "{calendar}", cannot be decoded',
                units=units,
                calendar=calendar,
            )
        )
    return time


def _is_time(dimension: Hashable, axis: xr.Variable | None) -> bool:
    declared = axis is not None and str(axis.attrs.get("axis")).upper() == "T"
    return declared or re.fullmatch(_TIME_NAMES, str(dimension).lower()) is not None


def _units(attributes: Mapping[Any, Any]) -> str:
    """Ferret and IOIPSL may give the epoch in an attribute of its own."""
    units, origin = str(attributes.get("units", "")), attributes.get("time_origin")
    if origin and units.isalpha():
        (parts,) = dates.from_text([str(origin)])
        return "{} since {:04.0f}-{:.0f}-{:.0f} {:.0f}:{:.0f}:{:.0f}".format(units, *parts)
    return units


def _calendar(attributes: Mapping[Any, Any]) -> str:
    return dates.calendar_named(
        str(attributes.get("calendar", attributes.get("calendar_type", "")))
    )


def _source(dataset: AnyDataset) -> Path:
    return Path(dataset.encoding.get("source", ""))


def _is_long(coverage: TimeAxis) -> bool:
    """Whether the coverage is too long for one step, as in a file cut from a longer record."""
    return coverage.bounds is not None and np.ptp(coverage.bounds) > _LONGEST_COVERAGE_DAYS


def _without_epoch(dataset: AnyDataset, dimension: Hashable) -> TimeAxis:
    """Dates as text or as digits, on the axis or beside it; or else the axis's plain numbers."""
    along = {
        name: other
        for name, other in dataset.variables.items()
        if other.dims == (dimension,)
        and (name == dimension or re.search("(?i)date|time", str(name)))
    }
    for name in sorted(along, key=lambda name: name != dimension):
        if time := _written_dates(along[name]):
            return _with_bounds(dataset, along[name], time)
    if time := _from_years_and_months(dataset, dimension):
        return time
    for name, other in along.items():
        if _resembles_dates(other):
            raise InputError(
                tr(
                    "In {path}, {name} holds values such as {value}, which look like dates but "
                    'cannot all be read as such. Give it units such as "days since 2001-01-01".',
                    path=_source(dataset).name,
                    name=name,
                    value=other.values[-1],
                )
            )
    steps, count = along.get(dimension), dataset.sizes[dimension]
    time = TimeAxis.undated(count)
    if (
        steps is not None
        and steps.dtype.kind in "iuf"
        and np.isfinite(steps.values).all()
        and count
    ):
        time = dates.numbered_axis(steps.values.astype(float))
    if coverage := coverage_of(dataset.attrs):
        return spread_over(coverage, time, _source(dataset).name)
    return time


def _written_dates(axis: xr.Variable) -> TimeAxis | None:
    values, parts = axis.values, None
    if values.dtype.kind in "SUO":
        try:
            parts = dates.from_text(values.astype(str).tolist())
        except dates.AmbiguousOrder:
            return None
    elif re.search("(?i)%Y%m%d|yyyymmdd(?!h)", _units(axis.attrs)) and (values < 1e8).all():
        parts = dates.from_digits(values.astype(float), 8)  # Model years have fewer digits.
    elif values.dtype.kind in "iuf":
        parts = dates.from_numbers(values.astype(float))
    if parts is None or not len(parts):
        return None
    time = dates.dated_axis(parts, [_calendar(axis.attrs)])
    return time if time or "calendar" in axis.attrs else dates.dated_axis(parts)


def _from_years_and_months(dataset: AnyDataset, dimension: Hashable) -> TimeAxis | None:
    """From variables that are named as a table's fields are. Unusable finer ones are left out."""
    beside = {
        str(name): other
        for name, other in dataset.variables.items()
        if other.dims == (dimension,) and other.dtype.kind in "iuf"
    }
    if len(fields := part_fields(list(beside))) < 2:
        return None
    numbers = np.array([beside[name].values for name in fields], float)
    if named_like(fields, DAY_OF_YEAR_NAMES):
        return dates.dated_axis(dates.from_day_of_year(*numbers))
    for count in range(len(fields), 1, -1):
        parts = np.full((numbers.shape[1], len(dates.PARTS)), np.nan)
        parts[:, :count] = numbers[:count].T
        if time := dates.dated_axis(dates.completed(parts)):
            return time
    return None


def _resembles_dates(axis: xr.Variable) -> bool:
    if axis.dtype.kind in "SUO":
        return any(map(looks_dated, axis.values.astype(str)))
    names_epoch = re.search(r"\d{4}-\d|(?i:julian|yymm|%Y%m)", _units(axis.attrs)) is not None
    return names_epoch or dates.resemble_dates(axis.values.astype(float))


def _with_bounds(dataset: AnyDataset, axis: xr.Variable, time: TimeAxis) -> TimeAxis:
    """A mean stamped at the end of its period moves to the middle, and so into its own month."""
    bounds = _declared_bounds(dataset, axis, time.calendar)
    if bounds is None and len(time) == 1:
        coverage = coverage_of(dataset.attrs, time.calendar)
        bounds = coverage.bounds if coverage and not _is_long(coverage) else None
    if bounds is None:
        is_lost = "bounds" in axis.attrs
        return (
            TimeAxis(time.days, time.calendar, np.full((len(time), 2), np.nan)) if is_lost else time
        )
    starts, ends = bounds.T
    if ((time.days < starts - SECOND) | (time.days > ends + SECOND)).any():
        return time
    at_end = np.abs(time.days - ends) < SECOND
    return TimeAxis(np.where(at_end, bounds.mean(axis=1), time.days), time.calendar, bounds)


def _declared_bounds(
    dataset: AnyDataset, axis: xr.Variable, calendar: str | None
) -> np.ndarray | None:
    """The variable that the axis names, or else one whose own name says that it holds bounds."""
    named = axis.attrs.get("bounds", "")
    unnamed = [
        name
        for name, other in dataset.variables.items()
        if re.search(r"(?i)b(ou)?nds?$", str(name))
        and axis.ndim
        and other.dims[:1] == axis.dims
        and "clim" not in str(name).lower()
    ]
    for name in [named] if named in dataset.variables else unnamed:
        bounds = dataset.variables[name]
        if bounds.shape[-1:] == (2,) and bounds.size == 2 * axis.size:
            own = bounds.attrs if DATED_UNITS.match(_units(bounds.attrs)) else axis.attrs
            try:
                edges = decode(bounds.values, {"units": _units(own), "calendar": calendar})
            except NotACube:
                continue
            return np.sort(edges.days.reshape(-1, 2))
    return None

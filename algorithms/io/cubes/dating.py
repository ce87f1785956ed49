"""What only the whole set of a series' files can tell about its time."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError, listing
from ...intervals import SECOND, calendar_intervals, resolution_of
from ...progress import SILENT, Progress
from ...timeaxis import TimeAxis, month_starts
from ...translation import tr
from ..dates import AmbiguousOrder
from ..name_dates import NamedDates, UnreadDates, dates_in, short_date_in
from .coverage import are_years, spread_over
from .piece import Piece

BAND_NAME = "band_description"
"""In a piece's attributes, this holds the description of a raster's only band."""

REAL_CALENDARS = {"standard", "proleptic_gregorian"}


def without_lone_maps(
    pieces: Mapping[str, list[Piece]], progress: Progress = SILENT
) -> dict[str, list[Piece]]:
    """If there are series, drop the variables that have only one map, such as the depth."""
    series = {name: own for name, own in pieces.items() if sum(len(p.time) for p in own) > 1}
    if series and (lone := [name for name in pieces if name not in series]):
        progress.warn(tr("Left out, as each has a single map: {names}.", names=listing(lone)))
    return series or dict(pieces)


def refuse_short_dates(pieces: Mapping[str, list[Piece]]) -> None:
    """Refuses names with two-digit years, such as sst_01_03. Each year would be a variable."""
    maps = (p for own in pieces.values() for p in own if len(p.time) == 1 and not p.time.is_dated)
    if name := short_date_in(sorted({Path(piece.path).stem for piece in maps})):
        raise InputError(_unread(tr("the names of the files"), name))


def _unread(place: str, name: object) -> str:
    return tr(
        "Dates seem to be in {place}, but {name} cannot be read as the others or as a "
        "date. Write them all as year-month-day, such as 2001-06-30. If the steps have no "
        "dates, number them from 1.",
        place=place,
        name=name,
    )


def named_dates(choices: Sequence[Sequence[str]], place: str) -> NamedDates | None:
    """The dates of the first list of names that tells most steps apart. `place` is for messages."""
    found: list[NamedDates] = []
    refusal = None
    for names in choices:
        try:
            found += filter(None, [dates_in(names)])
        except AmbiguousOrder:
            refusal = refusal or tr(
                "The dates in {place}, such as {name}, may have the day or the month first. "
                "Write them as year-month-day, such as 2001-06-30.",
                place=place,
                name=names[-1],
            )
        except UnreadDates as name:
            refusal = refusal or _unread(place, name)
    best = max(found, key=_distinct_steps, default=None)
    if refusal and (best is None or _distinct_steps(best) < len(best.time)):
        raise InputError(refusal)
    return best


def dated_by_names(pieces: list[Piece]) -> list[Piece]:
    """Give undated pieces the dates in the names of their bands, files or folders."""
    if all(piece.time.is_dated or are_years(piece.time) for piece in pieces):
        return pieces
    paths = [Path(piece.path).with_suffix("") for piece in pieces]
    choices = [
        [str(piece.attributes.get(BAND_NAME, "")) for piece in pieces],
        [path.name for path in paths],
    ]
    if len(set(choices[1])) < len(set(paths)):
        shared = len(os.path.commonprefix([path.parts for path in paths]))
        choices.append(["/".join(path.parts[shared:]) for path in paths])
    named = named_dates(choices, tr("the names of the files of {name}", name=pieces[0].name))
    if named is None:
        return pieces
    dated = []
    for index, piece in enumerate(pieces):
        period = named.time[index : index + 1]
        if len(piece.time) > 1:
            period = replace(period, bounds=named.spans[index : index + 1])
        dated.append(replace(piece, time=spread_over(period, piece.time, Path(piece.path).name)))
    return dated


def with_end_stamps_moved(time: TimeAxis, first: Piece, progress: Progress) -> TimeAxis:
    """Means that run from one step after a new year to a new year are stamped at their ends.

    CESM writes months so. Other steps also need a sign of a model's means: lost bounds, a mean
    in `cell_methods`, or a model's calendar.
    """
    resolution = resolution_of(time)
    if time.has_bounds or resolution in ("year", "step") or len(time) < 2:
        return time
    method = re.search(r"time\w*:\s*(\w+)", str(first.attributes.get("cell_methods", "")))
    from_model = first.time.bounds is not None or time.calendar not in REAL_CALENDARS
    is_monthly = resolution == "month" and round(time.step_days / 30) == 1
    if not (method[1] != "point" if method else from_model or is_monthly):
        return time
    first_year, last_year = calendar_intervals(time[np.array([0, -1])], "year")[:, 0]
    if abs(time.days[-1] - last_year) > SECOND:
        return time
    starts = time.days - time.step_days
    if resolution == "month":
        if np.abs(month_starts(time.month_numbers, time.calendar) - time.days).max() > SECOND:
            return time
        starts = month_starts(time.month_numbers - round(time.step_days / 30), time.calendar)
    if abs(starts[0] - first_year) > SECOND:
        return time
    progress.warn(
        tr(
            "{name} has no time bounds, and runs from {first} to {last}. Each date is taken as "
            "the end of its step, as in CESM's means. Add bounds to the files if it is not.",
            name=first.name,
            first=time.span()[0],
            last=time.span()[1],
        )
    )
    return TimeAxis((starts + time.days) / 2, time.calendar, np.column_stack([starts, time.days]))


def _distinct_steps(named: NamedDates) -> int:
    return len(np.unique(named.time.days))

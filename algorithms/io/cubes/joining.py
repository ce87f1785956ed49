"""Joins the pieces of one variable, from any number of files, into one series."""

from pathlib import Path
from typing import NoReturn

import numpy as np

from ...errors import InputError
from ...progress import Progress
from ...timeaxis import TimeAxis
from ...translation import tr
from .cube import Cube
from .piece import Piece

_SAME_TIME_DAYS = 30 / 86400
_REAL_CALENDARS = {"standard", "proleptic_gregorian"}


def join(pieces: list[Piece], progress: Progress) -> Cube:
    """Sort the steps by time. A step that is in two files is used once, if the files agree."""
    for piece in pieces[1:]:
        _require_alike(pieces[0], piece)
    days = np.concatenate([piece.time.days for piece in pieces])
    if not pieces[0].time.is_dated and len(np.unique(days)) < len(days):
        # Each file counts its steps from the start, so only their names can order them.
        days = np.arange(len(days), dtype=float)
    origins = np.array([(i, step) for i, p in enumerate(pieces) for step in range(len(p.time))])
    order = np.argsort(days, kind="stable")
    whole = Cube(tuple(pieces), TimeAxis(days[order], pieces[0].time.calendar), origins[order])
    is_repeat = np.diff(whole.time.days, prepend=-np.inf) < _SAME_TIME_DAYS * whole.time.is_dated
    if not is_repeat.any():
        return whole

    overlaps = {
        tuple(whole.origins[step - 1 : step + 1, 0]): step for step in np.flatnonzero(is_repeat)
    }
    for step in overlaps.values():
        progress.check()
        _require_same_values(whole.at_steps(np.s_[step - 1 : step + 1]))
    progress.inform(
        tr(
            "{name}: {count} steps are given more than once, and each is used once.",
            name=whole.name,
            count=is_repeat.sum(),
        )
    )
    return whole.at_steps(~is_repeat)


def _require_alike(first: Piece, other: Piece) -> None:
    calendars = {first.time.calendar, other.time.calendar}
    units = [_plain_units(piece) for piece in (first, other)]
    if not first.layout.grid.matches(other.layout.grid):
        _refuse(first, other, tr("their grids differ"))
    if len(calendars) > 1 and calendars != _REAL_CALENDARS:
        _refuse(first, other, tr("their calendars differ"))
    if all(units) and units[0] != units[1]:
        first_units, other_units = first.attributes["units"], other.attributes["units"]
        _refuse(first, other, tr("their units differ ({a} and {b})", a=first_units, b=other_units))


def _plain_units(piece: Piece) -> str:
    """Units without what only their spelling adds, so that degC is degrees_Celsius."""
    units = "".join(filter(str.isalnum, str(piece.attributes.get("units", "")).lower()))
    for spelling, plain in (
        ("degrees", ""),
        ("degree", ""),
        ("deg", ""),
        ("celsius", "c"),
        ("kelvin", "k"),
    ):
        units = units.replace(spelling, plain)
    return units


def _require_same_values(pair: Cube) -> None:
    first, second = pair.read_level()
    both = np.isfinite(first + second)
    # Packing that differs by file moves values a little.
    tolerance = 0.02 * np.std(first[both]) + 1e-5 * np.abs(first[both]).max() if both.any() else 0
    if both.any() and np.abs(first - second)[both].mean() > tolerance:
        reason = tr("they give different values for {date}", date=pair.time.labels()[0])
        _refuse(pair.pieces[pair.origins[0, 0]], pair.pieces[pair.origins[1, 0]], reason)


def _refuse(first: Piece, other: Piece, reason: str) -> NoReturn:
    raise InputError(
        tr(
            "{name} in {first} and in {other} cannot be joined into one series: {reason}. "
            "Choose the files of one model run or product.",
            name=first.name,
            first=Path(first.path).name,
            other=Path(other.path).name,
            reason=reason,
        )
    )

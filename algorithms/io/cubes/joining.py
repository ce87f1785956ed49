"""Joins the pieces of one variable, from any number of files, into one series."""

from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import numpy as np

from ...errors import InputError
from ...progress import Progress
from ...timeaxis import TimeAxis
from ...translation import tr
from ...units import same_units
from .cube import Cube
from .dating import REAL_CALENDARS, dated_by_names, with_end_stamps_moved
from .piece import Piece

_SAME_TIME_DAYS = 30 / 86400
_STEPS_FOR_FREQUENCY = 6
_MONTHS_DIFFER_BY = 1.2


def join(pieces: list[Piece], progress: Progress) -> Cube:
    """Sort the steps by time. A step that is in two files is used once, if the files agree."""
    pieces = dated_by_names(pieces)
    reference = next((piece for piece in pieces if piece.attributes.get("units")), pieces[0])
    for piece in pieces:
        _require_alike(reference, piece)
    time = TimeAxis.concatenated([piece.time for piece in pieces])
    if not time.is_dated and len(np.unique(time.days)) < len(time):
        # Each file counts its steps from the start, so only their names can order them.
        time = TimeAxis.undated(len(time))
    _require_one_frequency(pieces, time)
    origins = np.array([(i, step) for i, p in enumerate(pieces) for step in range(len(p.time))])
    order = np.argsort(time.days, kind="stable")
    whole = _without_repeats(Cube(tuple(pieces), time[order], origins[order]), progress)
    return replace(whole, time=with_end_stamps_moved(whole.time, pieces[0], progress))


def _without_repeats(whole: Cube, progress: Progress) -> Cube:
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
    units = [str(piece.attributes.get("units", "")) for piece in (first, other)]
    if other is not first and not first.layout.grid.matches(other.layout.grid):
        _refuse(first, other, tr("their grids differ"))
    if len(calendars) > 1 and calendars != REAL_CALENDARS:
        _refuse(first, other, tr("their calendars differ"))
    if all(units) and units[0] != units[1] and not same_units(*units):
        _refuse(first, other, tr("their units differ ({a} and {b})", a=units[0], b=units[1]))


def _require_one_frequency(pieces: list[Piece], time: TimeAxis) -> None:
    """A monthly or a long-term mean is not one more step of a daily series."""
    own = np.array([_step_days(piece.time) for piece in pieces])
    lengths = np.where(np.isnan(own), time.step_days, own)
    is_long = np.array([len(piece.time) >= _STEPS_FOR_FREQUENCY for piece in pieces])
    usual = min(np.quantile(lengths, 0.25, method="lower"), *own[is_long & (own > 0)], np.inf)
    if lengths.max() > 2 * usual + 1:
        reason = tr("their steps last {a:.3g} and {b:.0f} days", a=usual, b=lengths.max())
        _refuse(pieces[int(np.argmax(lengths == usual))], pieces[int(lengths.argmax())], reason)


def _step_days(time: TimeAxis) -> float:
    """By one file's bounds, or by its stamps if they are evenly spaced. Otherwise NaN."""
    if time.bounds is not None and time.has_bounds:
        return float(np.median(np.diff(time.bounds)))
    if not time.is_dated or len(time) < _STEPS_FOR_FREQUENCY:
        return np.nan
    gaps = np.abs(np.diff(time.days))
    # A file with one month of every year has yearly stamps, but monthly steps.
    is_even = gaps.max() < min(_MONTHS_DIFFER_BY * gaps.min(), time.year_days / 2)
    return float(np.median(gaps)) if is_even else np.nan


def _require_same_values(pair: Cube) -> None:
    one, other = (pair.pieces[number] for number in pair.origins[:, 0])
    if _levels_differ(one.levels.depth_m, other.levels.depth_m):
        reason = tr("they give different levels for {date}", date=pair.time.labels()[0])
        _refuse(one, other, reason)
    first, second = pair.read_level()
    both = np.isfinite(first + second)
    # Packing that differs by file moves values a little.
    tolerance = 0.02 * np.std(first[both]) + 1e-5 * np.abs(first[both]).max() if both.any() else 0
    if both.any() and np.abs(first - second)[both].mean() > tolerance:
        reason = tr("they give different values for {date}", date=pair.time.labels()[0])
        _refuse(one, other, reason)


def _levels_differ(first_m: np.ndarray | None, other_m: np.ndarray | None) -> bool:
    """A file of the top level alone may repeat one that has all levels."""
    if first_m is None or other_m is None:
        return False
    count = 1 if min(len(first_m), len(other_m)) == 1 else None
    first, other = np.sort(first_m)[:count], np.sort(other_m)[:count]
    return len(first) != len(other) or not np.allclose(first, other, atol=0.01)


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

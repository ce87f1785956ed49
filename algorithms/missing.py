"""Finds the codes for "no value", such as -999, that a cube, raster or table does not declare.

A number that is often used as a code is only taken for one if it lies apart from all the other
values of its variable. So 99 is a gap among wind speeds, and a value among wind directions.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from .translation import tr

CATEGORIES = (0.0, np.inf)
"""The `plausible` range of class numbers: a class may well be numbered 99 or 999."""

DEFAULT_FILLS = {
    "i1": -127,
    "u1": 255,
    "i2": -32767,
    "u2": 65535,
    "i4": -2147483647,
    "u4": 4294967295,
    "i8": -9223372036854775806,
    "u8": 18446744073709551614,
}
"""What NetCDF stores where nothing was written, by type. That of floats is above `HUGE`."""

HUGE = 1e19
"""Nothing that is measured is this large, and many fill values are: 1e20, 9.97e36, -3.4e38."""

_NINES = [
    round(10**whole - 10.0**-decimals, decimals) for decimals in range(8) for whole in range(1, 11)
]
_CODES = [
    *(-1000, -8888, -32768, 32767, -(2**31)),
    *(sign * nines for nines in _NINES for sign in (1, -1) if sign * nines != 9),
    *(fill for kind, fill in DEFAULT_FILLS.items() if kind[1] != "1"),
]
_BYTE_FILLS = (-128, -127, 255)
# In single precision, long runs of nines round to these.
_ROUND_NUMBERS = {sign * 10.0**power for power in range(1, 8) for sign in (1, -1)} - {-1000}
_PLAUSIBLE = {
    r"%|percent(?!ile)|pct|(?<![a-z])(sand|mud|silt|clay|gravel|cover|rh)(?![a-z])|humidity": (
        0,
        100,
    ),
    r"dir(ection)?(?![a-z])|bearing|heading|aspect|degt|degrees?_true|\bm?wd\b": (0, 360),
    r"\b(lon|longitude)\b|^long\s*$|degrees?_east": (-180, 360),
    r"\b(hpa|mbar|mb|millibars?)\b|_hpa": (850, 1100),
}
_ROUNDING = 6e-8  # Of single precision.
_LONG_CODE = 8888
_TAIL = 5  # The outermost distinct values, which show how closely real values follow each other.
_KEPT = 40  # Enough for the tail and any codes beyond it.
_REPEATED = 3
_SAMPLED_PARTS = 8


@dataclass(frozen=True)
class Packing:
    """How a file stores its values: value = stored × scale + offset."""

    dtype: DTypeLike = float
    scale: float = 1.0
    offset: float = 0.0
    declares_fill: bool = True
    """Without a declared fill, NetCDF's default is a code even if real values reach up to it."""


class _Candidate(NamedTuple):
    """A usual code, which is read as code × scale + offset to within `tolerance`."""

    code: float
    tolerance: float
    scale: float = 1.0
    offset: float = 0.0
    is_default_fill: bool = False


@dataclass(frozen=True)
class _Tails:
    """The lowest and the highest distinct values of a variable, in order, and their counts."""

    values: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, parts: Iterable[np.ndarray]) -> "_Tails":
        tails = cls(np.empty(0), np.empty(0))
        for part in parts:
            more = cls(*np.unique(part[np.abs(part) < HUGE], return_counts=True))._trimmed()
            values, place = np.unique(np.append(tails.values, more.values), return_inverse=True)
            tails = cls(values, np.bincount(place, np.append(tails.counts, more.counts)))._trimmed()
        return tails

    def _trimmed(self) -> "_Tails":
        middle = slice(_KEPT, -_KEPT)
        return _Tails(np.delete(self.values, middle), np.delete(self.counts, middle))


class MissingCodes:
    """The undeclared codes of one variable, judged once for all the blocks in which it is read.

    `read_part(i)`, for i below `parts`, gives the whole variable in pieces of up to about a
    million values, unpacked and with NaN for declared gaps. It is only called, from any thread,
    when the lowest or highest value of a block looks like a code. `report` is told of each code.
    Numbers in the `plausible` range stay values; by default it follows from `name` and `units`.
    """

    def __init__(
        self,
        name: str,
        parts: int,
        read_part: Callable[[int], np.ndarray],
        report: Callable[[str], None] = lambda _: None,
        *,
        units: str = "",
        packings: Iterable[Packing] = (),
        plausible: tuple[float, float] | None = None,
    ) -> None:
        self._name, self._parts, self._read_part, self._report = name, parts, read_part, report
        self._plausible = plausible or _plausible_range(f"{name} {units}")
        self._packings = set(packings)
        self._verdicts: dict[float, bool] = {}
        self._reported: set[str] = set()
        self._lock = Lock()

    def blank(self, values: np.ndarray) -> np.ndarray:
        """Set the codes among `values`, which are floats, to NaN in place."""
        for outermost in (np.fmin.reduce, np.fmax.reduce) if values.size else ():
            while not np.isnan(value := outermost(values, None)) and self._is_code(float(value)):
                values[np.abs(values) >= HUGE if abs(value) >= HUGE else values == value] = np.nan
        return values

    def _is_code(self, value: float) -> bool:
        candidate = self._candidate(value)
        if candidate is None and abs(value) < HUGE:
            return False
        with self._lock:
            if value not in self._verdicts:
                self._verdicts[value] = candidate is None or self._judge(value, candidate)
            code = f"{candidate.code:.15g}" if candidate else f"{value:.3g}"
            if self._verdicts[value] and code not in self._reported:
                self._reported.add(code)
                self._report(
                    tr("{field}: {code} is read as a missing value.", field=self._name, code=code)
                )
            return self._verdicts[value]

    def _judge(self, value: float, candidate: _Candidate) -> bool:
        """A sample of the variable settles all but the close calls, which need the whole of it."""
        if self._plausible[0] <= value <= self._plausible[1]:
            return False
        is_code, is_clear = self._weigh(value, candidate, self._sample)
        if is_clear or self._parts <= _SAMPLED_PARTS:
            return is_code
        return self._weigh(value, candidate, self._whole)[0]

    def _weigh(self, value: float, candidate: _Candidate, tails: _Tails) -> tuple[bool, bool]:
        is_other = np.array([self._candidate(other) is None for other in tails.values], bool)
        count = tails.counts[np.abs(tails.values - value) <= candidate.tolerance].sum()
        as_stored = (tails.values[is_other] - candidate.offset) / candidate.scale
        others = _Tails(as_stored, tails.counts[is_other])
        is_code, is_clear = _lies_apart(candidate.code, count, others)
        if candidate.is_default_fill and not is_code:
            # Packing may also put the lowest value there, but seldom more than once.
            return bool(count >= _REPEATED), bool(count >= _REPEATED)
        return is_code, is_clear

    @cached_property
    def _sample(self) -> _Tails:
        spread = np.unique(np.linspace(0, self._parts - 1, _SAMPLED_PARTS).round().astype(int))
        return _Tails.of(map(self._read_part, spread.tolist()))

    @cached_property
    def _whole(self) -> _Tails:
        return _Tails.of(map(self._read_part, range(self._parts)))

    def _candidate(self, value: float) -> _Candidate | None:
        """The usual code that `value` may stand for."""
        candidates, unpacked, tolerance = self._candidates
        matches = np.flatnonzero(np.abs(unpacked - value) <= tolerance)
        return candidates[matches[0]] if len(matches) and value not in _ROUND_NUMBERS else None

    @cached_property
    def _candidates(self) -> tuple[list[_Candidate], np.ndarray, np.ndarray]:
        candidates = [c for packing in self._packings for c in _packed_candidates(packing)]
        candidates += [_Candidate(code, _ROUNDING * abs(code)) for code in _CODES]
        unpacked = [c.code * c.scale + c.offset for c in candidates]
        return candidates, np.array(unpacked), np.array([c.tolerance for c in candidates])


def blank_codes(
    values: np.ndarray,
    name: str,
    report: Callable[[str], None] = lambda _: None,
    *,
    plausible: tuple[float, float] | None = None,
) -> np.ndarray:
    """Set the codes to NaN, in place, in floats that are the whole of one variable.

    >>> blank_codes(np.array([4.2, 99.0, 7.5, 11.0]), "wind speed", print)
    wind speed: 99 is read as a missing value.
    array([ 4.2,  nan,  7.5, 11. ])
    >>> blank_codes(np.array([1013.0, 999.0, 1011.0]), "pressure")
    array([1013.,  999., 1011.])
    """
    codes = MissingCodes(name, 1, lambda _: values, report, plausible=plausible)
    return codes.blank(values)


def _packed_candidates(packing: Packing) -> Iterator[_Candidate]:
    """A code may have been written in place of a packed value, or packed like a value."""
    dtype, scale, offset = np.dtype(packing.dtype), packing.scale, packing.offset
    is_packed = (scale, offset) != (1, 0)

    def stored(code: float, is_default_fill: bool = False) -> _Candidate:
        tolerance = 4 * _ROUNDING * (abs(code * scale) + abs(offset))
        return _Candidate(code, tolerance, scale, offset, is_default_fill)

    if dtype.kind in "iu":
        fill = DEFAULT_FILLS[dtype.str[1:]]
        # Bytes use all their values, and rain or ice is often 0 where its packing starts.
        is_zero = abs(fill * scale + offset) < abs(scale)
        yield stored(fill, not (packing.declares_fill or dtype.itemsize == 1 or is_zero))
        if dtype.kind == "i":
            yield stored(np.iinfo(dtype).min)
    for code in _CODES if is_packed else ():
        if code % 1 == 0 and abs(code) >= 999:
            yield stored(code)
        # Packing must not have rounded 99.99 to 100.
        if dtype.kind in "iu" and abs(scale) <= 1.01 * (1 - abs(code) % 1):
            yield _Candidate(code, abs(scale) / 2)


def _plausible_range(description: str) -> tuple[float, float]:
    ranges = (span for words, span in _PLAUSIBLE.items() if re.search(words, description.lower()))
    return next(ranges, (np.inf, -np.inf))


def _lies_apart(code: float, count: float, others: _Tails) -> tuple[bool, bool]:
    """Whether a number that occurs `count` times is a code, and whether that is beyond doubt.

    `others` holds the variable's outermost values, without any that may be codes themselves.
    """
    is_long = abs(code) >= _LONG_CODE
    if not len(others.values):
        return is_long or (code <= -99 and code != -1000), False
    order = np.argsort(np.abs(others.values - code))[:_TAIL]
    nearest, spread, has_tail = (
        others.values[order[0]],
        np.ptp(others.values[order]),
        len(order) == _TAIL,
    )
    gap, low, high = abs(nearest - code), others.values.min(), others.values.max()
    is_close = gap < 0.05 * abs(code) and not (is_long and code < 0)
    if is_close or low < code < high:
        return False, True
    if code in _BYTE_FILLS and not has_tail:  # A mask is often 0 and 255.
        return False, False

    is_repeated = count >= _REPEATED
    is_far = gap > max(high - low, min(abs(code), abs(nearest)))
    is_isolated = gap > 3 * spread and (has_tail or gap > 5 * abs(nearest))
    # A bathymetry that was clipped at -1000 m also piles up there.
    is_piled = (
        has_tail and gap > spread and count >= 10 * others.counts[order].max() and code != -1000
    )
    has_wrong_sign = code < 0 <= low
    are_counts = has_tail and low >= 0 and not any(others.values % 1)
    if are_counts and code in (99, 999) and not is_repeated:
        # A count may be 99 by chance. Counts have long tails, so compare ratios and not distances.
        is_far &= code / max(nearest, 1) > (nearest / max(nearest - spread, 1)) ** 3
    if code * nearest > 0 and abs(code) < abs(nearest):  # Between the values and 0.
        is_code = is_far and is_isolated and (is_repeated or gap > 3 * (high - low))
    elif -9.95 < code < 100 or code in (-99, -1000):  # Ordinary numbers: one alone proves little.
        is_code = is_piled or (is_isolated and (is_far or is_repeated))
        is_code |= has_wrong_sign and (is_repeated or is_isolated or code <= -99)
    else:
        is_unlikely = is_repeated or is_long or code % 1 != 0 or code < 0
        is_code = is_piled or is_far or has_wrong_sign or (is_isolated and is_unlikely)
    return bool(is_code), bool(is_code and (is_repeated or gap > 10 * (high - low) > 0))

"""Finds the dates in the names of a set of files or bands. One format must fit them all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..intervals import Resolution, calendar_intervals
from ..timeaxis import TimeAxis
from . import dates

_MARK = r"[-_./ ]"
_YEAR = r"(?P<year>(?:1[89]|2[0-2])\d\d)"
_MONTH = r"(?P<month>0[1-9]|1[0-2])"
_DAY = r"(?P<day>0[1-9]|[12]\d|3[01])"
_SHORT_MONTH, _SHORT_DAY = _MONTH.replace("0[", "0?["), _DAY.replace("0[", "0?[")
_MONTH_NAME = (
    r"(?<![a-z])(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
# As in 10m or 4km.
_NO_UNIT = r"(?![a-z])"
_NO_SECOND_DATE = rf"(?!\d{{4}}{_MARK}\d\d{_MARK}\d\d|\d\d{_MARK}\d\d{_MARK}\d{{4}})"
_CLOCK = (
    rf"(?:[-_.T ]?{_NO_SECOND_DATE}(?P<hour>[01]\d|2[0-3])"
    rf"(?:[-_.:h]?(?P<minute>[0-5]\d)(?:[-_.:]?(?P<second>[0-5]\d))?)?(?:z|h|utc)?{_NO_UNIT})?"
)
_EITHER = _DAY.replace("day", "month")
# A number before a year is a level or a version if the year starts a date, as in o2_10_2001_06.
_NO_MONTH = rf"(?!{_MARK}(?:0[1-9]|1[0-2])(?!\d|{_MARK}\d{{4}}))"
_NO_MONTH_AND_DAY = (
    rf"(?!{_MARK}?(?:0[1-9]|1[0-2]){_MARK}?(?:0[1-9]|[12]\d|3[01])(?!{_MARK}?\d{{4}}))"
)
# Not the versions in v2.1_2001 and rcp8.5_2050.
_NO_DECIMAL = r"(?!\d+\.\d+[^.\d])"
_YEAR_LAST = (
    rf"{_NO_DECIMAL}"
    rf"{_SHORT_DAY}{_MARK}{_EITHER.replace('0[', '0?[')}{_MARK}{_YEAR}{_NO_MONTH_AND_DAY}{_CLOCK}",
    rf"{_DAY}{_EITHER}{_YEAR}{_CLOCK}",
)
_PATTERNS: dict[Resolution, tuple[str, ...]] = {
    "day": (
        rf"(?P<year>[0-2]\d{{3}}){_MARK}{_MONTH}{_MARK}{_DAY}{_CLOCK}",
        rf"{_YEAR}{_MARK}{_SHORT_MONTH}{_MARK}{_SHORT_DAY}{_NO_UNIT}{_CLOCK}",
        rf"(?P<year>[12]\d{{3}}){_MONTH}{_DAY}{_CLOCK}",
        rf"y(?P<year>\d{{4}})_?m{_MONTH}_?d{_DAY}",
        *_YEAR_LAST,
        rf"{_YEAR}{_MARK}?(?:d|doy|day)?_?(?P<ordinal>[0-3]\d\d){_CLOCK}{_NO_UNIT}",
        rf"{_SHORT_DAY}{_MARK}?{_MONTH_NAME}{_MARK}?{_YEAR}{_CLOCK}",
        rf"{_MONTH_NAME}{_MARK}?{_SHORT_DAY},?{_MARK}{_YEAR}{_CLOCK}",
        rf"{_YEAR}{_MARK}?{_MONTH_NAME}{_MARK}?{_SHORT_DAY}{_NO_UNIT}{_CLOCK}",
    ),
    "month": (
        rf"(?P<year>[12]\d{{3}}){_MARK}{_SHORT_MONTH}{_NO_UNIT}",
        rf"{_YEAR}{_MONTH}",
        rf"{_YEAR}/\D*{_MONTH}$",
        rf"y?(?P<year>\d{{4}})_?m{_MONTH}",
        rf"(?<![a-z]){_MONTH}{_MARK}?{_YEAR}{_NO_MONTH}",
        rf"{_MONTH_NAME}{_MARK}?{_YEAR}{_NO_MONTH}",
        rf"{_YEAR}{_MARK}?{_MONTH_NAME}",
    ),
    "year": (rf"{_YEAR}(?!k?m\b|k?m_)",),
}
# Dates that cannot be read: with a year of two digits, a week, a quarter or a slip; Unix time.
_UNREADABLE = (
    rf"{_YEAR}{_MARK}?(?:(?:w|wk|week|q|p|s){_MARK}?\d\d?|djf|mam|jja|son){_NO_UNIT}",
    rf"{_YEAR}(?:{_MARK}?\d{{1,4}}){{1,2}}{_NO_UNIT}",
    rf"\d\d{_MARK}\d\d{_MARK}\d\d(?:\d\d)?",
    rf"\d\d{_MONTH}\d\d(?:{_YEAR})?",
    rf"{_DAY}{_DAY}\d\d",
    r"1\d{9}(?:000)?",
    rf"(?:\d\d?{_MARK}?)?{_MONTH_NAME}{_MARK}?\d\d",
    rf"(?<![a-z.])[1-9]{_MARK}{_YEAR}(?!{_MARK}\d)",
)
# yymm, mmdd and yyddd, which only a whole set of names tells from plain numbers.
_SHORT_DATES = (
    r"(\d\d)(0[1-9]|1[0-2])",
    r"(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])",
    r"(\d\d)((?!000)[0-2]\d\d|3[0-6]\d)",
)
_TWO_NUMBERS = re.compile(rf"(?<!\d)(\d\d){_MARK}(\d\d)$")


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\d)(?:{pattern})(?!\d)", re.IGNORECASE)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return _compiled(re.sub(r"\?P<\w+>", "?:", "|".join(patterns)))


_FORMATS = [(unit, text, _compiled(text)) for unit, texts in _PATTERNS.items() for text in texts]
_SURE_DATE = _any_of(*_PATTERNS["day"], *_PATTERNS["month"])
_DATE_LIKE = _any_of(*_PATTERNS["day"], *_UNREADABLE, *_PATTERNS["month"], *_PATTERNS["year"])
_RANGE_MARK = re.compile(r"[-_ ]*(?:to)?[-_ ]*", re.IGNORECASE)
# NASA's older names, such as A20010012001031, have no mark between their two dates.
_UNMARKED_RANGE = re.compile(r"(?<=[A-Z])((?:19|20)\d\d[0-3]\d\d)(?=(?:19|20)\d\d[0-3]\d\d(?!\d))")


class UnreadDates(Exception):
    """Names look like dates, and no format fits them all. The message is one of the names."""


@dataclass(frozen=True, eq=False)
class NamedDates:
    """A step for each name. `spans`, (names, 2), is the day, month, year or range that it names."""

    time: TimeAxis
    spans: np.ndarray


def looks_dated(name: str) -> bool:
    return without_dates(name) != name


def without_dates(name: str) -> str:
    """What the files of one series have in common.

    >>> without_dates("sst_17.12.2020"), without_dates("A20010012001031.chl")
    ('sst_', 'A_.chl')
    """
    return _DATE_LIKE.sub("", _marked(name))


def dates_in(names: Sequence[str]) -> NamedDates | None:
    """None if the names hold no dates. Raises `UnreadDates` or `dates.AmbiguousOrder`.

    >>> dates_in(["sst_01.02.2021", "sst_13.02.2021"]).time.labels()
    ['2021-02-01', '2021-02-13']
    """
    marked = list(map(_marked, names))
    # A name may also hold the date of its run or its processing, which tells fewer names apart.
    best = max(_readings(marked), key=_Reading.merit, default=None)
    if best and best.explains_names() and (found := best.dates()):
        return found
    if (
        all(map(looks_dated, names))
        # A few of a model's step numbers, such as 012000, read as dates by chance.
        or 2 * sum(bool(_SURE_DATE.search(name)) for name in marked) >= len(names)
        or _are_short_dates(names)
    ):
        odd = (name for name in names if not _SURE_DATE.fullmatch(_date_like_part(name)))
        raise UnreadDates(next(odd, names[0]))
    return None


@dataclass(frozen=True, eq=False)
class _Reading:
    """One format, at one place in every name."""

    unit: Resolution
    is_year_last: bool
    matches: Sequence[re.Match[str]]

    def merit(self) -> tuple[int, int, int]:
        first = self.matches[0]
        return len({match[0] for match in self.matches}), -first.start(), first.end()

    def explains_names(self) -> bool:
        """False if this format finds only the year or the month in names with finer dates."""
        written = {_date_like_part(match.string) for match in self.matches}
        return self.unit == "day" or self.merit()[0] >= len(written)

    def dates(self) -> NamedDates | None:
        ends = [_end_of_range(match) for match in self.matches]
        matches = [*self.matches, *(filter(None, ends) if all(ends) else [])]
        parts = _parts(matches)
        if self.is_year_last:
            parts = dates.in_true_order(parts)
        time = dates.dated_axis(parts, dates.CALENDARS[:1]) or dates.dated_axis(parts)
        if time is None or _ends_in_a_counter(self.matches):
            return None
        has_clock = bool(matches[0].groupdict().get("hour"))
        periods = time.days[:, None] + [0, 0] if has_clock else calendar_intervals(time, self.unit)
        count = len(self.matches)
        spans = np.column_stack([periods[:count, 0], periods[-count:, 1]])
        if self.unit == "year" or (all(ends) and _follow_each_other(spans)):
            return NamedDates(dates.covering(spans, time.calendar), spans)
        return NamedDates(time[:count], periods[:count])


def _readings(names: Sequence[str]) -> Iterator[_Reading]:
    for unit, text, pattern in _FORMATS:
        if all(map(pattern.search, names)):
            for matches in zip(*map(pattern.finditer, names), strict=False):
                yield _Reading(unit, text in _YEAR_LAST, matches)


def _are_short_dates(names: Sequence[str]) -> bool:
    """Numbers that jump as dates do, from 0112 to 0201."""
    for pattern in map(_compiled, _SHORT_DATES):
        found = [match.groups() for name in names if (match := pattern.search(name))]
        if len(found) == len(names):
            larger, smaller = map(set, zip(*found, strict=True))
            if len(larger) > 1 and len(smaller) >= 12:
                return True
    return False


def short_date_in(names: Sequence[str]) -> str | None:
    """An example, if the names seem to end in yy_mm, mm_yy or mm_dd; otherwise None.

    >>> short_date_in([f"sst_{year}_{month:02}" for year in (19, 20) for month in range(1, 13)])
    'sst_19_01'
    """
    found = [match for name in names if (match := _TWO_NUMBERS.search(without_dates(name)))]
    firsts, seconds = ({int(match[group]) for match in found} for group in (1, 2))
    # Two depths, such as 10 and 50, do not follow each other as years and months do.
    follow = any(first + 1 in firsts for first in firsts) or {12, 1} <= firsts
    are_months = [min(own, default=0) >= 1 and max(own) <= 12 for own in (firsts, seconds)]
    return found[0].string if follow and any(are_months) and len(found) > 12 else None


def _end_of_range(start: re.Match[str]) -> re.Match[str] | None:
    mark = _RANGE_MARK.match(start.string, start.end())
    return start.re.match(start.string, mark.end()) if mark else None


def _ends_in_a_counter(matches: Sequence[re.Match[str]]) -> bool:
    """Whether the last number is a counter, and not a day or an hour.

    2001.01.3 is a month's third ten days, and 20010630_02 is an ensemble's second member.
    """
    last = matches[0].lastgroup
    if last not in ("day", "hour") or any(match.lastgroup != last for match in matches):
        return False
    written = {match[last] for match in matches}
    counts_from_1 = sorted(map(int, written)) == list(range(1, len(written) + 1))
    if last == "hour":
        return counts_from_1 and 1 < len(written) < 23
    return counts_from_1 and 1 < len(written) <= 6 and max(map(len, written)) == 1


def _follow_each_other(spans: np.ndarray) -> bool:
    """Whether two dates in each name are a range. A repeated second one is a processing date."""
    starts, ends = spans.T
    return bool((ends > starts).all()) and len(set(ends)) >= len(set(starts))


def _parts(matches: Sequence[re.Match[str]]) -> np.ndarray:
    def column(group: str) -> np.ndarray:
        texts = [match.groupdict().get(group) or "" for match in matches]
        return np.array([_number(text) for text in texts])

    parts = np.column_stack([column(part) for part in dates.PARTS])
    if "ordinal" in matches[0].re.groupindex:
        parts[:, :3] = dates.from_day_of_year(parts[:, 0], column("ordinal"))[:, :3]
    parts[np.isnan(parts[:, 1]), 1] = 1
    return dates.completed(parts)


def _number(text: str) -> float:
    return dates.MONTH_NAMES.index(text[:3].lower()) + 1 if text.isalpha() else float(text or "nan")


def _date_like_part(name: str) -> str:
    return match[0] if (match := _DATE_LIKE.search(_marked(name))) else ""


def _marked(name: str) -> str:
    return _UNMARKED_RANGE.sub(r"\1_", name)

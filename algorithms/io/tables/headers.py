"""Finds a table's header among the titles, notes, units and column numbers around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_high

from ...units import is_unit

Row = Sequence[str]

TOP_ROWS = 400
"""The rows that are looked at. The later half of them must hold values."""

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
COMMENT = re.compile(r"\s*(#(?!\d|N/A)|//)")
"""How a comment begins. #12 is the name of a station."""
_VALUE = re.compile(r"[<>≤+−-]?\s*[.,]?\d")
_NO_VALUE = re.compile(r"(?i)n[./]?[ad]\.?|#n/a|nan|null|none|missing|bdl|t|tr\.?|traces?|[-–.?]*")
_COLUMN_LABEL = re.compile(r"(?i)|#|(col(umn|onne)?s?|no|nr|number)\b.*")
_SAMPLE_LABEL = re.compile(r"(?i)id|(sample|station|site|name|size|sieve)s?([ _]?(id|name))?")
# The US Geological Survey's river gauges have a row of widths and types, such as 15s 20d 14n.
_RDB_FORMAT = re.compile(r"\d+[sdn]")
_FINEST_SAND_MM = {0.063, 0.0625}
# CF's units of a ratio and of salinity.
_NUMERIC_UNITS = ("1", "1e-3", "0.001", "1e-6")


@dataclass(frozen=True)
class Head:
    """The rows of a table's head, counted from 0."""

    header: int | None
    """None if the columns have no names."""
    start: int
    """Above this are only titles and notes."""
    end: int
    """The first row of values."""


def find_head(top: Sequence[Row]) -> Head:
    """Of several rows of names, the header is the last.

    >>> find_head([["Cruise 12", ""], ["mud", "sand"], ["%", "%"], ["40", "60"], ["20", "80"]])
    Head(header=1, start=1, end=3)
    """
    rows = _Rows(top)
    start = rows.start()
    if not rows.is_header(start):
        is_sparse_header = start > 0 and len(rows.filled[0]) > 1 and not rows.has_number(0)
        if not is_sparse_header:
            first = next((n for n in range(start) if rows.has_values(n)), start)
            return Head(None, first, first)
        start = 0
    header, end = start, start + 1
    for number in range(start + 1, len(top) - 1):
        if not rows.filled[number]:
            continue
        is_second_scale = rows.is_scale(start) and rows.is_scale(number)
        is_skipped = is_second_scale or rows.is_units(number) or rows.is_column_numbers(number)
        # Under a note such as "Latitude, 51.7", even year, month and day are names.
        is_under_note = rows.has_number(header) and not rows.is_scale(header)
        if (
            rows.is_names(number)
            and rows.covers(number, header)
            and (is_under_note or not is_skipped)
        ):
            header = number
        elif not is_skipped:
            break
        end = number + 1
    return Head(header, start, end)


def is_value(cell: str) -> bool:
    """Whether a cell begins as a number, a limit, a date or a position does."""
    return _VALUE.match(cell) is not None


def _is_name(cell: str) -> bool:
    return not (is_value(cell) or _NO_VALUE.fullmatch(cell))


class _Rows:
    """The top of a table, with the tests of what each row may be."""

    def __init__(self, top: Sequence[Row]) -> None:
        self.cells = [[cell.strip() for cell in row] for row in top] or [[]]
        self.filled = [[cell for cell in row if cell] for row in self.cells]
        written = [row for row in self.cells if any(row)]
        body = written[len(written) // 2 :]
        self.width = median_high([sum(map(bool, row)) for row in body] or [0])
        self.value_columns = {
            index
            for index, column in enumerate(zip_longest(*body, fillvalue=""))
            if sum(map(is_value, column)) >= max(1, sum(map(_is_name, column)))
        }

    def start(self) -> int:
        """The first row that is over half as full as the table, unless fuller names follow it."""
        full = [n for n, cells in enumerate(self.filled) if 2 * len(cells) > self.width]
        start, fullest = (full or [0])[0], 0
        for number in full:
            if (count := len(self.filled[number])) > fullest:
                if self.is_names(number) and not self.is_units(number):
                    start = number
                fullest = count
        return start

    def is_header(self, number: int) -> bool:
        cells = self.filled[number]
        is_named = number > 0 and 2 * sum(map(_is_name, cells)) > len(cells)
        has_name_over_values = any(
            _is_name(cell)
            and any(map(is_value, under))
            # The first may be a unit.
            and not any(map(_is_name, under[1:]))
            for cell, *under in zip_longest(*self.cells[number:], fillvalue="")
        )
        return (
            not self.has_number(number)
            or is_named
            or has_name_over_values
            or self.is_scale(number)
            or self.is_column_numbers(number)
        )

    def has_number(self, number: int) -> bool:
        return any(map(NUMBER.fullmatch, self.filled[number]))

    def has_values(self, number: int) -> bool:
        return any(map(is_value, self._over_values(number)))

    def is_names(self, number: int) -> bool:
        cells, over_values = self.filled[number], self._over_values(number)
        return (
            len(over_values) >= max(2, len(self.value_columns) - 1)
            # T is a temperature here, not a trace.
            and sum(_is_name(c) or c == "T" for c in over_values) >= max(2, len(over_values) - 1)
            and not any(map(is_value, cells))
            and len(set(cells)) == len(cells)
        )

    def is_units(self, number: int) -> bool:
        """Dashes alone say that there are no units, or rule off the header."""
        if not "".join(self.filled[number]).strip("-–= "):
            return True
        if all(map(_RDB_FORMAT.fullmatch, self.filled[number])):
            return True
        cells = [cell for cell in self._over_values(number) if cell not in _NUMERIC_UNITS]
        units = [cell for cell in cells if is_unit(cell) and _is_name(cell)]
        others = [cell for cell in cells if cell not in units]
        # One letter, such as S, may as well be a name.
        is_sure = not others or any(len(unit) > 1 or not unit.isalpha() for unit in units)
        return 3 * len(units) >= max(1, len(cells)) and is_sure and not any(map(is_value, others))

    def covers(self, number: int, other: int) -> bool:
        """Whether a row has a cell in each column of values in which the other has one."""
        return len(self._over_values(number)) >= len(self._over_values(other))

    def is_column_numbers(self, number: int) -> bool:
        """1, 2, 3 and so on, unless the next row shows that the first column counts rows."""
        cells = [cell.strip("()[].") for cell in self.cells[number]]
        while cells and not cells[-1]:
            cells.pop()
        if cells and _COLUMN_LABEL.fullmatch(cells[0]):
            cells, firsts = cells[1:], (1, 2)
        elif all(below[:1] in (["1"], ["2"]) for below in self.cells[number + 1 : number + 2]):
            return False
        else:
            firsts = (1, 1)
        counts = ([str(first + step) for step in range(len(cells))] for first in firsts)
        return len(cells) >= 3 and cells in counts

    def is_scale(self, number: int) -> bool:
        """Numbers in order, such as sieve sizes or years, that are not the values of a sample."""
        cells = self.cells[number]
        sizes = [float(cell.replace(",", ".")) for cell in cells if NUMBER.fullmatch(cell)]
        rises = [later > size for size, later in pairwise(sizes)]
        is_ordered = len(set(rises)) == 1 and len(set(sizes)) == len(sizes)
        if not is_ordered or len(sizes) < 3:
            return False
        are_years = 1800 < sizes[0] < 2200 and sizes[-1] - sizes[0] == len(sizes) - 1
        # Three values are often in order by chance, so a blank label needs more of them.
        has_label = _SAMPLE_LABEL.fullmatch(cells[0]) if cells[0] else len(sizes) >= 6
        return are_years or bool(has_label) or not _FINEST_SAND_MM.isdisjoint(sizes)

    def _over_values(self, number: int) -> list[str]:
        return [c for i, c in enumerate(self.cells[number]) if c and i in self.value_columns]

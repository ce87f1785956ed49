"""Columns that are separated by spaces, as in buoy and climate index files."""

import re
from collections import Counter

from ...errors import InputError
from ...translation import tr
from .headers import COMMENT, NUMBER, is_value

_WORD = re.compile(r'"([^"]*)"|(\S+)')
# In fixed columns a wide negative number touches the one before it.
_TOUCHING = re.compile(r"(?<=\.\d)(\d*)(?=-\d+\.\d)")
_RULE = re.compile(r"[\s=_*-]*")
_CLOCK = re.compile(r"\d\d?:\d\d.*")
_YEAR = re.compile(r"[12]\d{3}")
_YEAR_AND_MONTHS = 13


def split_at_spaces(line: str) -> list[str]:
    """
    >>> split_at_spaces('"Dogger Bank"  2001 -0.5-99.90')
    ['Dogger Bank', '2001', '-0.5', '-99.90']
    """
    line = _TOUCHING.sub(r"\1 ", line)
    return [a or b for a, b in _WORD.findall(line)] if '"' in line else line.split()


def spaced_rows(text: str, name: str) -> list[list[str]]:
    """A row for each line. Titles and footnotes, whose words are no columns, come out empty."""
    lines = ["" if _RULE.fullmatch(line) else line for line in text.split("\n")]
    rows = [[] if COMMENT.match(line) else split_at_spaces(line) for line in lines]
    widths: Counter[int] = Counter()
    for row in filter(_holds_values, rows):
        widths[len(row)] += len(row)  # By cells, so that a few short lines never win.
    width = max(widths, key=widths.__getitem__, default=0)
    full = [n for n, row in enumerate(rows) if len(row) == width and _holds_values(row)]
    if not full:
        return rows
    first, end = full[0], full[-1] + 1
    while first and _is_like(rows[first - 1], rows[full[0]]):
        first -= 1
    while end < len(rows) and _is_like(rows[end], rows[full[-1]]):
        end += 1
    body = [row for row in rows[first:end] if row]
    above = [split_at_spaces(line.lstrip(" #")) for line in lines[:first] if line.strip(" #")]
    head = _head(above, body[0])
    body = [row for row in body if row not in head]  # Files that were joined repeat it.
    _refuse_uneven(body, width, name)
    footer = [row for row in rows[end:] if row]
    if width == _YEAR_AND_MONTHS and footer and NUMBER.fullmatch(code := footer[0][0]):
        body = _without_code(body, code)
    titles = len(above) - len(head)
    return [[]] * titles + head + body


def _holds_values(row: list[str]) -> bool:
    return len(row) > 1 and 3 * sum(map(is_value, row)) >= len(row)


def _is_like(row: list[str], values: list[str]) -> bool:
    """Whether a line of another width is a row of values too, and so must not pass as a note."""
    is_span_of_years = len(row) == 2 and all(map(_YEAR.fullmatch, row))
    kinds = zip(map(is_value, row), map(is_value, values), strict=False)
    return _holds_values(row) and all(a == b for a, b in kinds) and not is_span_of_years


def _head(above: list[list[str]], values: list[str]) -> list[list[str]]:
    """The last lines above the values that have a word for each column."""
    head: list[list[str]] = []
    for row in reversed(above):
        if len(row) != len(values):
            break
        head.insert(0, row)
    if head or not above or len(above[-1]) != len(values) - 1:
        return head
    # The header lacks one name: that of the years, of a date before a time, or of R's row names.
    if _CLOCK.fullmatch(values[1]):
        return [["date", "time", *above[-1][1:]]]
    if _YEAR.fullmatch(values[0]) and above[-1][0].lower().startswith("jan"):
        return [["year", *above[-1]]]
    return [["", *above[-1]]] if values[0] == "1" or not is_value(values[0]) else []


def _refuse_uneven(body: list[list[str]], width: int, name: str) -> None:
    """Only the present year, in a table of months, may be short."""
    for number, row in enumerate(body, 1):
        is_present_year = number == len(body) and len(row) < width and width >= _YEAR_AND_MONTHS
        if len(row) != width and not (is_present_year and _YEAR.fullmatch(row[0])):
            raise InputError(
                tr(
                    "In {table}, whose columns are separated by spaces, row {row} has {count} "
                    "values and the others have {width}. Write NA in each gap, and put text with "
                    "spaces in quotation marks.",
                    table=name,
                    row=number,
                    count=len(row),
                    width=width,
                )
            )


def _without_code(body: list[list[str]], code: str) -> list[list[str]]:
    """NOAA PSL's files declare their missing value on the line under the last year."""

    def is_code(cell: str) -> bool:
        return bool(NUMBER.fullmatch(cell)) and _number(cell) == _number(code)

    return [[year, *("" if is_code(cell) else cell for cell in months)] for year, *months in body]


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))

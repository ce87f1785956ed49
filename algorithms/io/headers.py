"""Finds the header of a table that has a title or notes above it."""

import csv
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import median_high

TOP_ROWS = 200
"""How far down a header is sought."""

_NAME = re.compile(r"(?i)\s*(?!(n/?a|nan|null|none|t|tr|trace)\s*$)[^\W\d]")


def header_row(rows: Sequence[Sequence[str]]) -> int | None:
    """The first row that is over half as full as the table, unless it looks like values.

    >>> header_row([["Cruise 12", ""], ["mud", "sand"], ["40", "60"], ["20", "80"]])
    1
    """
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    width = median_high([len(row) for row in filled[len(filled) // 2 :] if row] or [0])
    for number, cells in enumerate(filled if width > 1 else []):
        if 2 * len(cells) > width and not cells[0].startswith("# "):
            is_named = 2 * sum(not _is_numeric(cell) for cell in cells) > len(cells)
            return number if number == 0 or is_named or heads(rows, number) else None
    return None


def heads(rows: Sequence[Sequence[str]], number: int) -> bool:
    """Whether a row has a name above a number, as a header of sieve sizes or years does."""
    return any(
        _NAME.match(cell) and _is_numeric(under)
        for below in rows[number + 1 : number + 3]  # The first may hold units.
        for cell, under in zip(rows[number], below, strict=False)
    )


def _is_numeric(cell: str) -> bool:
    return re.match(r"\s*[<+-]?[.,]?\d", cell) is not None


def header_line(path: Path) -> int:
    """The number of lines above the header of a CSV file, whichever separator it has."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(file, TOP_ROWS))
    try:
        tables = [[next(csv.reader([line], delimiter=mark)) for line in lines] for mark in ",;\t"]
    except csv.Error:
        return 0
    return min((row for rows in tables if (row := header_row(rows)) is not None), default=0)


def copy_from_line(path: Path, line: int, copy: Path) -> None:
    """Byte for byte, so that the copy keeps the file's encoding."""
    copy.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[line:]))


def write_rows(path: Path, rows: Sequence[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)

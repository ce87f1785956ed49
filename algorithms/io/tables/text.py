"""Reads a text file whose columns are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ...progress import Progress
from ...translation import tr
from .cells import table_under, tell_of_skipped
from .formulas import without_apostrophe
from .headers import COMMENT, NUMBER, TOP_ROWS, Row, find_head, is_value
from .providers import with_providers_names
from .spaced import spaced_rows, split_at_spaces
from .table import Table, require_room

_ENCODINGS = ("utf_8", "utf_16", "cp1252")
_SAMPLED_LINES = 30
_SPACES = " "
_MARKS = ("\t", ";", "|", ",")
_PANGAEA_NOTES = re.compile(r"\s*/\*.*?^\*/[^\n]*\n", re.DOTALL | re.MULTILINE)
_LEADING_COMMENTS = re.compile(rf"(?:{COMMENT.pattern}[^\n]*\n)*")


def read_text(path: Path, name: str, progress: Progress, encoding: str = "") -> Table:
    """Every cell stays text, so that 007 keeps its zeros. An empty one is None."""
    text = _decoded(path, encoding)
    notes = _PANGAEA_NOTES.match(text) or _LEADING_COMMENTS.match(text)
    above = notes.group().splitlines() if notes else []
    text = text[notes.end() if notes else 0 :]
    top_lines = [line for line in text.split("\n", TOP_ROWS)[:TOP_ROWS] if line.strip()]
    mark = _separator(top_lines)
    widest = max(map(len, _split(top_lines, mark)), default=0)
    require_room(name, text.count("\n", 0, -1), widest)
    rows = spaced_rows(text, name) if mark == _SPACES else _delimited_rows(text, mark, name)
    if not any(rows):
        raise InputError(tr("{table} has no rows.", table=name))
    progress.check()

    head = find_head(rows[:TOP_ROWS])
    if head.header is None and (commented := _commented_head(above, mark, len(rows[head.end]))):
        rows, above = commented + rows[head.end :], above[: -len(commented)]
        head = find_head(rows[:TOP_ROWS])
    tell_of_skipped(head, name, progress, len(above))
    body = _values(rows[head.end :], name, progress)
    width = 0 if head.header is None else len(rows[head.header])
    if width:
        _refuse_extra_cells(body, width, name)
    frame = pd.DataFrame(body, dtype=object)
    frame = frame.reindex(columns=range(max(width, frame.shape[1])))
    frame = frame.astype(object).where(frame.notna() & (frame != ""), None)
    top = rows[: head.end]
    if "'" in text:
        frame = frame.map(without_apostrophe)
        top = [[without_apostrophe(cell) for cell in row] for row in top]
    table = table_under(head, top, frame.infer_objects(), name)
    return replace(with_providers_names(table, progress), path=str(path))


def _decoded(path: Path, encoding: str) -> str:
    from charset_normalizer import from_bytes

    # The bytes alone decide. Its test for natural language takes a lone ‰ or € for a mistake.
    found = from_bytes(
        path.read_bytes(),
        cp_isolation=[encoding] if encoding else list(_ENCODINGS),
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    text = str(found or "")
    if not text.strip() or "\0" in text:
        raise InputError(
            tr(
                "{path} is empty, or is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV "
                "in UTF-8.",
                path=path,
            )
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a") + "\n"


def _split(lines: Iterable[str], mark: str) -> list[list[str]]:
    if mark == _SPACES:
        return [split_at_spaces(line) for line in lines]
    csv.field_size_limit(2**31 - 1)  # A polygon's WKT may pass the usual limit.
    return list(csv.reader(lines, delimiter=mark, skipinitialspace=True))


def _separator(lines: Sequence[str]) -> str:
    """Of the marks that split most lines, the one that leaves most numbers in one piece.

    >>> _separator(["mud, %;sand, %", "1,5;98,5"]), _separator(["id,kind,mud", "A,silt; shell,9"])
    (';', ',')
    """
    in_numbers, even_lines = {}, {}
    for mark in (*_MARKS, _SPACES):
        rows = _split(lines, mark)
        body = rows[len(rows) // 2 :]
        if 2 * sum(len(row) > 1 for row in body) >= max(1, len(body)):
            cells = (cell.strip() for row in body[:_SAMPLED_LINES] for cell in row)
            in_numbers[mark] = sum(len(cell) for cell in cells if NUMBER.fullmatch(cell))
            even_lines[mark] = max(Counter(len(row) for row in rows if len(row) > 1).values())
    marks = [mark for mark in _MARKS if mark in in_numbers]
    best = max(marks, key=lambda mark: (in_numbers[mark], even_lines[mark]), default=None)
    # Names and dates hold spaces too, so spaces must do clearly better than a comma.
    if in_numbers.get(_SPACES) and (
        best is None
        or (best == "," and all(score[_SPACES] > score[","] for score in (in_numbers, even_lines)))
    ):
        return _SPACES
    return best or "\t"


def _delimited_rows(text: str, mark: str, name: str) -> list[list[str]]:
    rows = _split(io.StringIO(text), mark)
    if rows and rows[-1] and rows[-1][-1].endswith("\n") and not text.rstrip().endswith('"'):
        raise InputError(
            tr(
                '{table}: the quotation mark before "{text}" is never closed. Close or remove it.',
                table=name,
                text=rows[-1][-1].partition("\n")[0][:40],
            )
        )
    return rows


def _commented_head(comments: Sequence[str], mark: str, width: int) -> list[list[str]]:
    """A header, and perhaps units, in the last comments: as buoy files and numpy write them."""
    rows = _split((COMMENT.sub("", line, count=1) for line in comments[-2:]), mark)
    if not rows or len(rows[-1]) != width:
        return []
    return [row for row in rows if len(row) == width]


def _values(rows: Sequence[Row], name: str, progress: Progress) -> list[Row]:
    """Without empty lines, comments, and the notes that follow an empty row at the end."""
    end = len(rows)
    for number in reversed(range(len(rows))):
        filled = [cell for cell in rows[number] if cell.strip()]
        if not filled:
            end = number
        elif len(filled) > 1 or NUMBER.match(filled[0]) or number == 0:
            break
    if count := sum(map(any, rows[end:])):
        progress.inform(
            tr("{table}: {count} rows of notes at the end are skipped.", table=name, count=count)
        )
    return [row for row in rows[:end] if row and row != [""] and not _is_comment(row)]


def _is_comment(row: Row) -> bool:
    return row[0][:1] == "#" and bool(COMMENT.match(row[0])) and not any(map(is_value, row))


def _refuse_extra_cells(rows: Sequence[Row], width: int, name: str) -> None:
    for number, row in enumerate(rows, 1):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise InputError(
                tr(
                    "Row {row} of {table} has {count} cells, and the header has {width}. Put text "
                    "that holds the separator in quotation marks, or name every column.",
                    row=number,
                    table=name,
                    count=len(row),
                    width=width,
                )
            )

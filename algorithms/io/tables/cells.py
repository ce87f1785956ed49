"""Makes a table of the cells of a text file or a sheet, whose first row need not be the header."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from ...columns import parse_numbers
from ...progress import Progress
from ...translation import tr
from ...units import WEST_OR_SOUTH
from .headers import TOP_ROWS, Head, Row, find_head, is_value
from .providers import with_providers_names
from .table import Table, field_names

# What GDAL calls the columns of a table in which it finds no header.
_UNNAMED_COLUMN = re.compile(r"(Field|field_)\d+")
# Units that change what a time or a position means. They are read from the field's name.
_DECISIVE_UNIT = re.compile(rf"(?i:[a-z]+ since .+|(utc|gmt) ?[+-][\d:]+)|{WEST_OR_SOUTH}")


def table_under(head: Head, top: Sequence[Row], body: pd.DataFrame, name: str) -> Table:
    """`body` holds the rows of values. The head's other rows give the fields' aliases."""
    header = [] if head.header is None else list(top[head.header])
    header = (header + [""] * body.shape[1])[: body.shape[1]]
    while any(header) and not header[-1].strip() and body.iloc[:, len(header) - 1].isna().all():
        header.pop()  # It follows a separator at the end of each line.
    for row in top[head.header + 1 : head.end] if head.header is not None else ():
        for column, unit in enumerate(row[: len(header)]):
            if _DECISIVE_UNIT.fullmatch(unit.strip()):
                header[column] = f"{header[column]} ({unit.strip()})"
    names = field_names(header)
    aliases: dict[str, str] = {}
    for row in top[head.start : head.end]:
        counts = Counter(row)
        aliases |= {
            cell: field
            for cell, field in zip(row, names, strict=False)
            if cell and counts[cell] == 1 and not is_value(cell)
        }
    for number, field in enumerate(names, 1):
        aliases |= {f"field_{number}": field, f"Field{number}": field}
    rows = body.iloc[:, : len(names)].set_axis(names, axis=1).reset_index(drop=True)
    return Table(name, rows, aliases=aliases)


def under_true_header(frame: pd.DataFrame, name: str, progress: Progress) -> Table:
    """For rows from GDAL or QGIS, which take the first row for the header, or find none."""
    has_names = not all(map(_UNNAMED_COLUMN.fullmatch, frame.columns))
    first = [["" if _UNNAMED_COLUMN.fullmatch(n) else n for n in frame.columns]] * has_names
    top = first + [list(map(_text, row)) for row in frame.head(TOP_ROWS).to_numpy(object)]
    head = find_head(top)
    if has_names and head.header is None:
        head = Head(0, 0, 1)
    tell_of_skipped(head, name, progress)
    table = table_under(head, top, frame.iloc[head.end - has_names :], name)
    return with_providers_names(table, progress)


def with_numbers_as_header(table: Table, progress: Progress) -> Table:
    """For a table that must be headed by numbers in order, which the readers take for values."""
    if table.geometry is not None or not all(map(_UNNAMED_COLUMN.fullmatch, table.fields)):
        return table
    top = [list(map(_text, row)) for row in table.rows.head(TOP_ROWS).to_numpy(object)]
    numbers = (pd.Series(parse_numbers(pd.Series(row, dtype=object))[0]).dropna() for row in top)
    in_order = [row.is_monotonic_increasing or row.is_monotonic_decreasing for row in numbers]
    # Cumulative values are in order too, and then nothing tells the first row from the rest.
    if all(in_order) or not in_order[0]:
        return table
    progress.warn(tr("{table} has no names, so its first row is the header.", table=table.name))
    return table_under(Head(0, 0, 1), top[:1], table.rows.iloc[1:], table.name)


def tell_of_skipped(head: Head, name: str, progress: Progress, removed_lines: int = 0) -> None:
    above = head.end if head.header is None else head.header
    if count := above + removed_lines:
        progress.inform(
            tr("{table}: {count} rows above the header are skipped.", table=name, count=count)
        )
    if head.header is not None and (count := head.end - head.header - 1):
        progress.inform(
            tr(
                "{table}: {count} rows under the header, with units or column numbers, are "
                "skipped.",
                table=name,
                count=count,
            )
        )


def _text(cell: object) -> str:
    if pd.isna(cell) is True:
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)

"""From the grain-size fields of a table, as people save them, to closed percentages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..columns import parse_numbers
from ..errors import InputError, listing
from ..progress import SILENT, Progress
from ..translation import tr

PARTS = ("mud", "sand", "gravel")
SUM_TOLERANCE_PERCENT = 5.0

_TRACE_WORDS = ("trace", "traces", "tr", "tr.", "t")
_TRACE_PERCENT = 0.01
# A part found by subtraction may come out just under zero. Anything lower is a code.
_ROUNDING_PERCENT = 0.1
_LOWEST_HIGH_CODE = 999


@dataclass(frozen=True, eq=False)
class Compositions:
    """A row for each row of the table.

    `percent` is (rows, 3): mud, sand and gravel, summing to 100, or NaN if the row is unusable.
    `reasons` says why, in words for the user, and is "" for a usable row.
    """

    percent: np.ndarray
    reasons: np.ndarray

    @property
    def is_usable(self) -> np.ndarray:
        return self.reasons == ""


def read_compositions(
    table: pd.DataFrame,
    mud: Sequence[str],
    sand: Sequence[str],
    gravel: Sequence[str],
    table_name: str,
    progress: Progress = SILENT,
) -> Compositions:
    """Sum the fields of each part, and close each row to 100%.

    The table is in percent or in fractions, whichever more of its rows add up to. "<0.1" counts
    as half its limit, "trace" as 0.01%, and a blank as 0 if the rest of its row adds up.
    Those choices go to `progress.inform`; call `warn_of_left_out` once all reasons are known.
    A table without one usable row is an `InputError`.

    >>> table = pd.DataFrame({"m": ["20", "-99"], "s": ["80", "50"], "g": ["NA", "50"]})
    >>> found = read_compositions(table, ["m"], ["s"], ["g"], "grabs")
    >>> found.percent[0].tolist(), found.is_usable.tolist()
    ([20.0, 80.0, 0.0], [True, False])
    """
    names = [*mud, *sand, *gravel]
    _require_distinct(names)
    cells = [read_amounts(table[name]) for name in names]
    values, is_text, is_trace, is_limit = map(np.column_stack, zip(*cells, strict=True))
    sums = np.nansum(values, axis=1)
    in_fractions = adds_up(100 * sums).sum() > adds_up(sums).sum()
    values = np.where(is_trace, _TRACE_PERCENT, values * (100 if in_fractions else 1))

    is_blank = np.isnan(values)
    is_code = (values < -_ROUNDING_PERCENT) | (values >= _LOWEST_HIGH_CODE)
    groups = np.split(np.fmax(values, 0), np.cumsum([len(mud), len(sand)]), axis=1)
    parts = np.column_stack([group.sum(axis=1) for group in groups])
    total = parts.sum(axis=1)
    faults = {
        tr("text that is not a number"): is_text.any(axis=1),
        tr("no grain-size values"): is_blank.all(axis=1),
        tr("a missing-value code, such as -99"): is_code.any(axis=1),
        tr("a part is blank and the rest sum to under 95%"): (
            is_blank.any(axis=1) & ~adds_up(total) & (total < 100)
        ),
        uneven_reason(): ~adds_up(total),
    }
    reasons = np.select(list(faults.values()), list(faults), "").astype(object)
    is_usable = reasons == ""
    remedy = tr(
        "Choose fields that together make up the whole sample, in percent or as fractions; those "
        "chosen are {fields}.",
        fields=listing(names),
    )
    require_usable(reasons, table_name, remedy)

    if in_fractions:
        progress.inform(tr("The grain sizes are read as fractions of 1."))
    if count := (is_blank.any(axis=1) & is_usable).sum():
        message = tr("In {count} rows a blank counts as 0, since the rest adds up.", count=count)
        progress.inform(message)
    if count := ((is_trace | is_limit).any(axis=1) & is_usable).sum():
        progress.inform(
            tr('In {count} rows "<x" counts as half of x, or "trace" as 0.01%.', count=count)
        )
    return Compositions(100 * parts / np.where(is_usable, total, np.nan)[:, None], reasons)


def uneven_reason() -> str:
    return tr("the parts sum to outside 95-105%")


def count_reasons(reasons: np.ndarray) -> dict[str, int]:
    """The number of rows left out for each reason, commonest first."""
    return dict(Counter(reasons[reasons != ""].tolist()).most_common())


def warn_of_left_out(reasons: np.ndarray, progress: Progress) -> None:
    for reason, count in count_reasons(reasons).items():
        progress.warn(
            tr(
                "{count} of {rows} rows are left out: {reason}.",
                count=count,
                rows=len(reasons),
                reason=reason,
            )
        )


def read_amounts(column: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The numbers, and which cells hold other text, a word for trace, and an upper limit."""
    plain = column if column.dtype.kind in "mM" else pd.to_numeric(column, errors="coerce")
    if pd.api.types.is_numeric_dtype(plain) and plain.count() == column.count():
        numbers, none = parse_numbers(plain)
        return numbers, none, none, none
    # Grain sizes repeat, so each spelling is parsed once.
    rows, spellings = pd.factorize(column.astype("string").fillna(""))
    text = pd.Series(spellings).str.strip().str.lower()
    is_trace = text.isin(_TRACE_WORDS).to_numpy(bool)
    is_limit = text.str.match("[<≤]").to_numpy(bool)
    # No part reaches a thousand, so a comma can only mark decimals.
    bare = text.str.replace("^(<=?|≤)|%$", "", regex=True).str.replace(",", ".")
    numbers, is_text = parse_numbers(bare)
    numbers[is_limit] /= 2
    return numbers[rows], (is_text & ~is_trace)[rows], is_trace[rows], is_limit[rows]


def adds_up(total_percent: np.ndarray) -> np.ndarray:
    return np.abs(total_percent - 100) <= SUM_TOLERANCE_PERCENT + 1e-5


def _require_distinct(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            tr(
                "The field {name} is chosen for more than one of mud, sand and gravel. "
                "Choose each field once.",
                name=repeated[0],
            )
        )


def require_usable(reasons: np.ndarray, table_name: str, remedy: str) -> None:
    """Stop unless some row has no reason to be left out."""
    if len(reasons) == 0:
        raise InputError(
            tr("{table} has no rows. Check its filter and its selection.", table=table_name)
        )
    if (reasons != "").all():
        raise InputError(
            tr(
                "No row of {table} is usable ({reasons}). {remedy}",
                table=table_name,
                reasons="; ".join(f"{why}: {n}" for why, n in count_reasons(reasons).items()),
                remedy=remedy,
            )
        )

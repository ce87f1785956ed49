"""Turns the columns of a table, as people save them, into numbers."""

import numpy as np
import pandas as pd

from ..errors import InputError
from ..translation import tr

_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", ".")
_DECIMAL_COMMA = r"[+-]?\d*,\d+(?:e[+-]?\d+)?"
_THOUSANDS = r"[+-]?[1-9]\d{0,2},\d{3}"


def parse_numbers(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The numbers in a column, NaN where there is none, and which cells hold other text.

    >>> parse_numbers(pd.Series(["1,5", "NA", "mud"]))
    (array([1.5, nan, nan]), array([False, False,  True]))
    """
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan, copy=True)
        return np.where(np.isfinite(numbers), numbers, np.nan), np.zeros(len(column), bool)
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    # Tidying text is slow, so it is done only to the cells that need it.
    is_untidy = ~np.isfinite(numbers)
    is_text = np.zeros(len(column), bool)
    if is_untidy.any():
        numbers[is_untidy], is_text[is_untidy] = _parse_untidy(column[is_untidy])
    return numbers, is_text


def _parse_untidy(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    text = column.astype("string").fillna("").str.strip().str.lower().str.replace("−", "-")
    with_comma = text[text.str.fullmatch(_DECIMAL_COMMA)]
    if len(with_comma) and with_comma.str.fullmatch(_THOUSANDS).all():
        raise InputError(
            tr(
                "The field {field} holds {value}, whose comma may mark decimals or thousands. "
                "Save the table with decimal points and no thousands separators.",
                field=column.name,
                value=with_comma.iloc[0],
            )
        )
    text[with_comma.index] = with_comma.str.replace(",", ".")
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    is_number = np.isfinite(numbers)
    return np.where(is_number, numbers, np.nan), ~is_number & ~text.isin(_BLANKS).to_numpy()


def require_numbers(column: pd.Series, table_name: str) -> np.ndarray:
    """As `parse_numbers`, but text that is neither a number nor a blank is an error."""
    numbers, is_text = parse_numbers(column)
    if is_text.any():
        row = int(is_text.argmax())
        raise InputError(
            tr(
                'In {table}, the field {field} holds "{value}" in row {row}, which is not a '
                "number. Correct it or leave it blank, or choose another field.",
                table=table_name,
                field=column.name,
                value=column.iloc[row],
                row=row + 1,
            )
        )
    return numbers

"""Turns the columns of a table, as people save them, into numbers and labels."""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from .errors import InputError
from .missing import blank_codes
from .progress import SILENT, Progress
from .translation import tr

_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", ".")
_DECIMAL_COMMA = r"[+-]?\d*,\d+(?:e[+-]?\d+)?"
_SPACED_THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:\s\d{3})+(?:[.,]\d+)?"
_COMMA_THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_POINT_THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"


def parse_numbers(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The numbers in a column, NaN where there is none, and which cells hold other text.

    >>> parse_numbers(pd.Series(["1,5", "NA", "mud"]))
    (array([1.5, nan, nan]), array([False, False,  True]))
    """
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan, copy=True)
        return np.where(np.isfinite(numbers), numbers, np.nan), np.zeros(len(column), bool)
    if column.dtype.kind in "mM":  # pandas would count their nanoseconds.
        return np.full(len(column), np.nan), column.notna().to_numpy()
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    # Tidying text is slow, so it is done only to the cells that need it.
    is_untidy = ~np.isfinite(numbers)
    is_text = np.zeros(len(column), bool)
    if is_untidy.any():
        text = _tidied(column[is_untidy])
        if text.str.contains(r",\d|\.\d{3}\.").any():  # Then 1.250 may not be what it seems.
            is_untidy[:], text = True, _with_decimal_points(_tidied(column))
        found = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
        numbers[is_untidy] = np.where(np.isfinite(found), found, np.nan)
        is_text[is_untidy] = ~np.isfinite(found) & ~text.isin(_BLANKS).to_numpy()
    return numbers, is_text


def _tidied(column: pd.Series) -> pd.Series:
    text = column.astype("string").fillna("").str.replace("\u00a0|\u202f", " ", regex=True)
    text = text.str.strip().str.lower().str.replace("−", "-")
    return text.mask(text.str.fullmatch(_SPACED_THOUSANDS), text.str.replace(" ", ""))


def _with_decimal_points(text: pd.Series) -> pd.Series:
    """A separator marks thousands in the whole column if some cell leaves no doubt of it."""
    is_sure = text.str.count("[.,]") > 1
    for mark, pattern in ((",", _COMMA_THOUSANDS), (".", _POINT_THOUSANDS)):
        is_grouped = text.str.fullmatch(pattern)
        if (is_grouped & is_sure).any():
            text = text.mask(is_grouped, text.str.replace(mark, ""))
            return text.str.replace(",", ".") if mark == "." else text
    with_comma = text.str.fullmatch(_DECIMAL_COMMA)
    for marked, pattern in (
        (text[with_comma], _COMMA_THOUSANDS),
        (text[text.str.contains(r"\d\.\d") & with_comma.any()], _POINT_THOUSANDS),
    ):
        if len(marked) and marked.str.fullmatch(pattern).all():
            raise InputError(
                tr(
                    "The field {field} holds {value}, whose separator may mark decimals or "
                    "thousands. Save the table with decimal points and no thousands separators.",
                    field=text.name,
                    value=marked.iloc[0],
                )
            )
    return text.mask(with_comma, text.str.replace(",", "."))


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


def measured_values(column: pd.Series, table_name: str, progress: Progress) -> np.ndarray:
    """As `require_numbers`, without missing-value codes such as -99."""
    return blank_codes(require_numbers(column, table_name), str(column.name), progress.warn)


def labels(table: pd.DataFrame, fields: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """The text of `fields` in each row, joined with a slash. Blanks are skipped.

    >>> labels(pd.DataFrame({"model": ["A", "B"], "member": [1.0, None]}), ["model", "member"])
    array(['A/1', 'B'], dtype=object)
    """
    joined = np.full(len(table), "", object)
    for field in fields:
        codes, distinct = pd.factorize(table[field])
        # Whole numbers turn into floats in a column that has a blank.
        texts = [f"{v:.15g}" if isinstance(v, float) else str(v).strip() for v in distinct]
        texts = [normalize("NFC", text) for text in texts]
        _refuse_lost_letters(texts, field)
        _warn_of_near_twins(texts, field, progress)
        part = np.array([*texts, ""], object)[codes]
        joined = np.where((joined != "") & (part != ""), joined + "/" + part, joined + part)
    return joined


def _refuse_lost_letters(names: Iterable[str], field: object) -> None:
    """In the wrong encoding, QGIS gives one sign for every accented letter, so names may merge."""
    if damaged := [name for name in names if "\ufffd" in name]:
        raise InputError(
            tr(
                'The field {field} holds "{name}", which has lost a letter. Set the right encoding '
                "in the layer's properties, under Source.",
                field=field,
                name=damaged[0],
            )
        )


def _warn_of_near_twins(names: Iterable[str], field: object, progress: Progress) -> None:
    """Names that differ only in case or punctuation are more often a slip than two things."""
    first_spelling: dict[str, str] = {}
    for name in names:
        letters = normalize("NFKC", name).casefold().strip(" .,;*")
        if first_spelling.setdefault(letters, name) != name:
            progress.warn(
                tr(
                    'The field {field} holds both "{first}" and "{other}", which count as two. '
                    "If they are one, spell them alike.",
                    field=field,
                    first=first_spelling[letters],
                    other=name,
                )
            )

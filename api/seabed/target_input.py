"""Reads what a model is to learn from a table: the three fractions, a number or a class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...algorithms.columns import labels, measured_values, parse_numbers
from ...algorithms.errors import InputError
from ...algorithms.io.tables import Table
from ...algorithms.missing import CATEGORIES, blank_codes
from ...algorithms.progress import Progress
from ...algorithms.sediment.logratios import LogRatios
from ...algorithms.sediment.samples import read_compositions, uneven_reason
from ...algorithms.sediment.survey import MOST_CATEGORIES
from ...algorithms.sediment.targets import ClassTarget, Fractions, Number, Target
from ...algorithms.translation import tr
from .keywords import FractionKeywords

# "None" is not among them, since it is a common name for a class.
_NO_CLASS = ("", "na", "n/a", "#n/a", "nan", "null", "-", "–", ".")
_FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class TargetInput:
    """`reasons` says for each row why it cannot be used, or is "".

    `of_rows` gives the target and its measurements, once it is known which rows are used.
    """

    fields: Sequence[str]
    reasons: np.ndarray
    of_rows: Callable[[np.ndarray], tuple[Target, np.ndarray]]


def read_fractions(given: FractionKeywords, table: Table, progress: Progress) -> TargetInput:
    parts = given.mud, given.sand, given.gravel
    if not all(parts):
        raise InputError(tr("Choose the fields of mud, sand and gravel."))
    mud, sand, gravel = ([table.field(name) for name in part] for part in parts)
    found = read_compositions(table.rows, mud, sand, gravel, table.name, progress)
    # With a field wrong or forgotten, the rows that still add up are a biased few.
    if (uneven := (found.reasons == uneven_reason()).sum()) > found.is_usable.sum():
        raise InputError(
            tr(
                "In {count} of the {rows} rows of {table}, mud, sand and gravel do not sum to "
                "95-105%. Choose fields that together make up the whole sample.",
                count=uneven,
                rows=len(found.reasons),
                table=table.name,
            )
        )
    target = Fractions(LogRatios(given.denominator, given.floor))
    fields = [*mud, *sand, *gravel]
    return TargetInput(fields, found.reasons, lambda rows: (target, found.percent[rows].T))


def read_property(
    name: str, categorical: Sequence[str], table: Table, progress: Progress
) -> TargetInput:
    """Classes if the field holds words, has only two values or is among `categorical`."""
    field = table.field(name)
    column = table.rows[field]
    numbers, is_text = parse_numbers(column)
    is_coded = name in categorical or field in categorical
    if is_text.any() and (is_coded or is_text.sum() > np.isfinite(numbers).sum()):
        words = labels(table.rows, [field], progress)
        words[pd.Series(words).str.lower().isin(_NO_CLASS).to_numpy()] = ""
        return _classes(field, words, progress)
    if is_coded:
        numbers = blank_codes(numbers, field, progress.warn, plausible=CATEGORIES)
    else:
        numbers = measured_values(column, table.name, progress)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    are_whole = not (distinct % 1).any()
    if is_coded or (len(distinct) == 2 and are_whole):
        shown = column if pd.api.types.is_bool_dtype(column) else numbers
        return _classes(field, labels(pd.DataFrame({field: shown}), [field]), progress)
    if are_whole and 2 < len(distinct) <= _FEW_VALUES:
        progress.inform(
            tr(
                "{name} is learnt as a number. If its values are the codes of classes, name it in "
                "CATEGORICAL.",
                name=field,
            )
        )
    reasons = _reasons(np.isnan(numbers), field)
    return TargetInput([field], reasons, lambda rows: (Number(field), numbers[None, rows]))


def _classes(field: str, words: np.ndarray, progress: Progress) -> TargetInput:
    def of_rows(rows: np.ndarray) -> tuple[Target, np.ndarray]:
        names = pd.Series(np.unique(words[rows]))
        # Numbers in their order, and then words in theirs.
        names = names.iloc[
            np.argsort(pd.to_numeric(names, "coerce").to_numpy(float), kind="stable")
        ]
        if len(names) > MOST_CATEGORIES:
            raise InputError(
                tr(
                    "{name} has {count} classes, and at most {most} can be learnt. Merge some, or "
                    "choose another field.",
                    name=field,
                    count=len(names),
                    most=MOST_CATEGORIES,
                )
            )
        progress.inform(tr("{name} is learnt as {count} classes.", name=field, count=len(names)))
        codes = pd.Index(names).get_indexer(words[rows]) + 1.0
        return ClassTarget(field, tuple(names)), codes[None]

    return TargetInput([field], _reasons(words == "", field), of_rows)


def _reasons(is_blank: np.ndarray, field: str) -> np.ndarray:
    if is_blank.all():
        raise InputError(tr("The field {name} is empty. Choose another as TARGET.", name=field))
    return np.where(is_blank, tr("no value of {names}", names=field), "").astype(object)

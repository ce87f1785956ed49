"""From the rows of a sieve or laser-sizer table to the share of each size class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..missing import blank_codes
from ..progress import Progress
from ..sediment.samples import adds_up, read_amounts, require_usable, warn_of_left_out
from ..translation import tr
from .headings import SizeClasses

# Of a row's total. A class that was found by subtraction may come out just under zero.
_ROUNDING = 0.001
_FINEST_SIEVE_UM = 60
_NOTABLE_REST = 0.05


@dataclass(frozen=True, eq=False)
class Distributions:
    """`amounts` is (samples, classes), from fine to coarse, between the `edges_um`.

    An unusable row is NaN and has one of the `reasons`, which are "" for the rest.
    """

    edges_um: np.ndarray
    amounts: np.ndarray
    reasons: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        return self.amounts / self.amounts.sum(axis=1, keepdims=True)

    def averaged(self, sample_of_row: np.ndarray) -> "Distributions":
        """The mean of each sample's usable rows. Samples are numbered from 0."""
        amounts = pd.DataFrame(self.amounts).groupby(sample_of_row).mean().to_numpy()
        first_reasons = self.reasons[np.unique(sample_of_row, return_index=True)[1]]
        reasons = np.where(np.isnan(amounts[:, 0]), first_reasons, "")
        return Distributions(self.edges_um, amounts, reasons)


def read_distributions(
    rows: pd.DataFrame,
    classes: SizeClasses,
    are_upper_bounds: bool,
    is_cumulative: bool | None,
    table_name: str,
    progress: Progress,
) -> Distributions:
    """Rows may hold weights, percent or fractions. With `is_cumulative` None, they decide that."""
    values, reasons = _read_values(rows[classes.fields], table_name, progress)
    is_usable = reasons == ""
    if is_cumulative is None:
        is_cumulative = _looks_cumulative(values[is_usable], table_name)
    if is_cumulative:
        progress.inform(tr("The values are read as cumulative."))
        edges, amounts = _from_cumulative(values, is_usable, classes.sizes_um, progress)
        is_uneven = (amounts < -_ROUNDING).any(axis=1)
        reasons[is_usable & is_uneven] = tr("cumulative values that are out of order")
    else:
        edges, amounts = classes.edges_um(are_upper_bounds), np.nan_to_num(values)
        _judge_blanks(values, reasons, progress)
    _require_usable(reasons, table_name)
    warn_of_left_out(reasons, progress)
    amounts = np.where((reasons == "")[:, None], amounts.clip(0), np.nan)
    if edges[0] > _FINEST_SIEVE_UM and np.nansum(amounts[:, 0]):
        progress.warn(
            tr(
                "{table} has no class below {size:g} µm, so its samples are taken to hold nothing "
                'finer. If a field holds the fines, name it "pan".',
                table=table_name,
                size=edges[0],
            )
        )
    if not is_cumulative:
        totals = amounts.sum(axis=1)
        progress.inform(
            tr(
                "The rows sum to between {least:.4g} and {most:.4g}. Each is closed to 100%.",
                least=np.nanmin(totals),
                most=np.nanmax(totals),
            )
        )
    return Distributions(edges, amounts, reasons)


def _read_values(
    rows: pd.DataFrame, table_name: str, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """With NaN for a blank or a trace, and the reason why each row is unusable, if it is."""
    cells = [read_amounts(rows[name])[:2] for name, _ in progress.each(list(rows))]
    values, is_text = map(np.column_stack, zip(*cells, strict=True))
    totals = np.nansum(values.clip(0), axis=1)
    without_codes = blank_codes(values.flatten(), table_name, plausible=(0, 100))
    is_code = np.isnan(without_codes.reshape(values.shape)) & ~np.isnan(values)
    is_negative = values < -_ROUNDING * totals[:, None]
    faults = {
        tr("text that is not a number"): is_text.any(axis=1),
        tr("a missing-value code, such as -99"): (is_code | is_negative).any(axis=1),
        tr("no grain-size values"): totals == 0,
        tr("a row of totals"): _is_total(values, list(rows)),
    }
    reasons = np.select(list(faults.values()), list(faults), "").astype(object)
    _require_usable(reasons, table_name)
    return values, reasons


def _is_total(values: np.ndarray, fields: Sequence[str]) -> np.ndarray:
    """Whether a row is the sum of two or more others. A sheet's SUM may take in the heading too."""
    headings = np.nan_to_num(pd.to_numeric(list(fields), errors="coerce"))
    is_blank, amounts = np.isnan(values), np.nan_to_num(values)
    sums = amounts.sum(axis=0)
    matches = [np.isclose(2 * amounts, total, 1e-3) for total in (sums, sums + headings)]
    # One class may not have been summed, such as the pan, whose heading is text.
    is_sum = [(own | is_blank).all(axis=1) & ((~own).sum(axis=1) <= 1) for own in matches]
    return np.any(is_sum, axis=0) & (amounts.any(axis=1).sum() > 2)


def _judge_blanks(values: np.ndarray, reasons: np.ndarray, progress: Progress) -> None:
    """A blank is 0, unless the table is in percent and its row falls short: that gets a reason."""
    is_usable, totals = reasons == "", np.nansum(values, axis=1)
    has_blank = np.isnan(values[:, ~np.isnan(values).all(axis=0)]).any(axis=1) & is_usable
    is_whole = adds_up(totals) | adds_up(100 * totals)
    if is_whole[is_usable].mean() >= 0.5:
        reasons[has_blank & ~is_whole] = tr("a part is blank and the rest sum to under 95%")
    elif has_blank.any():
        progress.warn(tr("In {count} rows a blank class counts as empty.", count=has_blank.sum()))


def _looks_cumulative(values: np.ndarray, table_name: str) -> bool:
    """Cumulative rows only rise or only fall, up to 100 or 1, and so sum to more than that."""
    percent = values * _to_percent(values)
    steps = np.diff(_without_blanks(percent))
    is_ordered = max((steps >= 0).all(axis=1).mean(), (steps <= 0).all(axis=1).mean()) > 0.75
    highest, totals = np.nanmax(percent, axis=1), np.nansum(percent, axis=1)
    if not is_ordered or adds_up(totals).mean() > 0.5 or np.median(highest) > 100.5:
        return False
    if np.median(highest) >= 99.5:
        return True
    if np.median(totals) < 100:
        return False
    raise InputError(
        tr(
            "The rows of {table} only rise or only fall, so they could be cumulative percentages "
            "or the weight in each class. Set VALUES.",
            table=table_name,
        )
    )


def _from_cumulative(
    values: np.ndarray, is_usable: np.ndarray, sizes_um: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The edges and the amounts, from the share that is finer, or coarser, than each size.

    Where a row's curve ends in blanks, what is left goes to the class next to its last value.
    """
    is_size = (sizes_um > 0) & np.isfinite(sizes_um) & ~np.isnan(values[is_usable]).all(axis=0)
    shares = _without_blanks(values[:, is_size]) * _to_percent(values[is_usable]) / 100
    is_finer = (shares[is_usable, -1] - shares[is_usable, 0]).mean() >= 0
    passing, is_blank = shares if is_finer else 1 - shares, np.isnan(values[:, is_size])
    is_before = np.logical_and.accumulate(is_blank, axis=1)
    is_after = np.logical_and.accumulate(is_blank[:, ::-1], axis=1)[:, ::-1]
    closed = np.select([is_before, is_after], [0, 1], passing)
    if count := (np.abs(closed - passing)[is_usable].max(axis=1) > _NOTABLE_REST).sum():
        progress.warn(
            tr(
                "In {count} rows the cumulative curve stops short of 0 or 100%. The rest is put in "
                "the next class.",
                count=count,
            )
        )
    amounts = np.diff(closed, prepend=0, append=1)
    return np.concatenate([[0], sizes_um[is_size], [np.inf]]), amounts


def _to_percent(values: np.ndarray) -> float:
    return 100.0 if np.median(np.nanmax(values, axis=1)) <= 1 + _ROUNDING else 1.0


def _without_blanks(cumulative: np.ndarray) -> np.ndarray:
    """A sieve that was not used for a sample takes a value between those of its neighbours."""
    return pd.DataFrame(cumulative.T).interpolate(limit_direction="both").to_numpy().T


def _require_usable(reasons: np.ndarray, table_name: str) -> None:
    require_usable(reasons, table_name, tr("Choose the size classes in FIELDS."))

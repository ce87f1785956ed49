"""The start and the peak of each year's bloom, by a threshold on the median."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

import numpy as np
import pandas as pd

from ..alignment import least_steps
from ..memory import require_memory
from ..parallel import slices
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .means import Slab
from .periods import Windows, month_numbers, series_table
from .regions import MeanMap, Regions, ratio

START, PEAK_MONTH, PEAK_VALUE = "bloom_start", "bloom_peak_month", "bloom_peak_value"
SHARE = "bloom_share"

_VALUES_PER_MEDIAN = 50_000_000
_MAP_BYTES_PER_CELL = 400


@dataclass(frozen=True)
class BloomRule:
    factor: float = 1.05
    median_of_run: bool = False
    first_month: int = 1
    most_missing: int = 0

    def years(self, time: TimeAxis, regions: Sequence[str]) -> Windows:
        """The bloom years. Each is named after the calendar year that holds most of it.

        One that runs from July to June is named after the year in which it starts.
        """
        first = self.first_month - 12 * (self.first_month > 7)
        return Windows.repeating(time, regions, first, first + 11, self.most_missing)

    def timing(self, monthly: np.ndarray, median: np.ndarray, first: float) -> np.ndarray:
        """Start, peak month and peak value, (3, ...), of years that are (..., 12) from `first`.

        >>> year = np.array([1.0, 1, 1, 2, 5, 3, 1, 1, 1, 1, 1, 1])
        >>> BloomRule().timing(year, np.median(year), 1)
        array([4., 5., 5.])
        """
        above = monthly > self.factor * median[..., None]
        known = np.nan_to_num(monthly, nan=-np.inf)
        found = [first + above.argmax(-1), first + known.argmax(-1), known.max(-1)]
        return np.where(above.any(-1) & self.is_complete(monthly), found, np.nan)

    def is_complete(self, monthly: np.ndarray) -> np.ndarray:
        return np.isnan(monthly).sum(-1) <= self.most_missing


@dataclass(frozen=True, eq=False)
class Blooms:
    """`cycle` is each region's mean year, (regions, 12); any `maps` are at their cells."""

    table: pd.DataFrame
    cycle: np.ndarray
    maps: dict[str, np.ndarray]


def bloom_timing(
    slab: Slab,
    regions: Regions,
    years: Windows,
    rule: BloomRule,
    with_maps: bool = True,
    progress: Progress = SILENT,
) -> Blooms:
    """The bloom of each region's mean production, and the mean bloom of every cell."""
    slab = replace(slab, cube=slab.cube.at_steps(years.steps))
    first, cells = years.first[0, 0], regions.cells
    needs_medians = with_maps and rule.median_of_run
    require_memory(
        _MAP_BYTES_PER_CELL * len(cells) * with_maps,
        tr("The map of blooms"),
        tr("Skip OUTPUT_MAP and OUTPUT_REPORT, or choose a smaller area with MASK."),
    )
    for_medians, for_years = progress.split(needs_medians, 1)
    medians = _cell_medians(slab, cells, first, for_medians) if needs_medians else None
    series = np.empty((len(slab.cube.time), len(regions.names)))

    def maps() -> Iterator[np.ndarray]:
        for steps, values in slab.maps(cells, for_years):
            series[steps] = regions.means(values)
            yield values

    means = {name: MeanMap(len(cells)) for name in (START, PEAK_MONTH, PEAK_VALUE, SHARE)}
    if with_maps:
        for year in _each_year(maps(), slab.cube.time, first):
            found = rule.timing(year, _median(year) if medians is None else medians, first)
            blooms = np.where(rule.is_complete(year), ~np.isnan(found[0]), np.nan)
            for mean, values in zip(means.values(), [*found, blooms], strict=True):
                mean.add(values[None])
    else:
        for _ in maps():
            pass

    monthly = years.monthly(series)
    over = monthly.reshape(len(monthly), 1, -1) if rule.median_of_run else monthly
    columns = dict(zip(means, rule.timing(monthly, _median(over), first), strict=False))
    cycle = ratio(np.nansum(monthly, axis=1), np.isfinite(monthly).sum(axis=1))
    _warn_if_cut(columns[START] == first, cycle, first, progress)
    return Blooms(
        series_table(years.years, regions.names, **columns),
        cycle,
        {name: mean.mean for name, mean in means.items() if with_maps},
    )


def _warn_if_cut(
    starts_at_once: np.ndarray, cycle: np.ndarray, first: float, progress: Progress
) -> None:
    """`starts_at_once` is (regions, years): whether the bloom is on in the year's first month."""
    shares = starts_at_once.mean(axis=1)
    if shares.max() > 0.5:
        progress.warn(
            tr(
                "Most blooms are already on when the year starts, so their timing means little. "
                "Set YEAR_START to {month}, when production is lowest.",
                month=int(first - 1 + np.nanargmin(cycle[shares.argmax()])) % 12 + 1,
            )
        )


def _each_year(maps: Iterator[np.ndarray], time: TimeAxis, first: float) -> Iterator[np.ndarray]:
    """From batches of (steps, cells) to the monthly means of one year at a time, (cells, 12)."""
    months = month_numbers(time) - int(first - 1)
    least = least_steps(np.bincount(months - months.min()))
    steps = zip(months.tolist(), chain.from_iterable(maps), strict=True)
    for _, year in groupby(steps, lambda step: step[0] // 12):
        total = count = np.empty(0)
        for month, values in year:
            if total.size == 0:
                total, count = np.zeros((2, 12, len(values)), values.dtype)
            present = ~np.isnan(values)
            total[month % 12] += np.where(present, values, 0)
            count[month % 12] += present
        yield ratio(total, count * (count >= least)).T


def _cell_medians(slab: Slab, cells: np.ndarray, first: float, progress: Progress) -> np.ndarray:
    """Each cell's median over the whole record. Cells are read in parts that fit in memory."""
    time = slab.cube.time
    months = 12 * len(np.unique((month_numbers(time) - int(first - 1)) // 12))
    medians = np.empty(len(cells))
    for part, stretch in progress.each(slices(len(cells), _VALUES_PER_MEDIAN // months)):
        record = np.empty((len(cells[part]), months), np.float32)
        maps = (values for _, values in slab.maps(cells[part], stretch))
        for number, year in enumerate(_each_year(maps, time, first)):
            record[:, 12 * number : 12 * number + 12] = year
        medians[part] = _median(record)
    return medians


def _median(values: np.ndarray) -> np.ndarray:
    """The median along the last axis, ignoring NaN. It is much faster than `np.nanmedian`."""
    ordered = np.sort(values, axis=-1)
    count = (~np.isnan(ordered)).sum(axis=-1, keepdims=True)
    middle = np.concatenate([(count - 1) // 2, count // 2], axis=-1)
    return np.take_along_axis(ordered, middle, axis=-1).mean(axis=-1)

"""PCMCI+ (Runge 2020), run by tigramite with the tests of `independence`."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from importlib import import_module
from typing import Literal

import numpy as np

from ..errors import InputError
from ..memory import require_memory
from ..parallel import map_reporting
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .assumptions import Assumptions
from .graph import CausalGraph
from .independence import (
    IndependenceTest,
    PartialCorrelation,
    RankPartialCorrelation,
)
from .search import search, search_screened
from .series import Series, members_of

Test = Literal["linear", "rank", "neighbours"]

_VALUES_PER_BATCH = 1_000_000


@dataclass(frozen=True)
class Settings:
    """`months`, 1 to 12, are those in which effects are sought; their causes may lie before."""

    max_lag: int = 5
    alpha: float = 0.01
    test: Test = "linear"
    months: tuple[int, ...] = ()
    assumptions: Assumptions = field(default_factory=Assumptions)
    seed: int = 0


def discover(series: Series, settings: Settings, progress: Progress = SILENT) -> CausalGraph:
    """The graph of series that are taken as they are: `series.prepared` makes anomalies.

    >>> wind, noise = np.random.default_rng(0).standard_normal((2, 300))
    >>> values = np.column_stack([wind, np.roll(wind, 2) + noise])
    >>> series = Series("buoy", ("wind", "waves"), values, TimeAxis.undated(300))
    >>> [link[:3] for link in discover(series, Settings(max_lag=3)).links()]
    [('wind', 'waves', 2)]
    """
    return graphs_of(series, [sample_of(series, settings)], settings, progress)[0]


def discover_all(
    groups: Sequence[Series],
    settings: Settings,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> list[CausalGraph]:
    if settings.test == "neighbours":
        # Before the threads, of which all but one would see a failed import as an empty module.
        import_module(".neighbours", __package__)

    def work(series: Series, own: Progress) -> CausalGraph:
        return discover(series, settings, own)

    return list(map_reporting(work, groups, progress, executor))


def sample_of(series: Series, settings: Settings) -> np.ndarray:
    """The lagged copies that all tests draw on."""
    # A test can look back to the causes of a cause, so tigramite drops twice the largest lag.
    return copies_of(series.values, series.time, 2 * settings.max_lag, settings.months)


def copies_of(
    values: np.ndarray, time: TimeAxis, max_lag: int, months: Sequence[int] = ()
) -> np.ndarray:
    """A `Series`' values as (lag, variable, step), at the steps in `months` that have a past.

    Missing steps become gaps. Members follow each other, and no lag reaches from one to the next.
    """
    slots = time.slots
    by_variable = members_of(values).transpose(2, 0, 1)
    even = np.full((*by_variable.shape[:2], slots[-1] + 1), np.nan)
    even[:, :, slots if slots[-1] >= len(slots) else slice(None)] = by_variable
    steps = max(0, slots[-1] + 1 - max_lag)
    copies = np.empty((max_lag + 1, *even.shape[:2], steps))
    for lag, copy in enumerate(copies):
        copy[:] = even[:, :, max_lag - lag : max_lag - lag + steps]
    is_tested = slots >= max_lag
    if months:
        is_tested &= np.isin(time.months, months)
    if is_tested.sum() < steps:
        copies = copies.take(slots[is_tested] - max_lag, axis=3)
    return copies.reshape(max_lag + 1, len(even), copies.shape[2] * copies.shape[3])


def graphs_of(
    series: Series, samples: Sequence[np.ndarray], settings: Settings, progress: Progress = SILENT
) -> list[CausalGraph]:
    """PCMCI+ on samples of one shape, such as draws from `sample_of` the series."""
    allowed = settings.assumptions.allowed(series.variables, settings.max_lag)
    tests: Sequence[IndependenceTest]
    if settings.test == "neighbours":
        # Imported here, so that only this test waits for numba.
        from .neighbours import NearestNeighbours

        tests = [NearestNeighbours(sample, progress.check, settings.seed) for sample in samples]
        results = [search(test, allowed, settings.alpha) for test in tests]
    else:
        kind = RankPartialCorrelation if settings.test == "rank" else PartialCorrelation
        tests = linear = [kind(sample, progress.check) for sample in samples]
        results = list(search_screened(linear, allowed, settings.alpha))
    if any(test.lacked_steps for test in tests):
        progress.warn(
            tr(
                "{group}: gaps left some tests without enough steps, and their links were "
                "dropped. Lower TAU_MAX, or leave out the variable with most gaps.",
                group=series.name,
            )
        )
    allowed[:, :, 0] |= allowed[:, :, 0].T
    return [
        CausalGraph(series.name, series.variables, marks, *np.where(allowed, numbers, np.nan))
        for marks, *numbers in results
    ]


def batch_size(variables: int, steps: int, settings: Settings) -> int:
    """How many samples to give `graphs_of` at once."""
    rows = variables * (2 * settings.max_lag + 1)
    return max(1, min(64, _VALUES_PER_BATCH // (rows * (rows + steps))))


def least_tested_steps(variables: int) -> int:
    """Enough to leave a test some freedom when it holds all other variables fixed."""
    return max(20, variables + 10)


def require_length(name: str, steps: int, variables: int, max_lag: int) -> None:
    """Refuse a record that would be too short even without gaps, or too large for memory."""
    needed = 2 * max_lag + least_tested_steps(variables)
    if steps < needed:
        raise InputError(
            tr(
                "{name} is too short: it has {steps} steps, and {variables} variables with lags "
                "up to {lag} need at least {needed}. Give a longer record, or lower TAU_MAX.",
                name=name,
                steps=steps,
                variables=variables,
                lag=max_lag,
                needed=needed,
            )
        )
    copies = variables * (2 * max_lag + 1)
    require_memory(
        8 * copies * (4 * steps + 2 * copies), name, tr("Lower TAU_MAX, or use fewer variables.")
    )


def require_chosen_months(name: str, time: TimeAxis, months: Sequence[int]) -> None:
    if months and not time.resolves_seasons:
        raise InputError(
            tr(
                "{name} has yearly or undated steps, so months cannot be chosen. Leave MONTHS "
                "empty, or give the dates in TIME_FIELD.",
                name=name,
            )
        )


def shared_step_counts(sample: np.ndarray, max_lag: int) -> np.ndarray:
    """How many steps have both values, for each [lag, source, target] of a `sample_of`."""
    gaps = np.isnan(sample[: max_lag + 1])
    if not gaps.any():
        return np.full((*gaps.shape[:2], gaps.shape[1]), gaps.shape[2])
    is_present = (~gaps).astype(np.float32)
    return (is_present @ is_present[0].T).astype(int)


def require_overlap(series: Series, settings: Settings) -> None:
    """Refuse series of which gaps or the choice of months leave too little."""
    require_chosen_months(series.name, series.time, settings.months)
    shared = shared_step_counts(sample_of(series, settings), settings.max_lag)
    needed = least_tested_steps(len(series.variables))
    if shared.min() < needed:
        lag, source, target = np.unravel_index(shared.argmin(), shared.shape)
        raise InputError(
            tr(
                "{name} is too short once gaps and other months are left out: {steps} steps "
                "remain to test {source} -> {target} at lag {lag}, and at least {needed} are "
                "needed. Lower TAU_MAX, choose more months, or leave out a variable with gaps.",
                name=series.name,
                steps=shared.min(),
                source=series.variables[source],
                target=series.variables[target],
                lag=lag,
                needed=needed,
            )
        )

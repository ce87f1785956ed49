"""Causal discovery in every sea cell: which variable drives the target there."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..legend import MapClass, distinct_colour
from ..parallel import map_reporting, slices
from ..progress import SILENT, Progress
from ..seamatrix import SeaMatrix
from ..timeaxis import TimeAxis
from ..translation import tr
from .assumptions import Assumptions
from .discovery import Settings, graphs_of, least_tested_steps, overlaps, sample_of
from .graph import DIRECTED
from .series import Series, copied_variables, varies

_CELLS_PER_PIECE = 32


@dataclass(frozen=True, eq=False)
class DriverMap:
    """Arrays are [variable, cell], for the strongest link from each variable into the target.

    `strength` is 0 where there is no link and NaN where none could be sought; `lag` is NaN for
    both. The target is the last variable, and its link is the one from its own past.
    """

    variables: tuple[str, ...]
    strength: np.ndarray
    lag: np.ndarray
    is_directed: np.ndarray

    @property
    def is_analysed(self) -> np.ndarray:
        return ~np.isnan(self.strength[-1])

    @property
    def dominant(self) -> np.ndarray:
        """In each cell, the index of the other variable with the strongest link; -1 if none."""
        size = np.nan_to_num(np.abs(self.strength[:-1]))
        return np.where(size.any(axis=0), size.argmax(axis=0), -1)

    def dominant_classes(self) -> tuple[np.ndarray, list[MapClass]]:
        """A code for each cell, NaN if it was not analysed, and the classes that occur.

        1 is no driver. Driver k, counted from 1, is 2k, or 2k + 1 if the direction is unknown.
        """
        dominant = self.dominant
        is_directed = self.is_directed[dominant, np.arange(len(dominant))]
        codes = np.where(dominant < 0, 1, 2 * dominant + 3 - is_directed)
        codes = np.where(self.is_analysed, codes, np.nan)
        classes = [MapClass(1, tr("No driver found"), "#fafafa")]
        for index, name in enumerate(self.variables[:-1]):
            colour = distinct_colour(index)
            paler = "#" + bytes((part + 255) // 2 for part in bytes.fromhex(colour[1:])).hex()
            unknown = tr("{name}, direction unknown", name=name)
            classes += (
                MapClass(2 * index + 2, name, colour),
                MapClass(2 * index + 3, unknown, paler),
            )
        return codes, [entry for entry in classes if entry.code in codes]


def on_cells(matrix: SeaMatrix, time: TimeAxis, cells: np.ndarray) -> np.ndarray:
    """The values at all steps of `time` and in `cells`, NaN where the matrix has none."""
    values = np.full((len(time), len(cells)), np.nan, matrix.values.dtype)
    _, own, wanted = np.intersect1d(matrix.sea_cells, cells, return_indices=True)
    values[np.ix_(np.isin(time.days, matrix.time.days), wanted)] = matrix.values[:, own]
    return values


def with_outside_drivers(
    assumptions: Assumptions, drivers: Sequence[str], local: Sequence[str]
) -> Assumptions:
    """One cell does not move a basin-wide index."""
    backwards = {(name, driver) for name in local for driver in drivers}
    return replace(assumptions, forbidden=assumptions.forbidden | backwards)


def driver_map(
    variables: Sequence[str],
    anomalies: Sequence[np.ndarray],
    time: TimeAxis,
    settings: Settings,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> DriverMap:
    """Each of `anomalies` is (step, cell), or (step, 1) if basin-wide. The target is last."""
    columns = np.broadcast_arrays(*anomalies)

    def work(values: np.ndarray, own: Progress) -> tuple[np.ndarray, list[str]]:
        quiet = replace(own, warn=SILENT.warn)
        results = np.full((3, len(variables), len(values)), np.nan)
        remarks = []
        for index, cell in enumerate(values.astype(float)):
            own.check()
            series = Series("", tuple(variables), cell, time)
            remarks += _analyse(series, settings, quiet, results[:, :, index])
        return results, remarks

    groups = slices(columns[0].shape[1], _CELLS_PER_PIECE)
    pieces = (np.stack([column[:, cells].T for column in columns], axis=2) for cells in groups)
    outcomes = map_reporting(work, pieces, progress, executor, count=len(groups))
    results, remarks = zip(*outcomes, strict=True)
    strength, lag, is_directed = np.concatenate(results, axis=2)
    counted = [
        tr("In {count} cells, {remark}.", count=count, remark=remark)
        for remark, count in Counter(remark for part in remarks for remark in part).items()
    ]
    found = DriverMap(tuple(variables), strength, lag, is_directed == 1)
    if not found.is_analysed.any():
        raise InputError(" ".join([tr("No cell could be analysed."), *counted]))
    for message in counted:
        progress.warn(message)
    return found


def _analyse(series: Series, settings: Settings, progress: Progress, out: np.ndarray) -> list[str]:
    """Fill `out` with strength, lag and direction by variable. Gives what was left out, and why."""
    is_kept = varies(series.values)
    remarks = [
        tr("{name} is missing or constant, and is left out", name=series.variables[index])
        for index in np.flatnonzero(~is_kept)
    ]
    if not is_kept[-1] or is_kept.sum() < 2:
        return remarks
    series = series.with_variables(is_kept)
    sample, needed = sample_of(series, settings), least_tested_steps(is_kept.sum())
    if overlaps(sample, settings.max_lag).min() < needed:
        return [
            tr(
                "there is no result: the record is too short once gaps and other months are left "
                "out, and a test needs {needed} steps",
                needed=needed,
            )
        ]
    if copies := copied_variables(series.values):
        names = ", ".join(series.variables[index] for index in copies)
        return [tr("there is no result: {names} duplicate each other", names=names)]

    graph = graphs_of(series, [sample], settings, progress)[0]
    into_target = np.where(graph.presence[:, -1] > 0, graph.strength[:, -1], 0)
    sources, lag = np.arange(len(into_target)), np.abs(into_target).argmax(axis=1)
    strength = into_target[sources, lag]
    is_directed = graph.marks[sources, -1, lag] == DIRECTED
    out[:, is_kept] = strength, np.where(strength != 0, lag, np.nan), is_directed
    return remarks

"""Causal discovery in every sea cell: which variable drives the target there."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from ..anomalies import Regression
from ..anomalies.ensemble import Pooling, pooled_residuals
from ..errors import InputError
from ..parallel import map_reporting, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .discovery import (
    Settings,
    batch_size,
    graphs_of,
    least_tested_steps,
    sample_of,
    shared_step_counts,
)
from .driver_map import DriverMap, Evidence, with_false_discoveries_controlled
from .effects import JointTests, LagRegression, tested_copies
from .graph import DIRECTED, REVERSED, CausalGraph
from .redundancy import copied_variables, varies
from .series import Series, linear_regression

ReadCells = Callable[[np.ndarray], list[np.ndarray]]
"""Gives each variable at some cells as (step, member, cell), with one cell if it is basin-wide."""


@dataclass(frozen=True, eq=False)
class CellAnalysis:
    """What is the same for all cells. The target is the last of `variables`."""

    variables: tuple[str, ...]
    regression: Regression
    pooling: Pooling
    settings: Settings

    def __call__(self, raw: list[np.ndarray], progress: Progress) -> tuple[np.ndarray, list[str]]:
        """The `Evidence` of some cells as one array, and what was left out of each, and why."""
        time, linear = self.regression.time, linear_regression(self.regression)
        fits = (pooled_residuals(values, self.regression, self.pooling) for values in raw)
        anomalies = _by_cell([residuals / spread for residuals, spread in fits])
        unscaled = _by_cell([pooled_residuals(values, linear, self.pooling)[0] for values in raw])

        remarks: list[str] = []
        alike = defaultdict(list)
        for cell, values in enumerate(anomalies):
            progress.check()
            series = Series("", self.variables, values, time)
            is_kept = varies(values)
            if found := self._usable(series, is_kept, unscaled[cell], remarks):
                alike[tuple(np.flatnonzero(is_kept))].append((cell, *found))

        evidence = np.full((len(Evidence._fields), len(self.variables), len(anomalies)), np.nan)
        quiet = replace(progress, warn=SILENT.warn)
        for kept, usable in alike.items():
            cells, records, samples = zip(*usable, strict=True)
            graphs = graphs_of(records[0], samples, self.settings, quiet)
            evidence[:, np.array(kept)[:, None], cells] = self._evidence(samples, graphs, remarks)
        return evidence, remarks

    def _usable(
        self, series: Series, is_kept: np.ndarray, unscaled: np.ndarray, remarks: list[str]
    ) -> tuple[Series, np.ndarray] | None:
        """A cell's series that vary, and their sample. `remarks` gains what is left out."""
        if not is_kept.all():
            remarks += (
                tr("{name} is missing or constant, and is left out", name=self.variables[index])
                for index in np.flatnonzero(~is_kept)
            )
            if not is_kept[-1] or is_kept.sum() < 2:
                return None
            series = series.with_variables(is_kept)
        sample, needed = sample_of(series, self.settings), least_tested_steps(len(series.variables))
        if shared_step_counts(sample, self.settings.max_lag).min() < needed:
            remarks.append(
                tr(
                    "there is no result: the record is too short once gaps and other months are "
                    "left out, and a test needs {needed} steps",
                    needed=needed,
                )
            )
            return None
        if copies := copied_variables(unscaled[..., is_kept]):
            names = ", ".join(series.variables[index] for index in copies)
            remarks.append(tr("there is no result: {names} duplicate each other", names=names))
            return None
        return series, sample

    def _evidence(
        self, samples: Sequence[np.ndarray], graphs: Sequence[CausalGraph], remarks: list[str]
    ) -> Evidence:
        """Arrays are [variable, cell]. A link of the graph comes before the joint test."""
        marks, strengths, p_values = (
            np.stack([getattr(graph, name)[:, -1] for graph in graphs], axis=1)
            for name in ("marks", "strength", "p_value")
        )
        is_link = (marks != "") & (marks != REVERSED)
        lag = np.abs(np.where(is_link, strengths, 0)).argmax(axis=2)
        strongest = *np.indices(lag.shape), lag
        has_link = is_link.any(axis=2)
        strength = np.where(has_link, strengths[strongest], 0)
        is_directed = ~has_link | (marks[strongest] == DIRECTED)
        # Bonferroni's correction, for the choice among lags and then between the two tests.
        p_value = np.where(is_link, p_values, 1).min(axis=2) * marks.shape[2]
        if self.settings.max_lag:
            joint = self._joint_tests(samples)
            is_allowed = ~np.isnan(strengths[:, :, 1])
            is_allowed[-1] = False
            lacking = (np.isnan(joint.p_value) & is_allowed).any(axis=0).sum()
            remarks += [tr("gaps leave too few steps for the joint test")] * lacking
            stands_in = is_allowed & ~has_link
            strength = np.where(stands_in, joint.strength, strength)
            lag = np.where(stands_in, joint.lag, lag)
            p_value = 2 * np.fmin(p_value, np.where(is_allowed, joint.p_value, 1))
        return Evidence(strength, lag, is_directed, has_link, np.minimum(p_value, 1))

    def _joint_tests(self, samples: Sequence[np.ndarray]) -> JointTests:
        """A driver must pass both without and with the other variables' present values.

        One that acts only through another within the same step then fails.
        """
        copies = np.stack([tested_copies(sample, self.settings) for sample in samples])
        *drivers, target = range(copies.shape[2])
        share = self.regression.terms / len(self.regression.time)
        found = LagRegression(copies, [target], share).joint_tests()
        p_value = found.p_value[..., 0].T
        for driver in drivers if len(drivers) > 1 else ():
            others = [other for other in drivers if other != driver]
            given = LagRegression(copies, [target], share, others).joint_tests()
            p_value[driver] = np.maximum(p_value[driver], given.p_value[:, driver, 0])
        return JointTests(p_value, found.strength[..., 0].T, found.lag[..., 0].T)


def _by_cell(variables: Sequence[np.ndarray]) -> np.ndarray:
    """From (step, member, cell or 1) for each variable to (cell, step, member, variable)."""
    return np.stack([np.moveaxis(v, 2, 0) for v in np.broadcast_arrays(*variables)], axis=3)


def driver_map(
    analysis: CellAnalysis,
    read: ReadCells,
    count: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> DriverMap:
    """For cells 0 to `count`, which are read a few at a time: all may not fit in memory."""
    cells = np.arange(count)
    steps, members, _ = read(cells[:1])[-1].shape
    groups = slices(count, batch_size(len(analysis.variables), steps * members, analysis.settings))
    pieces = (read(cells[group]) for group in groups)
    outcomes = map_reporting(analysis, pieces, progress, executor, count=len(groups))
    results, remarks = zip(*outcomes, strict=True)
    counted = [
        tr("In {count} cells, {remark}.", count=count, remark=remark)
        for remark, count in Counter(remark for part in remarks for remark in part).items()
    ]
    evidence = Evidence(*np.concatenate(results, axis=2))
    found = with_false_discoveries_controlled(analysis.variables, evidence, analysis.settings.alpha)
    if not found.is_analysed.any():
        raise InputError(" ".join([tr("No cell could be analysed."), *counted]))
    for message in counted:
        progress.warn(message)
    return found

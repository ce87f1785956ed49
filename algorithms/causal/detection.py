"""How strong a link must be to be found in a record like the user's."""

import math
import zlib
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.special import logit

from ..anomalies import Regression
from ..anomalies.ensemble import pooled_residuals
from ..parallel import map_reporting, slices
from ..progress import SILENT, Progress
from .discovery import Settings, batch_size, graphs_of, sample_of, shared_step_counts
from .effects import LagRegression, tested_copies
from .series import Series

POWER = 0.8
"""A link of the size that is reported is found in this share of records."""

_LINKS_PER_REPEAT = 40
_SPIN_UP_STEPS = 200


@dataclass(frozen=True, eq=False)
class _RedNoise:
    """Red noise with the persistence and the gaps of a series, and links planted at lag 1."""

    series: Series
    regression: Regression
    persistence: np.ndarray

    def simulated(
        self, pairs: np.ndarray, sizes: np.ndarray, generator: np.random.Generator
    ) -> Series:
        """`pairs` is (link, source or target), and has no variable twice."""
        real = self.series.values.reshape(len(self.series.time), -1, len(self.persistence))
        slots = self.series.time.slots + _SPIN_UP_STEPS
        values = generator.standard_normal((len(self.persistence), real.shape[1], slots[-1] + 1))
        values *= np.sqrt(1 - self.persistence**2)[:, None, None]
        causes = {
            target: (source, size) for (source, target), size in zip(pairs, sizes, strict=True)
        }
        for variable in sorted(range(len(values)), key=causes.__contains__):
            if variable in causes:
                source, size = causes[variable]
                values[variable, :, 1:] += size * values[source, :, :-1]
            values[variable] = lfilter([1], [1, -self.persistence[variable]], values[variable])
        with_gaps = np.where(np.isnan(real), np.nan, values.T[slots])
        residuals, spread = pooled_residuals(with_gaps, self.regression, "stacked")
        return replace(self.series, values=residuals / spread)


def detection_limits(
    series: Series,
    regression: Regression,
    settings: Settings,
    repeats: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row per ordered pair of `prepared` series: the least effect that each test finds.

    Theory says how that effect varies among pairs. Simulated links of many sizes set its level.
    """
    count, sample = len(series.variables), sample_of(series, settings)
    persistence = _persistence(sample)
    noise = _RedNoise(series, regression, persistence)
    errors = _standard_errors(series, sample, persistence, settings)
    lowest, highest = np.log(np.nanmin(errors, axis=0) * 1.5), np.log(np.nanmax(errors, axis=0) * 8)

    def trials(batch: slice, own: Progress) -> np.ndarray:
        """A row per planted link: source, target, log size, and whether each test found it."""
        generator = np.random.default_rng(
            [settings.seed, zlib.crc32(series.name.encode()), batch.start]
        )
        planted, records = [], []
        for _ in range(batch.start, batch.stop):
            pairs = generator.permutation(count)[: count // 2 * 2].reshape(-1, 2)
            log_sizes = generator.uniform(lowest[*pairs.T], highest[*pairs.T])
            planted.append((pairs, log_sizes))
            records.append(noise.simulated(pairs, np.exp(log_sizes), generator))
        samples = [sample_of(each, settings) for each in records]
        graphs = graphs_of(series, samples, settings, replace(own, warn=SILENT.warn))
        rows = []
        for (pairs, log_sizes), each, graph in zip(planted, samples, graphs, strict=True):
            copies = tested_copies(each, settings)
            joint = LagRegression(copies, pairs[:, 1].tolist(), series.fitted_share).joint_tests()
            by_joint = joint.p_value[pairs[:, 0], range(len(pairs))] <= settings.alpha
            by_graph = graph.presence[*pairs.T].any(axis=1)
            rows.append(np.column_stack([pairs, log_sizes, by_graph, by_joint]))
        return np.concatenate(rows)

    simulations = math.ceil(repeats * _LINKS_PER_REPEAT / (count // 2))
    batches = slices(simulations, batch_size(count, sample.shape[2], settings))
    outcomes = np.concatenate(list(map_reporting(trials, batches, progress, executor)))
    tried, log_sizes = tuple(outcomes[:, :2].T.astype(int)), outcomes[:, 2]
    graph_limit, joint_limit = (
        _size_at_power(error, persistence, tried, log_sizes, is_found)
        for error, is_found in zip(errors, outcomes[:, 3:].T, strict=True)
    )

    sources, targets = pairs = np.nonzero(~np.eye(count, dtype=bool))
    names = np.array(series.variables, object)
    deviation = np.nanstd((series.values * series.spread).reshape(-1, count), axis=0)
    in_units = deviation[targets] / deviation[sources]
    return pd.DataFrame(
        {
            "group": series.name,
            "source": names[sources],
            "target": names[targets],
            "steps": shared_step_counts(sample, 1)[1][pairs],
            "source_persistence": persistence[sources],
            "target_persistence": persistence[targets],
            "graph_limit": graph_limit[pairs],
            "joint_limit": joint_limit[pairs],
            "graph_effect": graph_limit[pairs] * in_units,
            "joint_effect": joint_limit[pairs] * in_units,
        }
    )


def _persistence(sample: np.ndarray) -> np.ndarray:
    """Each variable's correlation with its own last step."""
    now, before = (pd.DataFrame(values.T) for values in sample[:2])
    return now.corrwith(before).fillna(0).clip(-0.995, 0.995).to_numpy()


def _standard_errors(
    series: Series, sample: np.ndarray, persistence: np.ndarray, settings: Settings
) -> np.ndarray:
    """The standard error of an effect, [test, source, target].

    The graph's test conditions on the source's past, so only the source's innovation counts.
    """
    new_part = np.sqrt(1 - persistence**2)
    of_graph = new_part / new_part[:, None] / np.sqrt(shared_step_counts(sample, 1)[1])
    copies = tested_copies(sample, settings)
    freedom = LagRegression(copies, [0], series.fitted_share).freedom
    return np.array([of_graph, np.broadcast_to(new_part / np.sqrt(freedom), of_graph.shape)])


def _size_at_power(
    error: np.ndarray,
    persistence: np.ndarray,
    tried: tuple[np.ndarray, ...],
    log_sizes: np.ndarray,
    is_found: np.ndarray,
) -> np.ndarray:
    """The effect that is found with probability `POWER`, for each [source, target].

    It comes from a logistic regression, and is NaN if nearly no link, or nearly all, were found.
    """
    if np.isnan(error).any() or not 5 <= is_found.sum() <= len(is_found) - 5:
        return np.full(error.shape, np.nan)
    memory = -np.log(1 - persistence**2) / 4
    log_ratios = log_sizes - np.log(error[tried])
    terms = np.column_stack([np.ones(len(is_found)), log_ratios, *(memory[end] for end in tried)])

    def penalised_deviance(weights: np.ndarray) -> float:
        odds = terms @ weights
        # The penalty keeps the last two weights near 0 where the variables persist alike.
        return (np.logaddexp(0, odds) - is_found * odds).sum() + 0.05 * (weights[2:] ** 2).sum()

    level, slope, by_source, by_target = minimize(penalised_deviance, [0, 1, 0, 0]).x
    offset = level + by_source * memory[:, None] + by_target * memory
    return error * np.exp((logit(POWER) - offset) / slope) if slope > 0 else error * np.nan

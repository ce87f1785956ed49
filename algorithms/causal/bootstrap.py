"""How far a graph would change with another sample of the same length: a moving-block bootstrap."""

import math
import zlib
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from ..memory import require_memory
from ..parallel import map_reporting, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .discovery import Settings, batch_size, graphs_of, sample_of, shared_step_counts
from .graph import CausalGraph
from .independence import block_length
from .series import Series

# Few enough that the repeats are shared among threads.
_MOST_AT_ONCE = 10


def with_bootstrap(
    graph: CausalGraph,
    series: Series,
    settings: Settings,
    repeats: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> CausalGraph:
    """`graph` with each pair's frequency, 95% interval and share of the sampling noise.

    Every drawn step brings its own past along, so no lag reaches across the joins of blocks.
    """
    require_memory(80.0 * repeats * graph.marks.size, tr("The bootstrap"), tr("Lower BOOTSTRAP."))
    sample = sample_of(series, settings)

    def redrawn(batch: slice, own: Progress) -> list[CausalGraph]:
        # By name, so that a group's result does not depend on which others are in the table.
        seed = settings.seed, zlib.crc32(series.name.encode())
        randoms = (np.random.default_rng([*seed, repeat]) for repeat in range(repeats)[batch])
        samples = [sample.take(_block_draw(sample.shape[2], random), 2) for random in randoms]
        return graphs_of(series, samples, settings, own)

    batches = slices(
        repeats, min(_MOST_AT_ONCE, batch_size(sample.shape[1], sample.shape[2], settings))
    )
    draws = [draw for part in map_reporting(redrawn, batches, progress, executor) for draw in part]
    strengths = np.array([draw.strength for draw in draws])
    low, high = np.quantile(strengths, [0.025, 0.975], axis=0)

    # The draws take a chance correlation for real, and so find false links several times too
    # often. Where the graph has no link, only a draw's departure from the graph is tested.
    departures = strengths - graph.strength
    false_links = np.where(np.abs(departures) > _least_strength(sample, settings), departures, 0)
    false_links[..., 0] /= 2
    weights = np.where(graph.marks != "", [draw.weights for draw in draws], false_links)
    variance = weights.var(axis=0, ddof=1)
    variance[:, :, 0] += variance[:, :, 0].T
    results = {
        "frequency": np.mean([draw.marks != "" for draw in draws], axis=0),
        "strength_low": low,
        "strength_high": high,
        "noise": np.sqrt(variance),
    }
    return replace(graph, bootstrap=results)


def _block_draw(steps: int, random: np.random.Generator) -> np.ndarray:
    length = block_length(steps)
    starts = random.integers(0, steps - length + 1, math.ceil(steps / length))
    return (starts[:, None] + np.arange(length)).ravel()[:steps]


def _least_strength(sample: np.ndarray, settings: Settings) -> np.ndarray:
    """The correlation that is just significant, for each [source, target, lag]."""
    freedom = np.moveaxis(shared_step_counts(sample, settings.max_lag), 0, 2) - 2
    student = stdtrit(freedom, 1 - settings.alpha / 2)
    return student / np.sqrt(freedom + student**2)

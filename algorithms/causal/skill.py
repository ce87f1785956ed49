"""How many links PCMCI+ finds, and how many of them are real, on processes with known links."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
import pandas as pd

from ..parallel import map_pieces
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from .discovery import Settings, discover
from .graph import DIRECTED, CausalGraph
from .series import Series

LEAST_COEFFICIENT = 0.2
# While the coefficients into each variable sum to less than 1 in size, the process is stable.
_MOST_SUM = 0.95
_SPIN_UP_STEPS = 200


def random_process(
    variables: int, steps: int, max_lag: int, causes: int, generator: np.random.Generator
) -> tuple[Series, np.ndarray]:
    """A stable autoregressive process with unit noise, and its [source, target, lag] coefficients.

    Each variable has `causes` links into it, at most 4, drawn from all variables and lags.
    """
    coefficients = np.zeros((variables, variables, max_lag + 1))
    rank = generator.permutation(variables)
    for target in range(variables):
        is_possible = np.ones((variables, max_lag + 1), bool)
        is_possible[:, 0] = rank < rank[target]  # No circles within one step.
        chosen = generator.permutation(np.argwhere(is_possible))[:causes]
        shares = generator.dirichlet(np.ones(len(chosen) + 1))[1:]
        sizes = LEAST_COEFFICIENT + (_MOST_SUM - LEAST_COEFFICIENT * len(chosen)) * shares
        signs = generator.choice([-1, 1], len(chosen))
        coefficients[chosen[:, 0], target, chosen[:, 1]] = signs * sizes

    within_step = np.linalg.inv(np.eye(variables) - coefficients[:, :, 0])
    from_past = coefficients[:, :, :0:-1].transpose(2, 0, 1).reshape(-1, variables) @ within_step
    values = generator.standard_normal((_SPIN_UP_STEPS + steps, variables)) @ within_step
    for step in range(max_lag, len(values)):
        values[step] += values[step - max_lag : step].ravel() @ from_past
    names = tuple(f"x{index + 1}" for index in range(variables))
    return Series("process", names, values[-steps:], TimeAxis.undated(steps)), coefficients


def score(graph: CausalGraph, coefficients: np.ndarray) -> dict[str, int]:
    """Counts of links. One is correct at its exact lag; at lag 0 direction is counted apart."""
    is_true = coefficients != 0
    is_oriented = is_true[:, :, 0] & (graph.marks[:, :, 0] == DIRECTED)
    is_true[:, :, 0] |= is_true[:, :, 0].T
    pairs = graph.pairs()
    found, true = graph.marks[pairs] != "", is_true[pairs]
    return {
        "true": true.sum(),
        "found": found.sum(),
        "correct": (found & true).sum(),
        "at_once": (found & true & (pairs[2] == 0)).sum(),
        "oriented": is_oriented.sum(),
    }


def skill(
    variable_counts: Sequence[int],
    steps: int,
    repeats: int,
    causes: int,
    settings: Settings,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row per number of variables: shares over all repeats, and their quartiles among repeats."""
    trials = [(count, repeat) for repeat in range(repeats) for count in variable_counts]

    def trial(key: tuple[int, int]) -> dict[str, int]:
        generator = np.random.default_rng([settings.seed, *key])
        series, coefficients = random_process(key[0], steps, settings.max_lag, causes, generator)
        return {"variables": key[0], **score(discover(series, settings, progress), coefficients)}

    counts = pd.DataFrame(map_pieces(trial, trials, progress, executor)).set_index("variables")
    totals = counts.groupby("variables").sum()
    table = pd.DataFrame({"steps": steps, "repeats": repeats}, totals.index)
    for name, whole in (("precision", "found"), ("recall", "true")):
        each = (counts.correct / counts[whole]).groupby("variables")
        table[name] = totals.correct / totals[whole]
        table[f"{name}_low"], table[f"{name}_high"] = each.quantile(0.25), each.quantile(0.75)
    table["oriented"] = totals.oriented / totals.at_once
    return table.reset_index()

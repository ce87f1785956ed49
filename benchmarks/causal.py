"""PCMCI+ beside stock tigramite."""

from functools import partial

import numpy as np
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

from ..algorithms.causal.discovery import Settings, discover
from ..algorithms.causal.series import Series
from ..algorithms.causal.skill import random_process
from ..algorithms.parallel import single_threaded_blas
from .contest import Agreement, Contest
from .measuring import Timing

Graph = tuple[np.ndarray, np.ndarray]
"""Marks and strengths."""

_SETTINGS = Settings(max_lag=5, alpha=0.01)


def _series(variables: int) -> Series:
    return random_process(variables, 500, _SETTINGS.max_lag, 3, np.random.default_rng(0))[0]


def our_graph(variables: int, trial: Timing) -> Graph:
    graph = trial.time(partial(discover, _series(variables), _SETTINGS), 5)
    return graph.marks, np.nan_to_num(graph.strength)


def stock_graph(variables: int, trial: Timing) -> Graph:
    values = _series(variables).values

    def run() -> dict[str, np.ndarray]:
        pcmci = PCMCI(DataFrame(values), ParCorr())
        return pcmci.run_pcmciplus(tau_max=_SETTINGS.max_lag, pc_alpha=_SETTINGS.alpha)

    # Its regressions are small, and BLAS's threads only slow them down.
    with single_threaded_blas():
        found = trial.time(run, max(1, 40 // variables))
    return found["graph"], found["val_matrix"]


def same_graph(ours: Graph, theirs: Graph) -> Agreement:
    differing, error = (ours[0] != theirs[0]).sum(), np.abs(ours[1] - theirs[1]).max()
    marks = f"{differing} marks differ" if differing else "identical graphs"
    return Agreement(differing == 0 and error < 1e-9, f"{marks}, strengths within {error:.0e}")


CONTESTS = [
    Contest(
        f"pcmci-{variables}",
        f"PCMCI+ of {variables} variables, 500 steps, lag 5",
        None,
        partial(our_graph, variables),
        "tigramite",
        partial(stock_graph, variables),
        same_graph,
        least_ratio=100 if variables >= 20 else 25,
        packages=["tigramite"],
    )
    for variables in (7, 20, 60)
]

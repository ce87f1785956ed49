"""Finds the trials, runs them and prints their table."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module

from . import trials
from .trial import NoData, Setup, Trial


def all_trials() -> dict[str, Trial]:
    """By name, such as `causal.slab_ocean`."""
    return {
        f"{module.name}.{trial.__name__}": trial
        for module in pkgutil.iter_modules(trials.__path__)
        for trial in import_module(f"{trials.__name__}.{module.name}").TRIALS
    }


def print_table(chosen: Mapping[str, Trial], is_full: bool, seed: int) -> bool:
    """Whether every target was met."""
    print("| Trial | Measured | Target | Pass |\n|---|---|---|---|")
    are_met = []
    for name, trial in chosen.items():
        try:
            for finding in trial(Setup(is_full, seed)):
                print(finding.row(), flush=True)
                are_met.append(finding.is_met)
        except NoData as reason:
            print(f"| `{name}` {reason} | | | skipped |", flush=True)
    return all(are_met)

"""Joins the runs of one model, which a table tells apart by a field of members."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...algorithms.alignment import align
from ...algorithms.causal.series import Series
from ...algorithms.errors import InputError
from ...algorithms.intervals import period_days
from ...algorithms.translation import tr


def ensembles(runs: Sequence[Series], group_of: Mapping[str, str]) -> list[Series]:
    """One series per group, on all the steps that any of its runs has."""
    groups = defaultdict(list)
    for run in runs:
        groups[group_of[run.name]].append(run)
    return [_joined(name, members) for name, members in groups.items()]


def _joined(name: str, runs: Sequence[Series]) -> Series:
    periods = [period_days(run.time) for run in runs if len(run.time) > 1] or [1]
    if max(periods) > 1.25 * min(periods):
        raise InputError(
            tr(
                "The members of {group} differ in their time step. Average them to the same "
                "steps, or name their field in GROUP_FIELD to give each its own graph.",
                group=name,
            )
        )
    shared = align({run.name: run.time for run in runs}, keep_all=True)
    values = np.stack([shared.apply(run.name, run.values) for run in runs], axis=1)
    labels = tuple(run.name.removeprefix(f"{name}/") for run in runs)
    return Series(name, runs[0].variables, values, shared.time, member_names=labels)

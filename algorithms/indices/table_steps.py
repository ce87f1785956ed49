"""Brings the rows of dated series tables onto the steps of the coarsest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..alignment import common_steps, is_finer, overlaps, resampled
from ..errors import InputError
from ..intervals import FINE_TO_COARSE, Resolution, calendar_intervals, is_composite, period_days
from ..io import dates
from ..io.series_time import time_axis
from ..progress import Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .periods import ISO_LENGTH, step_labels

_RESOLUTION_OF_LENGTH = {length: name for name, length in ISO_LENGTH.items()}


def on_common_steps(
    names: Sequence[str], tables: Sequence[pd.DataFrame], progress: Progress
) -> Sequence[pd.DataFrame]:
    """Each table has `time` as ISO text, and perhaps `group` and `region`."""
    resolution = max(map(_resolution, tables), key=FINE_TO_COARSE.index)
    if all(set(table["time"]) == set(tables[0]["time"]) for table in tables):
        return tables
    axes = [_axis(name, table) for name, table in zip(names, tables, strict=True)]
    coarsest = max(axes, key=period_days)
    if not any(is_composite(axis) or is_finer(axis, coarsest) for axis in axes):
        return tables
    # Tables from different folders may share a name.
    named = {
        name if names.count(name) == 1 else f"{name} ({number})": axis
        for number, (name, axis) in enumerate(zip(names, axes, strict=True), 1)
    }
    steps = common_steps(named, progress)
    labels = step_labels(steps, resolution)
    aligned = []
    for name, table, axis in zip(names, tables, axes, strict=True):
        if is_finer(axis, steps):
            progress.inform(tr("{table} is averaged onto the coarsest steps.", table=name))
        aligned.append(_resampled_rows(name, table, axis, steps, labels))
    return aligned


def _resolution(table: pd.DataFrame) -> Resolution:
    return _RESOLUTION_OF_LENGTH[len(table["time"].iloc[0])]


def _series_of(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of each group and region."""
    keys = [key for key in ("group", "region") if key in table]
    return [rows for _, rows in table.groupby(keys, sort=False)] if keys else [table]


def _axis(name: str, table: pd.DataFrame) -> TimeAxis:
    """Of the distinct times. Unless they are composites, each is the day or month that it names."""
    time = time_axis(dates.from_text(np.unique(table["time"]).tolist()), name)
    resolution = _resolution(table)
    if resolution == "second" or is_composite(time):
        return time
    return TimeAxis(time.days, time.calendar, calendar_intervals(time, resolution))


def _resampled_rows(
    name: str, table: pd.DataFrame, axis: TimeAxis, steps: TimeAxis, labels: np.ndarray
) -> pd.DataFrame:
    shares, times = overlaps(axis, steps), pd.Index(np.unique(table["time"]))
    numeric = list(table.select_dtypes("number"))
    parts = []
    for rows in _series_of(table):
        own = shares[:, times.get_indexer(rows["time"])]
        step, row = own.nonzero()
        # Text cannot be averaged: a step takes its first.
        part = rows.iloc[row].groupby(step).first()
        part[numeric] = resampled(rows[numeric].to_numpy(float), own)[part.index]
        parts.append(part.assign(time=labels[part.index]))
    if not any(map(len, parts)):
        raise InputError(
            tr(
                "{table} has no row within the steps of the coarsest table, which run from "
                "{first} to {last}. Check their periods.",
                table=name,
                first=labels[0],
                last=labels[-1],
            )
        )
    return pd.concat(parts, ignore_index=True)

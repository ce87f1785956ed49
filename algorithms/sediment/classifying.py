"""Classifies a table of samples, or a raster of mud, sand and gravel of any size."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..grids.blocks import Band, Overview, blocks
from ..grids.spacing import Spacing
from ..parallel import map_pieces, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .field_names import WORDS_FOR
from .samples import PARTS, Compositions, adds_up
from .schemes import ROCK_THRESHOLD, UNCLASSIFIED, Scheme, SedimentClass

_STRIP_ROWS = 128
# Parts that were interpolated one by one may miss their total, but not nearly everywhere.
_LEAST_SHARE_ADDING_UP = 0.1
_NO_NAME = {"band", "bande", "b", "layer", "lyr"}


@dataclass(frozen=True, eq=False)
class ClassMap:
    """`table` has a row for each class. `overview` and `some_parts`, (n, 3), are for figures."""

    table: pd.DataFrame
    overview: Overview
    some_parts: np.ndarray


def find_parts(
    descriptions: Sequence[str], chosen: Sequence[int], name: str, progress: Progress = SILENT
) -> list[int]:
    """The band numbers of mud, sand and gravel: as `chosen` if above 0, by name, or by order."""
    words = [re.findall("[a-z]+", description.lower()) for description in descriptions]
    named = [
        [n + 1 for n, found in enumerate(words) if WORDS_FOR[part] & set(found)] for part in PARTS
    ]
    numbers = [
        number if number > 0 else found[0] if len(found) == 1 else 0
        for number, found in zip(chosen, named, strict=True)
    ]
    unused = [n + 1 for n in range(len(descriptions)) if n + 1 not in numbers]
    # A name such as "Kies" may mean any of the three, unless it is the last one left.
    are_nameless = len(unused) == 1 or all(set(words[n - 1]) <= _NO_NAME for n in unused)
    if len(descriptions) == len(PARTS) and len(unused) == numbers.count(0) and are_nameless:
        numbers = [number or unused.pop(0) for number in numbers]
    if 0 in numbers or len(set(numbers)) < len(PARTS):
        raise InputError(
            tr(
                "{name} needs one band each for mud, sand and gravel, and its bands are: {bands}. "
                "Choose the three under Advanced, or merge separate rasters into one first.",
                name=name,
                bands=listing(text or n + 1 for n, text in enumerate(descriptions)),
            )
        )
    progress.inform(
        tr(
            "Mud is band {mud}, sand is band {sand} and gravel is band {gravel}.",
            **dict(zip(PARTS, numbers, strict=True)),
        )
    )
    return numbers


def classify_raster(
    parts: Sequence[Band],
    rock: Band | None,
    spacing: Spacing,
    scheme: Scheme,
    trace_percent: float,
    write: Callable[[np.ndarray, int, int], None],
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> ClassMap:
    """`rock` may be a probability. `write` takes codes, (1, rows, columns), and their corner."""
    frame, size = parts[0].frame, scheme.rock.code + 1
    cells, area_km2, tally = np.zeros(size, int), np.zeros(size), np.zeros(3, int)
    overview, part_views = Overview(frame), [Overview(frame, 150) for _ in parts]
    for block, part in progress.each(blocks(frame)):
        values = np.stack([band.read(block) for band in parts])
        codes, counts = _classify_block(values, scheme, trace_percent, part, executor)
        tally += counts
        if rock is not None:
            codes[rock.read(block) >= ROCK_THRESHOLD] = scheme.rock.code
        write(codes[None], block[0].start, block[1].start)
        by_row = np.array([np.bincount(row, minlength=size) for row in codes])
        cells += by_row.sum(axis=0)
        area_km2 += spacing[block[0]].area_km2 @ by_row
        overview.add(block, codes)
        for view, layer in zip(part_views, values, strict=True):
            view.add(block, layer)
    present, classified, whole = tally.tolist()
    _judge(parts[0].name, present, classified, whole, progress)

    classes = scheme.classes if rock is None else (*scheme.classes, scheme.rock)
    kept = [entry.code for entry in classes]
    table = class_table(classes).assign(
        cells=cells[kept], area_km2=area_km2[kept], share=area_km2[kept] / area_km2[kept].sum()
    )
    some_parts = np.column_stack([view.image.ravel() for view in part_views])
    return ClassMap(table, overview, some_parts[scheme.classify(*some_parts.T) != UNCLASSIFIED])


def _classify_block(
    values: np.ndarray,
    scheme: Scheme,
    trace_percent: float,
    progress: Progress,
    executor: Executor | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The codes, and how many cells hold a value, have a class, and add up."""

    def work(rows: slice) -> tuple[np.ndarray, list[int]]:
        mud, sand, gravel = strip = values[:, rows]
        codes, total = scheme.classify(mud, sand, gravel, trace_percent), mud + sand + gravel
        is_whole = (adds_up(total) | adds_up(100 * total)) & (codes != UNCLASSIFIED)
        flags = ~np.isnan(strip).all(axis=0), codes, is_whole
        return codes, [int(np.count_nonzero(flag)) for flag in flags]

    strips = map_pieces(work, slices(values.shape[1], _STRIP_ROWS), progress, executor)
    codes, counts = zip(*strips, strict=True)
    return np.concatenate(codes), np.sum(counts, axis=0)


def _judge(name: str, present: int, classified: int, whole: int, progress: Progress) -> None:
    if whole <= _LEAST_SHARE_ADDING_UP * classified:
        raise InputError(
            tr(
                "The three bands of {name} sum to 100% or to 1 in only {whole} of {present} "
                "cells. Choose the bands that hold mud, sand and gravel.",
                name=name,
                whole=whole,
                present=present,
            )
        )
    if present > classified:
        progress.warn(
            tr(
                "{count} cells have no class: a part is missing or negative, or all three are 0.",
                count=present - classified,
            )
        )
    if classified > whole:
        progress.inform(
            tr(
                "In {count} cells the parts sum to outside 95-105%. They are classified by their "
                "proportions.",
                count=classified - whole,
            )
        )


def class_table(classes: Sequence[SedimentClass]) -> pd.DataFrame:
    """The fields by which every table names a class."""
    rows = [(entry.code, entry.symbol, entry.name) for entry in classes]
    return pd.DataFrame(rows, columns=["class_code", "class_symbol", "class_name"])


def classify_samples(samples: Compositions, scheme: Scheme, trace_percent: float) -> pd.DataFrame:
    """A row for each sample: its class and closed percentages, or why it is left out."""
    mud, sand, gravel = samples.percent.T
    codes = scheme.classify(mud, sand, gravel, trace_percent)
    classes = class_table(scheme.classes).astype({"class_code": "Int64"})
    table = classes.reindex(codes.astype(int) - 1).reset_index(drop=True)
    table[[f"closed_{part}" for part in PARTS]] = samples.percent
    return table.assign(left_out=pd.Series(samples.reasons).mask(samples.is_usable))


def with_new_fields(
    table: pd.DataFrame, added: pd.DataFrame, progress: Progress = SILENT
) -> pd.DataFrame:
    """`table` with the columns of `added`. A field whose name clashes gets a suffix such as _1."""
    taken = {name.lower() for name in (*table, *added)}
    renamed = {}
    for name in table:
        if name.lower() in added:
            renamed[name] = next(
                new for n in count(1) if (new := f"{name}_{n}").lower() not in taken
            )
            progress.inform(tr("The field {old} is kept as {new}.", old=name, new=renamed[name]))
    return pd.concat([table.rename(columns=renamed), added], axis=1)

"""What a cube offers to choose from. Each option is its value, then what describes it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr

if TYPE_CHECKING:
    from ...algorithms.io.cubes import Cube

Options = tuple[list[str], list[tuple[str, ...]]]
"""Headings and rows."""


def variables(cubes: "Sequence[Cube]") -> Options:
    headings = [tr("Variable"), tr("Long name"), tr("Unit"), tr("Steps"), tr("Period")]
    return headings, [
        (cube.name, cube.long_name, cube.units, str(len(cube.time)), " – ".join(cube.time.span()))
        for cube in cubes
    ]


def depths(cubes: "Sequence[Cube]") -> Options:
    levels = [cube.levels.depth_m for cube in cubes if cube.levels.depth_m is not None]
    if not levels:
        raise InputError(tr("These series have no levels at fixed depths. Leave it empty."))
    labels = {f"{depth:.5g}" for own in levels for depth in own}
    return [tr("Depth (m)")], [(label,) for label in sorted(labels, key=float)]


def dates(cubes: "Sequence[Cube]") -> Options:
    days = {label[:10] for cube in cubes if cube.time.is_dated for label in cube.time.labels()}
    if not days:
        raise InputError(tr("The steps of these series have no dates. Leave it empty."))
    return [tr("Date")], [(day,) for day in sorted(days)]


OF_CUBES: "dict[str, Callable[[Sequence[Cube]], Options]]" = {
    "variables": variables,
    "variable": variables,
    "depth": depths,
    "date": dates,
}

"""What a cube offers to choose from. Each option is its value, then what describes it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr

if TYPE_CHECKING:
    from ...algorithms.io.cubes import Cube

Options = tuple[list[str], list[tuple[str, ...]]]
"""Headings and rows."""

_ROUND_DEPTHS_M = ("5", "10", "20", "30", "50", "100", "200")


def variables(cubes: "Sequence[Cube]") -> Options:
    headings = [tr("Variable"), tr("Long name"), tr("Unit"), tr("Steps"), tr("Period")]
    return headings, [
        (cube.name, cube.long_name, cube.units, str(len(cube.time)), " – ".join(cube.time.span()))
        for cube in cubes
    ]


def depths(cubes: "Sequence[Cube]") -> Options:
    """Levels that follow the bed have no depths to list."""
    fixed = [cube.levels.depth_m for cube in cubes if not cube.follows_terrain]
    labels = {f"{depth:.5g}" for own in fixed if own is not None for depth in own}
    rows: list[tuple[str, ...]] = [(label, "") for label in sorted(labels, key=float)]
    if any(cube.levels.count > 1 and not cube.levels.is_in_air for cube in cubes):
        rows.append(("bottom", tr("The deepest level of each water column")))
    if any(cube.follows_terrain for cube in cubes):
        note = tr("Interpolated; any other depth may be typed")
        rows += [(label, note) for label in _ROUND_DEPTHS_M if label not in labels]
    if not rows:
        raise InputError(tr("These series have no levels at fixed depths. Leave it empty."))
    return [tr("Depth (m)"), ""], rows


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

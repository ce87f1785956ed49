"""What an index reads of a variable: one level or a range of depths, without land stored as 0."""

import numpy as np

from ...algorithms.errors import InputError
from ...algorithms.indices.means import Slab
from ...algorithms.io.cubes import Cube
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..cube_keywords import depth_of
from .keywords import DepthRangeKeywords


def read_slab(given: DepthRangeKeywords, cube: Cube, cells: np.ndarray, progress: Progress) -> Slab:
    """The level or the range of depths that the keywords choose, checked against the cube."""
    depth, top, bottom = depth_of(given.depth), given.depth_min or 0, given.depth_max
    is_range = top > 0 or bottom is not None
    if is_range and depth:
        raise InputError(tr("Give DEPTH for one level, or DEPTH_MIN and DEPTH_MAX, but not both."))
    if is_range and (bottom is None or bottom <= top):
        raise InputError(tr("DEPTH_MAX must be given, and be greater than DEPTH_MIN."))
    if cube.levels.count == 1 and cube.levels.depth_m is None:
        if is_range or depth:
            progress.warn(tr("{name} has no levels, so it is used as it is.", name=cube.name))
        return Slab(cube, zeros=given.zeros)
    if bottom is None:
        level = cube.at_depth(depth, cells, given.zeros, progress)
        # A level that is made from several has had its land taken out.
        return Slab(
            level, zeros="values" if level.levels.count < cube.levels.count else given.zeros
        )
    slab = Slab(cube, range_m=(top, bottom), zeros=given.zeros)
    if cube.follows_terrain:
        progress.inform(
            tr(
                "The levels of {name} follow the bed, so each column is averaged by the "
                "thickness of its own.",
                name=cube.name,
            )
        )
        return slab
    for _, _, layer, _ in slab.layers():
        layer.warn_if_short(cube.name, progress)
    return slab

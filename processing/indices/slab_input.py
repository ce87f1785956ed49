"""What an index reads of a variable: one level or a range of depths, without land stored as 0."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterDefinition

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from .. import cube_input
from ..parameters import advanced, choice, number

if TYPE_CHECKING:
    from ...algorithms.indices.means import Slab
    from ...algorithms.io.cubes import Cube
    from ..run import Run

ZEROS: dict[Any, str] = {
    "automatic": tr("Automatic"),
    "land": tr("Land"),
    "values": tr("Real values"),
}


def depth_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    yield cube_input.depth_parameter()
    tooltip = tr("With a bottom, each cell is averaged over this range, by thickness. Empty is 0.")
    yield number("DEPTH_MIN", tr("Top of the depth range (m)"), tooltip, None, 0.0, 12000)
    tooltip = tr("Such as 100 for the nutrients of the top 100 m. Empty means a single level.")
    yield number("DEPTH_MAX", tr("Bottom of the depth range (m)"), tooltip, None, 0.0, 12000)
    yield zeros_parameter()


def zeros_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr(
        "Some models write land as 0. Automatic takes such cells as land if the file marks no "
        "cell as missing."
    )
    return advanced(choice("ZEROS", tr("Cells that are always 0"), tooltip, ZEROS))


def read_slab(run: "Run", cube: "Cube") -> "Slab":
    from ...algorithms.indices.means import Slab

    depth, top, bottom = (run.optional_number(n) for n in ("DEPTH", "DEPTH_MIN", "DEPTH_MAX"))
    is_range = bool(top) or bottom is not None
    if is_range and depth:
        raise InputError(tr("Give DEPTH for one level, or DEPTH_MIN and DEPTH_MAX, but not both."))
    if is_range and (bottom is None or bottom <= (top or 0)):
        raise InputError(tr("DEPTH_MAX must be given, and be greater than DEPTH_MIN."))
    zeros = run.choice("ZEROS", ZEROS)
    if cube.levels.count == 1 and cube.levels.depth_m is None:
        if is_range or depth:
            run.progress.warn(tr("{name} has no levels, so it is used as it is.", name=cube.name))
        return Slab(cube, zeros=zeros)
    if bottom is None:
        cube.tell_level(depth, run.progress)
        return Slab(cube, depth, zeros=zeros)
    slab = Slab(cube, range_m=(top or 0, bottom), zeros=zeros)
    reach_m = min(layer.bottom_m.max() for _, _, layer, _ in slab.layers())
    if reach_m < bottom:
        run.progress.warn(tr("{name} ends at {depth:.0f} m.", name=cube.name, depth=reach_m))
    return slab

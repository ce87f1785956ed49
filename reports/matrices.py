"""Square matrices of named things, as heat maps."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from .maps import colormap
from .palettes import Palette

_MOST_WRITTEN_OUT = 12


def matrix_height(count: int) -> float:
    """In inches."""
    return min(2.2 + 0.25 * count, 6.4)


def draw_matrix(
    axes: Axes,
    values: np.ndarray,
    names: Sequence[str],
    palette: Palette,
    limits: tuple[float, float],
    number_format: str = ".2f",
) -> AxesImage:
    """A small matrix has its numbers written in. The result is for `colorbar`."""
    shown = axes.imshow(values, cmap=colormap(palette), vmin=limits[0], vmax=limits[1])
    size = min(8, 300 / len(names))
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if len(names) <= _MOST_WRITTEN_OUT:
        is_light = shown.to_rgba(values)[..., :3] @ [0.3, 0.59, 0.11] > 0.5
        for row, column in np.argwhere(np.isfinite(values)):
            colour = "black" if is_light[row, column] else "white"
            text = format(values[row, column], number_format)
            axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
    return shown

"""The size and shape of the area that each node is linked with (Higgs et al., Sect. 3.2.3)."""

from dataclasses import dataclass

import numpy as np

from ..grids.sphere import EARTH_RADIUS_KM, east_and_north
from ..kernels import kernel
from .correlation import Ranks
from .network import Links


@dataclass(frozen=True, eq=False)
class Footprints:
    """One variable's linked areas. Arrays cover the whole grid, with NaN where there is no node.

    `shape` is (cells, 2, 2): the ellipse of the same area and elongation, as the matrix whose
    eigenvalues are its squared half-axes, east first. `strongest` joins cells, not nodes.
    """

    name: str
    length_km: np.ndarray
    degree: np.ndarray
    shape: np.ndarray
    links: int
    weakest: float
    strongest: Links

    @classmethod
    def of(cls, ranks: Ranks, links: Links, shown_links: int) -> "Footprints":
        grid, cells = ranks.grid, ranks.cells
        axes = east_and_north(grid.lon[cells], grid.lat[cells])
        sums = _moments(
            links.first, links.second, grid.positions[cells], axes, grid.area_km2[cells]
        )
        area, centre = sums[:, 0], sums[:, 1:3] / sums[:, :1]
        spread = (sums[:, [3, 4, 4, 5]] / sums[:, :1]).reshape(-1, 2, 2)
        spread -= centre[:, :, None] * centre[:, None, :]
        shape = spread * (area / np.pi / np.sqrt(np.linalg.det(spread)))[:, None, None]
        top = links.strongest(shown_links)
        return cls(
            ranks.name,
            grid.scatter(cells, np.sqrt(area / np.pi)),
            grid.scatter(cells, links.degrees(len(ranks)).astype(np.float32)),
            grid.scatter(cells, shape.T.astype(np.float32)).T,
            len(links),
            float(links.strength.min()),
            Links(cells[top.first], cells[top.second], top.strength),
        )


@kernel
def _moments(
    first: np.ndarray, second: np.ndarray, positions: np.ndarray, axes: np.ndarray, area: np.ndarray
) -> np.ndarray:
    """For each node, sums over its own and its linked area of 1, x, y, x², xy and y²."""
    sums = np.zeros((len(area), 6))
    sums[:, 0] = area
    # A cell has extent too: that of a square, whose variance is a twelfth of its area.
    sums[:, 3] = sums[:, 5] = area * area / 12
    for link in range(len(first)):
        for node, other in ((first[link], second[link]), (second[link], first[link])):
            x = y = chord_squared = 0.0
            for axis in range(3):
                step = positions[other, axis] - positions[node, axis]
                x += step * axes[node, 0, axis]
                y += step * axes[node, 1, axis]
                chord_squared += step * step
            # From the tangent plane to Lambert's projection, which keeps areas at any distance.
            stretch = 1 / np.sqrt(max(1 - chord_squared / (2 * EARTH_RADIUS_KM) ** 2, 1e-9))
            x, y, weight = x * stretch, y * stretch, area[other]
            sums[node, 0] += weight
            sums[node, 1] += weight * x
            sums[node, 2] += weight * y
            sums[node, 3] += weight * (x * x + weight / 12)
            sums[node, 4] += weight * x * y
            sums[node, 5] += weight * (y * y + weight / 12)
    return sums

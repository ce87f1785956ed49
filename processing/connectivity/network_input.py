"""What the network algorithms share: the size of the nodes, and the number of links."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import number

if TYPE_CHECKING:
    from ...algorithms.grids.grid import Grid
    from ...algorithms.networks.analyses import Linking
    from ...algorithms.networks.correlation import Ranks
    from ...algorithms.seamatrix import SeaMatrix
    from ..run import Run

_FEWEST_NODES = 4


def network_parameters() -> Iterator[Definition]:
    tooltip = tr(
        "Each node is the mean of this many cells each way; 1 is full resolution. Empty or 0 means "
        "the smallest size that leaves at most 15,000 nodes."
    )
    yield number("COARSEN", tr("Cells per side of a node"), tooltip, None, 0, 1000)
    tooltip = tr(
        "The percentage of all pairs of nodes that are linked, the most strongly correlated "
        "first. It is raised if nodes would have fewer than 10 links on average."
    )
    yield number("DENSITY", tr("Link density (%)"), tooltip, 1.0, 0.0, 100)


class NetworkInput:
    """The first variable sets the size of the nodes and the number of links for all."""

    def __init__(self, run: "Run", grid: "Grid") -> None:
        self._run, self._size = run, run.integer("COARSEN")
        self.grid = grid
        """That of the nodes, once a variable has been coarsened."""

    def coarsen(self, matrix: "SeaMatrix") -> "SeaMatrix":
        from ...algorithms.networks.network import coarsening_for

        self._size = self._size or coarsening_for(matrix)
        coarse = matrix.coarsened(self._size)
        if len(coarse.sea_cells) < _FEWEST_NODES:
            raise InputError(
                tr(
                    "{name} leaves {nodes} nodes of {size} × {size} cells, too few for a network. "
                    "Lower COARSEN, or use a larger area.",
                    name=matrix.name,
                    nodes=len(coarse.sea_cells),
                    size=self._size,
                )
            )
        self.grid = coarse.grid
        self._run.progress.inform(tr("A node is {size} × {size} cells.", size=self._size))
        return coarse

    def linking(self, first: "Ranks") -> "Linking":
        from ...algorithms.networks.analyses import Linking

        return Linking.at_density(len(first), self._run.number("DENSITY") / 100, self._run.progress)

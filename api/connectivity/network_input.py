"""What the network functions share: the size of the nodes, and the number of links."""

from ...algorithms.errors import InputError
from ...algorithms.grids.grid import Grid
from ...algorithms.networks.analyses import Linking
from ...algorithms.networks.correlation import Ranks
from ...algorithms.networks.network import coarsening_for
from ...algorithms.progress import Progress
from ...algorithms.seamatrix import SeaMatrix
from ...algorithms.translation import tr
from ..cube_input import BlockSize, Coarsened
from .keywords import NetworkKeywords

_FEWEST_NODES = 4


class NetworkInput:
    """The first variable sets the size of the nodes and the number of links for all."""

    def __init__(self, given: NetworkKeywords, grid: Grid, progress: Progress) -> None:
        self._density, self._progress = given.density / 100, progress
        self.size = given.coarsen or 0
        """The cells along a side of a node."""
        self.grid = grid
        """That of the nodes, once a variable has been coarsened."""

    @property
    def block_size(self) -> BlockSize:
        return self.size or coarsening_for

    def nodes(self, found: Coarsened) -> SeaMatrix:
        """The nodes' series, from a variable that was read in blocks of `block_size`."""
        coarse, self.size = found.matrix, found.size
        if len(coarse.sea_cells) < _FEWEST_NODES:
            raise InputError(
                tr(
                    "{name} leaves {nodes} nodes of {size} × {size} cells, too few for a network. "
                    "Lower COARSEN, or use a larger area.",
                    name=coarse.name,
                    nodes=len(coarse.sea_cells),
                    size=self.size,
                )
            )
        self.grid = coarse.grid
        self._progress.inform(tr("A node is {size} × {size} cells.", size=self.size))
        return coarse

    def linking(self, first: Ranks) -> Linking:
        return Linking.at_density(len(first), self._density, self._progress)

"""The network of the strongest correlations (Higgs et al., Sect. 3.2.2), found block by block."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..errors import InputError
from ..grids.averaging import sea_blocks
from ..grids.grid import Grid
from ..kernels import kernel
from ..memory import require_memory
from ..parallel import map_pieces, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .correlation import Ranks

MOST_NODES = 15_000
LEAST_MEAN_DEGREE = 10
_BLOCK_NODES = 768
_SAMPLE_NODES = 200
_BYTES_PER_LINK = 70


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs of nodes, `first` < `second`, with their correlation. A node is a row of `Ranks`."""

    first: np.ndarray
    second: np.ndarray
    strength: np.ndarray

    @classmethod
    def joined(cls, parts: "list[Links]") -> "Links":
        columns = zip(*((part.first, part.second, part.strength) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.strength)

    def __getitem__(self, chosen: np.ndarray) -> "Links":
        return Links(self.first[chosen], self.second[chosen], self.strength[chosen])

    def strongest(self, count: int) -> "Links":
        """Exactly `count`, if there are that many: of those tied at the cut, the first stay."""
        if len(self) <= count:
            return self
        cut = np.partition(self.strength, -count)[-count]
        kept = self.strength > cut
        kept[np.flatnonzero(self.strength == cut)[: count - kept.sum()]] = True
        return self[kept]

    def degrees(self, nodes: int) -> np.ndarray:
        return np.bincount(self.first, None, nodes) + np.bincount(self.second, None, nodes)

    def adjacency(self, nodes: int) -> csr_array:
        """The symmetric matrix of strengths."""
        upper = csr_array((self.strength, (self.first, self.second)), (nodes, nodes))
        return upper + upper.T


def coarsening_for(grid: Grid, sea_cells: np.ndarray) -> int:
    """The smallest block size that leaves at most `MOST_NODES` nodes."""
    size = 1
    while len(sea_blocks(grid, sea_cells, size)) > MOST_NODES:
        size += 1
    return size


def link_count(nodes: int, density: float) -> int:
    """The links in a share `density` of all pairs, raised to a mean degree of ten.

    >>> link_count(10_000, 0.01), link_count(100, 0.01)
    (499950, 500)
    """
    pairs = nodes * (nodes - 1) // 2
    return min(pairs, max(round(density * pairs), LEAST_MEAN_DEGREE * nodes // 2))


def strongest_links(
    ranks: Ranks, count: int, progress: Progress = SILENT, executor: Executor | None = None
) -> Links:
    """The `count` strongest positive correlations, exactly; fewer if fewer are positive.

    A sample of rows gives a cut that is safely too low. One pass gathers the links above it.
    """
    _require_room(count)
    sample = _sample_correlations(ranks, executor)
    share = count / (len(ranks) * (len(ranks) - 1) / 2)
    while True:
        share *= 1.4
        below = int(sample.size * (1 - share))
        cut = max(float(np.partition(sample, below)[below]), 0) if below > 0 else 0
        links = _gather(ranks, cut, count, progress, executor)
        if len(links) == count or cut == 0:
            return links
        share *= 2


def links_above(
    ranks: Ranks, threshold: float, progress: Progress = SILENT, executor: Executor | None = None
) -> Links:
    """All pairs whose correlation is positive and at least `threshold`."""
    pairs = len(ranks) * (len(ranks) - 1) // 2
    _require_room(pairs * float(np.mean(_sample_correlations(ranks, executor) >= threshold)))
    return _gather(ranks, threshold, pairs, progress, executor)


def with_nearest(
    links: Links,
    ranks: Ranks,
    nearest: int = 5,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Links:
    """Add each node's strongest positive links, so that weakly connected water is not lost."""
    # A node that has that many links already has its strongest ones.
    nodes, nearest = len(ranks), min(nearest, len(ranks) - 1)
    lonely = np.flatnonzero(links.degrees(nodes) < nearest)
    if lonely.size == 0:
        return links

    def search(piece: slice) -> Links:
        correlations = _with_all_others(ranks, lonely[piece])
        others = np.argpartition(correlations, -nearest)[:, -nearest:]
        ends = np.sort([np.repeat(lonely[piece], nearest), others.ravel()], axis=0).astype(np.int32)
        return Links(ends[0], ends[1], np.take_along_axis(correlations, others, 1).ravel())

    pieces = slices(len(lonely), 128)
    found = Links.joined(list(map_pieces(search, pieces, progress, executor)))
    is_lonely = np.isin(np.arange(nodes), lonely)
    present = links[is_lonely[links.first] | is_lonely[links.second]]
    both = Links.joined([present, found[found.strength > 0]])
    firsts = np.unique(both.first.astype(np.int64) * nodes + both.second, return_index=True)[1]
    return Links.joined([links, both[firsts[firsts >= len(present)]]])


def _gather(
    ranks: Ranks, cut: float, most: int, progress: Progress, executor: Executor | None
) -> Links:
    blocks = slices(len(ranks), _BLOCK_NODES)
    pieces = [(rows, columns) for i, rows in enumerate(blocks) for columns in blocks[i:]]
    least = np.float32(max(cut, 1e-6))

    def search(piece: tuple[slice, slice]) -> Links:
        rows, columns = piece
        return Links(*_entries_from(ranks.between(rows, columns), least, rows.start, columns.start))

    parts, held = [], 0
    for part in map_pieces(search, pieces, progress, executor):
        parts.append(part)
        held += len(part)
        # Many equal correlations, as from a field that is the same everywhere, would fill memory.
        if held > 2 * most:
            parts, held = [Links.joined(parts).strongest(most)], most
    links = Links.joined(parts)
    del parts
    if len(links) == 0 and cut <= 0:
        raise InputError(tr("No two cells of {name} correlate positively.", name=ranks.name))
    return links.strongest(most)


def _sample_correlations(ranks: Ranks, executor: Executor | None) -> np.ndarray:
    rows = np.random.default_rng(0).permutation(len(ranks))[:_SAMPLE_NODES]
    parts = map_pieces(
        lambda piece: _with_all_others(ranks, rows[piece]), slices(len(rows), 100), SILENT, executor
    )
    return np.concatenate(list(parts), axis=None)


def _with_all_others(ranks: Ranks, rows: np.ndarray) -> np.ndarray:
    """-1 stands for a node with itself, and for a pair that shares too few steps."""
    correlations = np.fmax(ranks.with_all(rows), -1)
    correlations[np.arange(len(rows)), rows] = -1
    return correlations


def _require_room(links: float) -> None:
    require_memory(
        links * _BYTES_PER_LINK,
        tr("A network of {links:.0f} links", links=links),
        tr("Raise COARSEN, or keep fewer links."),
    )


@kernel
def _entries_from(
    block: np.ndarray, least: np.float32, first_row: int, first_column: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The entries of at least `least` that lie above the whole matrix's diagonal."""
    counts = np.zeros(len(block), np.int64)
    for row in range(len(block)):
        values, count = block[row, max(0, first_row + row + 1 - first_column) :], 0
        for column in range(len(values)):
            count += 1 if values[column] >= least else 0
        counts[row] = count
    total = counts.sum()
    first, second = np.empty(total, np.int32), np.empty(total, np.int32)
    strength, found = np.empty(total, np.float32), 0
    for row in range(len(block)):
        if counts[row] == 0:
            continue
        for column in range(max(0, first_row + row + 1 - first_column), block.shape[1]):
            if block[row, column] >= least:
                first[found], second[found] = first_row + row, first_column + column
                strength[found] = min(block[row, column], 1)
                found += 1
    return first, second, strength

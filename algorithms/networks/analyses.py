"""What is found from each variable's network. Each is an `Analysis`, and can go to a cluster."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..progress import Progress
from ..translation import tr
from .contrast import SampleCorrelations
from .correlation import Ranks
from .footprints import Footprints
from .network import Links, link_count, links_above, strongest_links

if TYPE_CHECKING:
    from .clusters import Clusters


@dataclass(frozen=True)
class Linking:
    """The `count` strongest links of each variable; or all from a `threshold` up."""

    count: int = 0
    threshold: float | None = None

    @classmethod
    def at_density(cls, nodes: int, density: float, progress: Progress) -> "Linking":
        count = link_count(nodes, density)
        progress.inform(
            tr(
                "Each network has {count} links: a density of {density:.2%}.",
                count=count,
                density=count / (nodes * (nodes - 1) / 2),
            )
        )
        return cls(count)

    def links(self, ranks: Ranks, progress: Progress, executor: Executor | None = None) -> Links:
        if self.threshold is not None:
            return links_above(ranks, self.threshold, progress, executor)
        links = strongest_links(ranks, self.count, progress, executor)
        if len(links) < self.count:
            progress.warn(
                tr(
                    "{name} has only {count} positive correlations, and so fewer links.",
                    name=ranks.name,
                    count=len(links),
                )
            )
        return links


def footprints_of(
    linking: Linking, shown_links: int, ranks: Ranks, progress: Progress, executor: Executor | None
) -> Footprints:
    return Footprints.of(ranks, linking.links(ranks, progress, executor), shown_links)


def clusters_of(
    linking: Linking,
    counts: Sequence[int],
    seed: int,
    sample: np.ndarray,
    ranks: Ranks,
    progress: Progress,
    executor: Executor | None,
) -> "tuple[Clusters, SampleCorrelations]":
    """With the correlations among the cells of a `NodeSample`."""
    # Imported here, so that only regions wait for SciPy's clustering and solvers.
    from .clusters import cluster_network

    searching, clustering = progress.split(1, 1)
    links = linking.links(ranks, searching, executor)
    clusters = cluster_network(ranks, links, counts, seed, clustering, executor)
    return clusters, SampleCorrelations.of(ranks, sample, executor)

"""The curves along which links are drawn, on maps and in figures."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from .graph import CausalGraph, Link


def link_arcs(
    graph: CausalGraph, places: Mapping[str, complex], points: int = 33
) -> Iterator[tuple[Link, np.ndarray]]:
    """Each link between two of `places`, with a curve of points x + iy from source to target.

    Curves bend to their right, and further for each link of the same pair, so none hides another.
    """
    drawn: Counter[tuple[str, str]] = Counter()
    along = np.linspace(0, 1, points)
    for link in graph.links():
        if link.source != link.target and link.source in places and link.target in places:
            start, end = places[link.source], places[link.target]
            drawn[link.source, link.target] += 1
            bend = 0.55 * drawn[link.source, link.target] - 0.2
            yield link, start + (end - start) * along * (1 - 1j * bend * (1 - along))

"""Indirect effects: chains of links, with the product of their strengths."""

import math
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from ..progress import SILENT, Progress
from .graph import DIRECTED, CausalGraph, Link

_COLUMNS = ("run", "group", "source", "target", "path")
_NUMBERS = {"links": int, "lag": int, "strength": float}


def indirect_paths(
    graphs: Sequence[CausalGraph], most_links: int = 4, progress: Progress = SILENT
) -> pd.DataFrame:
    """Chains of two or more directed links that pass no variable twice, strongest first."""
    rows = []
    for graph in graphs:
        for chain in sorted(_chains(graph, most_links, progress), key=lambda c: -abs(_product(c))):
            names = [chain[0].source, *(link.target for link in chain)]
            numbers = len(chain), sum(link.lag for link in chain), _product(chain)
            rows.append((graph.run, graph.group, names[0], names[-1], " → ".join(names), *numbers))
    return pd.DataFrame(rows, columns=[*_COLUMNS, *_NUMBERS]).astype(_NUMBERS)


def _chains(graph: CausalGraph, most_links: int, progress: Progress) -> list[list[Link]]:
    leaving = defaultdict(list)
    for link in graph.links():
        if link.mark == DIRECTED and link.source != link.target:
            leaving[link.source].append(link)
    found = []
    growing = [[link] for links in leaving.values() for link in links]
    while growing:
        progress.check()
        chain = growing.pop()
        passed = {link.source for link in chain}
        longer = [[*chain, link] for link in leaving[chain[-1].target] if link.target not in passed]
        found += longer
        if len(chain) + 1 < most_links:
            growing += longer
    return found


def _product(chain: list[Link]) -> float:
    return math.prod(link.strength for link in chain)

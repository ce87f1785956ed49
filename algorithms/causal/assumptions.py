"""What the user knows beforehand: links that cannot exist, and directions within one step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import product

import numpy as np

from ..errors import InputError, listing
from ..translation import tr

Pairs = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Assumptions:
    """Pairs of (source, target). `forbidden` holds at every lag; `directions` at lag 0 only."""

    forbidden: Pairs = frozenset()
    directions: Pairs = frozenset()

    def allowed(self, variables: Sequence[str], max_lag: int) -> np.ndarray:
        """Whether each [source, target, lag] may be a link."""
        allowed = np.ones((len(variables), len(variables), max_lag + 1), bool)
        np.fill_diagonal(allowed[:, :, 0], False)
        place = {name: index for index, name in enumerate(variables)}
        for source, target in self.forbidden:
            if source in place and target in place:
                allowed[place[source], place[target]] = False
        for source, target in self.directions:
            if source in place and target in place:
                allowed[place[target], place[source], 0] = False
        return allowed

    def with_outside_drivers(self, drivers: Sequence[str], local: Sequence[str]) -> "Assumptions":
        """Forbids links from a cell's variables to the basin-wide drivers."""
        return Assumptions(self.forbidden | set(product(local, drivers)), self.directions)

    def check(self, variables: Sequence[str]) -> None:
        """Refuse assumptions that contradict each other."""
        both_ways = {(target, source) for source, target in self.directions}
        for source, target in sorted(self.directions & (self.forbidden | both_ways)):
            raise InputError(
                tr(
                    "{source} -> {target} is a known direction, but is also forbidden or known "
                    "the other way round. Remove one of the two.",
                    source=source,
                    target=target,
                )
            )
        at_once = self.allowed(variables, 0)[:, :, 0]
        names = np.array(variables, object)
        causes = dict(zip(variables, (names[row] for row in at_once.T & ~at_once), strict=True))
        try:
            TopologicalSorter(causes).prepare()
        except CycleError as error:
            raise InputError(
                tr(
                    "FORBIDDEN and DIRECTIONS leave a circle of causes within one step: {circle}. "
                    "Remove one of its assumptions.",
                    circle=" -> ".join(error.args[1]),
                )
            ) from None


def parse_pairs(entries: Sequence[str], variables: Sequence[str]) -> Pairs:
    """Pairs from text such as "nao -> sst". A star stands for every other variable.

    >>> sorted(parse_pairs(["* -> nao"], ["nao", "sst", "chl"]))
    [('chl', 'nao'), ('sst', 'nao')]
    """
    pairs: set[tuple[str, str]] = set()
    for entry in entries:
        ends = [end.strip() for end in re.split("-*>|→", entry)]
        if len(ends) != 2 or not set(ends) <= {*variables, "*"}:
            raise InputError(
                tr(
                    'The assumption "{entry}" cannot be read. Write it as source -> target, each '
                    "being * or one of: {names}.",
                    entry=entry,
                    names=listing(variables),
                )
            )
        sources, targets = (variables if end == "*" else [end] for end in ends)
        pairs |= {(a, b) for a, b in product(sources, targets) if a != b or "*" not in ends}
    return frozenset(pairs)


def for_tigramite(allowed: np.ndarray) -> dict[int, dict[tuple[int, int], str]]:
    """As tigramite's `link_assumptions`, in the order in which it lists links by itself."""
    links: dict[int, dict[tuple[int, int], str]] = {target: {} for target in range(len(allowed))}
    is_listed = allowed.copy()
    is_listed[:, :, 0] |= allowed[:, :, 0].T
    for source, target, lag in np.argwhere(is_listed).tolist():
        forward, backward = allowed[source, target, lag], not lag and allowed[target, source, 0]
        links[target][source, -lag] = "<?-" if not forward else "o?o" if backward else "-?>"
    return links

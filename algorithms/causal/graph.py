"""A causal graph: what discovery gives, what a links table stores, and what is compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

DIRECTED, REVERSED, UNORIENTED, CONFLICTING = "-->", "<--", "o-o", "x-x"


class Link(NamedTuple):
    source: str
    target: str
    lag: int
    strength: float
    mark: str


@dataclass(frozen=True, eq=False)
class CausalGraph:
    """All arrays are indexed [source, target, lag], and hold a lag-0 pair in both orders.

    `marks` alone says whether there is a link: `strength` is also set for a pair that was tested
    and dropped, and is NaN for one that was not tested. `bootstrap` has the arrays `frequency`,
    `strength_low`, `strength_high` and `noise`, or none of them.
    """

    group: str
    variables: tuple[str, ...]
    marks: np.ndarray
    strength: np.ndarray
    p_value: np.ndarray
    run: str = ""
    bootstrap: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def max_lag(self) -> int:
        return self.marks.shape[2] - 1

    @property
    def presence(self) -> np.ndarray:
        """1 for a link, and a half in each direction for a link whose direction is unknown."""
        return (self.marks == DIRECTED) + np.isin(self.marks, (UNORIENTED, CONFLICTING)) / 2

    @property
    def weights(self) -> np.ndarray:
        """The matrix M of Bénard et al. (2025): the strength of each link, and 0 elsewhere."""
        return self.presence * np.nan_to_num(self.strength)

    def pairs(self) -> tuple[np.ndarray, ...]:
        """The index of every pair at every lag. A lag-0 pair comes once, with its cause first."""
        is_listed = np.ones(self.marks.shape, bool)
        at_once = self.marks[:, :, 0]
        is_listed[:, :, 0] = np.triu(at_once != REVERSED, 1) | (at_once == DIRECTED)
        return np.nonzero(is_listed)

    def links(self) -> list[Link]:
        names = self.variables
        return [
            Link(names[i], names[j], int(lag), float(self.strength[i, j, lag]), str(mark))
            for i, j, lag in zip(*self.pairs(), strict=True)
            if (mark := self.marks[i, j, lag])
        ]

    def on(self, variables: Sequence[str], max_lag: int) -> "CausalGraph":
        """The graph on other variables and lags. What it does not have counts as not tested."""
        place = {name: index for index, name in enumerate(self.variables)}
        order = [place.get(name, -1) for name in variables]

        def moved(values: np.ndarray, blank: str | float = np.nan) -> np.ndarray:
            room = (0, 1), (0, 1), (0, max(0, max_lag - self.max_lag))
            padded = np.pad(values, room, constant_values=blank)
            return padded[np.ix_(order, order, range(max_lag + 1))]

        return replace(
            self,
            variables=tuple(variables),
            marks=moved(self.marks, ""),
            strength=moved(self.strength),
            p_value=moved(self.p_value),
            bootstrap={name: moved(values) for name, values in self.bootstrap.items()},
        )


def all_variables(graphs: Sequence[CausalGraph]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for graph in graphs for name in graph.variables))

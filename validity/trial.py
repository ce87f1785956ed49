"""What a trial is given, and what it gives."""

import math
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

Size = TypeVar("Size")

DATA = Path(os.environ.get("SHELFSEA_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
"""Real data, which are other people's and so are not in the repository."""


class NoData(Exception):
    """The trial needs real data that are absent."""


@dataclass(frozen=True)
class Setup:
    is_full: bool
    seed: int

    def size(self, small: Size, full: Size) -> Size:
        return full if self.is_full else small

    def random(self, *key: int | str) -> np.random.Generator:
        """A generator of its own for each key, such as a case and the number of a repeat."""
        return np.random.default_rng([self.seed, zlib.crc32(repr(key).encode())])

    def data(self, path: str) -> Path:
        if not (DATA / path).exists():
            raise NoData(f"needs {path} in SHELFSEA_DATA")
        return DATA / path


@dataclass(frozen=True)
class Finding:
    """One row of the table. `style` formats its numbers. A value of NaN misses any target."""

    claim: str
    value: float
    least: float = -math.inf
    most: float = math.inf
    style: str = ".2f"

    @property
    def is_met(self) -> bool:
        return bool(self.least <= self.value <= self.most)

    def row(self) -> str:
        ends = (("≥", self.least), ("≤", self.most))
        target = ", ".join(f"{sign} {end:{self.style}}" for sign, end in ends if math.isfinite(end))
        verdict = "yes" if self.is_met else "**no**"
        return f"| {self.claim} | {self.value:{self.style}} | {target} | {verdict} |"


Trial = Callable[[Setup], Iterator[Finding]]

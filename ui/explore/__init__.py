"""A click on the canvas explains a result, in a dock. Each module explores one kind of result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...algorithms.progress import Progress


@dataclass(frozen=True)
class Answer:
    """A caption, a PNG picture, and Shapely lines or points in `crs` to draw on the canvas."""

    caption: str
    picture: bytes
    lines: Sequence[Any] = ()
    crs: str = "EPSG:4326"


Question = Callable[[Progress], Answer]
"""Made on the main thread from a layer and a click, and then answered on another."""

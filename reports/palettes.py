"""Colour-blind-safe ramps, shared by layer styles and report figures."""

import math

import numpy as np

from ..algorithms.legend import distinct_colour

Palette = tuple[str, ...]

# Stops of matplotlib's viridis and magma, and of ColorBrewer's RdBu and Blues.
VIRIDIS = ("#440154", "#443983", "#31688e", "#21918c", "#35b779", "#90d743", "#fde725")
MAGMA_REVERSED = ("#fcfdbf", "#feb078", "#f1605d", "#b73779", "#721f81", "#2c115f", "#000004")
BLUE_TO_RED = ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b")
DEEP_TO_SHALLOW = ("#08306b", "#08519c", "#2171b5", "#4292c6", "#6baed6", "#9ecae1", "#deebf7")
# For a direction, whose two ends are the same.
CYCLIC = ("#3b2d5e", "#3f7fb5", "#a9d3c9", "#f4efd8", "#e5a55d", "#b04a4a", "#3b2d5e")
NEW_STATION, EXISTING_STATION = "#d55e00", "#1c1c1c"
UNREACHED = "#d55e00"
_GREYS = ("#c9cdd2", "#a9aeb5", "#8d939b", "#b9bec4", "#9ba1a8", "#7f858d")


def region_colour(row: int, is_robust: bool) -> str:
    """Regions that chance could have drawn are in shades of grey."""
    return distinct_colour(row) if is_robust else _GREYS[row % len(_GREYS)]


def stretch(values: np.ndarray) -> tuple[float, float]:
    """Round limits for a ramp that leave out the extreme 2% at each end."""
    finite = values[np.isfinite(values)]
    if finite.size == 0:
        return 0.0, 1.0
    low, high = np.quantile(finite[:: max(1, finite.size // 200_000)], [0.02, 0.98]).tolist()
    if low == high:
        low, high = low - 0.5, high + 0.5
    digits = 1 - math.floor(math.log10(high - low))
    return round(low, digits), round(high, digits)


def about_zero(values: np.ndarray) -> tuple[float, float]:
    """Limits for a ramp whose middle colour is 0."""
    most = max(map(abs, stretch(values)))
    return -most, most


def strength_limit(strengths: np.ndarray) -> float:
    """A round end for a ramp of correlations that reaches equally far on both sides of 0."""
    return max(0.1, math.ceil(10 * np.nan_to_num(np.abs(strengths)).max()) / 10)

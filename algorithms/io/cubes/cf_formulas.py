"""CF's formulas for levels that follow the bed, as depths below the moving sea surface.

Each takes its terms by CF's names, as arrays that end in (levels, *box). The depth is eta - z.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

Terms = Mapping[str, np.ndarray]


class Formula(NamedTuple):
    """`eta` is never needed: without it, the sea is at rest."""

    needs: tuple[str, ...]
    depth_m: Callable[[Terms], np.ndarray]
    ends_at_bed: bool = True


def _sigma(t: Terms) -> np.ndarray:
    return -t["sigma"] * (t["depth"] + t["eta"])


def _song_and_haidvogel(t: Terms) -> np.ndarray:
    s, a, b = t["s"], np.maximum(t["a"], 1e-4), t["b"]
    near_surface = np.sinh(a * s) / np.sinh(a)
    near_bed = np.tanh(a * (s + 0.5)) / (2 * np.tanh(a / 2)) - 0.5
    stretching = (1 - b) * near_surface + b * near_bed
    return -(t["eta"] + t["depth_c"]) * s - (t["depth"] - t["depth_c"]) * stretching


def _roms_1(t: Terms) -> np.ndarray:
    at_rest = t["depth_c"] * t["s"] + (t["depth"] - t["depth_c"]) * t["c"]
    return -at_rest * (1 + t["eta"] / t["depth"])


def _roms_2(t: Terms) -> np.ndarray:
    share = (t["depth_c"] * t["s"] + t["depth"] * t["c"]) / (t["depth_c"] + t["depth"])
    return -share * (t["depth"] + t["eta"])


def _sigma_over_z(t: Terms) -> np.ndarray:
    """Sigma levels come first. Files give their number, or leave `zlev` blank for them."""
    is_sigma = np.isnan(t["zlev"])
    if "nsigma" in t:
        is_sigma = np.ones_like(t["zlev"]).cumsum(axis=1) <= t["nsigma"]
    upper = -t["sigma"] * (np.minimum(t["depth_c"], t["depth"]) + t["eta"])
    return np.where(is_sigma, upper, t["eta"] + np.abs(t["zlev"]))


_ROMS_TERMS = ("s", "c", "depth", "depth_c")
FORMULAS = {
    "ocean_sigma_coordinate": Formula(("sigma", "depth"), _sigma),
    "ocean_sigma/general_coordinate": Formula(("sigma", "depth"), _sigma),  # FVCOM's name.
    "ocean_s_coordinate": Formula(("s", "depth", "a", "b", "depth_c"), _song_and_haidvogel),
    "ocean_s_coordinate_g1": Formula(_ROMS_TERMS, _roms_1),
    "ocean_s_coordinate_g2": Formula(_ROMS_TERMS, _roms_2),
    "ocean_sigma_z_coordinate": Formula(
        ("sigma", "depth", "depth_c", "zlev"), _sigma_over_z, ends_at_bed=False
    ),
}

ROMS_BY_VTRANSFORM = Formula(
    (*_ROMS_TERMS, "vtransform"), lambda t: _roms_2(t) if t["vtransform"] == 2 else _roms_1(t)
)
"""For files of ROMS and CROCO that do not name their formula."""

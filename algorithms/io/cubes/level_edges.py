"""Where levels meet, if a file does not say."""

import numpy as np


def edges_between(centre_m: np.ndarray, bed_m: np.ndarray | None = None) -> np.ndarray:
    """Halfway between centres, which run downwards along the first axis.

    The ends are the surface and the bed, unless the file was cut to levels far from them.

    >>> edges_between(np.array([5.0, 15, 30])), edges_between(np.array([100.0, 110]))
    (array([ 0. , 10. , 22.5, 37.5]), array([ 95., 105., 115.]))
    """
    inner, first, last = (centre_m[:-1] + centre_m[1:]) / 2, centre_m[:1], centre_m[-1:]
    top = np.minimum(0, first)
    if len(inner):
        top = np.where(first > 4 * (inner[:1] - first), 2 * first - inner[:1], top)
    half = last - (inner[-1:] if len(inner) else top)
    bottom = last + half
    if bed_m is not None:
        bottom = np.where(bed_m - last > 4 * half, bottom, bed_m)
    return np.concatenate([top, inner, bottom])

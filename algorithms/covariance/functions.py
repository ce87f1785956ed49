"""The correlation functions. Kernels know each by its place in `FORMULAS`."""

import math

from ..kernels import kernel
from ..translation import tr

FORMULAS = {
    "gaussian": "exp(-z^2 / 2)",
    "soar": "(1 + z) exp(-z)",
    "exponential": "exp(-z)",
    "gaspari_cohn": (
        "1 - 5/3 z^2 + 5/8 z^3 + 1/2 z^4 - 1/4 z^5 for z <= 1; "
        "4 - 5 z + 5/3 z^2 + 5/8 z^3 - 1/2 z^4 + 1/12 z^5 - 2 / (3 z) for 1 < z < 2; "
        "0 for z >= 2"
    ),
}
"""In terms of z = distance / length."""


def function_label(function: str) -> str:
    labels = tr("Gaussian"), tr("SOAR"), tr("Exponential"), tr("Gaspari-Cohn")
    return labels[number_of(function)]


def number_of(function: str) -> int:
    return list(FORMULAS).index(function)


@kernel(fastmath=True)
def value_and_slope(function: int, square: float) -> tuple[float, float]:
    """The function of z² = `square`, and its derivative with respect to z²."""
    if function == 0:
        value = math.exp(-square / 2)
        return value, -value / 2
    z = math.sqrt(square)
    if function == 1:
        decay = math.exp(-z)
        return (1 + z) * decay, -decay / 2
    if function == 2:
        value = math.exp(-z)
        return value, -value / (2 * z + 1e-12)
    if z <= 1:
        value = 1 + square * (-5 / 3 + z * (5 / 8 + z * (1 / 2 - z / 4)))
        return value, -5 / 3 + z * (15 / 16 + z * (1 - 5 / 8 * z))
    if z < 2:
        value = 4 + z * (-5 + z * (5 / 3 + z * (5 / 8 + z * (-1 / 2 + z / 12)))) - 2 / (3 * z)
        by_z = -5 + z * (10 / 3 + z * (15 / 8 + z * (-2 + 5 / 12 * z))) + 2 / (3 * square)
        return value, by_z / (2 * z)
    return 0.0, 0.0

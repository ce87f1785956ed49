"""Fits (1 - noise) f(z) to a cell's correlogram, where z is distance in units of an ellipse.

For an offset of x east and y north,
z² = (√(1 + p² + c²) (x² + y²) + p (x² - y²) + c 2xy) / L².
Any p and c give an ellipse, and L is the geometric mean of its two half-axes.
"""

import math

import numpy as np

from ..kernels import kernel
from .correlogram import FEWEST_RINGS, SECTORS
from .functions import value_and_slope
from .points import (
    COLUMNS,
    FITTED,
    NEIGHBOURS,
    NO_DECAY,
    OBSERVED,
    RING,
    ROUNDING,
    SHARE,
    WEIGHT,
    choose_points,
)

SIGNAL, LOG_LENGTH, PLUS, CROSS, MISFIT = range(5)
"""The numbers of a fit: 1 - noise, log L, p, c, and the root mean square residual."""

# The major length is then 10 times the minor.
_MOST_ELONGATION = 4.95
_MOST_ITERATIONS, _TOLERANCE, _LONGEST_STEP = 40, 3e-3, 0.7


@kernel(error_model="numpy")
def fit_cells(
    sums: np.ndarray, is_wanted: np.ndarray, independent_steps: float
) -> tuple[np.ndarray, np.ndarray]:
    """The status of each cell, and its fits, (cells, functions, 5), where `is_wanted`."""
    status = np.empty(len(sums), np.uint8)
    fits = np.full((len(sums), is_wanted.shape[1], 5), np.nan)
    room = np.empty((sums.shape[1] * SECTORS, COLUMNS))
    for cell in range(len(sums)):
        count, status[cell], near = choose_points(sums[cell], independent_steps, room)
        for function in range(is_wanted.shape[1]):
            fit = fits[cell, function]
            if status[cell] != FITTED:
                fit[SIGNAL] = min(near, 1.0) * (status[cell] == NO_DECAY)
            elif is_wanted[cell, function]:
                _fit(function, room[:count], independent_steps, fit)
    return status, fits


@kernel(error_model="numpy", fastmath=True)
def _fit(function: int, points: np.ndarray, independent_steps: float, fit: np.ndarray) -> None:
    """A function that cannot follow a long tail starts too low, and would call the rest noise.

    The noise is then taken from the nearest rings alone.
    """
    _start(points, fit)
    least_signal = 0.0
    for i in range(len(points)):
        # At a front, what a cell shares with the water on one side only is no noise either.
        chance = 3 * (1 - points[i, OBSERVED] ** 2) / math.sqrt(independent_steps)
        least_signal = min(max(least_signal, points[i, OBSERVED] - chance), 1.0)
    fit[SIGNAL] = max(fit[SIGNAL], least_signal)
    _least_squares(function, points, least_signal, 1.0, fit)
    excess = observed = shares = 0.0
    near = 0
    while near < len(points) and points[near, RING] <= FEWEST_RINGS:
        if points[near, RING] == 1:
            value = value_and_slope(function, _square(points[near], fit))[0]
            excess += points[near, SHARE] * (points[near, OBSERVED] - fit[SIGNAL] * value)
            observed += points[near, SHARE] * points[near, OBSERVED]
            shares += points[near, SHARE]
        near += 1
    chance = 2 * (1 - (observed / shares) ** 2) / math.sqrt(independent_steps)
    if excess / shares > chance + ROUNDING and fit[SIGNAL] < 0.995 and near < len(points):
        whole = fit.copy()
        _least_squares(function, points[:near], whole[SIGNAL], 1.0, fit)
        fit[LOG_LENGTH:] = whole[LOG_LENGTH:]
        _least_squares(function, points, fit[SIGNAL], fit[SIGNAL], fit)


@kernel(fastmath=True)
def _square(point: np.ndarray, fit: np.ndarray) -> float:
    """z²"""
    round_part = math.sqrt(1 + fit[PLUS] ** 2 + fit[CROSS] ** 2)
    stretched = round_part * point[0] + fit[PLUS] * point[1] + fit[CROSS] * point[2]
    return math.exp(-2 * fit[LOG_LENGTH]) * stretched


@kernel(error_model="numpy", fastmath=True)
def _least_squares(
    function: int, points: np.ndarray, least_signal: float, most_signal: float, fit: np.ndarray
) -> None:
    """By Gauss-Newton, from `fit`. A step that makes the fit worse is halved."""
    system, step, best, pull = np.empty((4, 5)), np.zeros(4), np.inf, 0.0
    for _ in range(_MOST_ITERATIONS):
        cost = _normal_equations(function, points, fit, system)
        elongation = fit[PLUS] ** 2 + fit[CROSS] ** 2
        if cost + pull * elongation > best:
            for i in range(4):
                step[i] /= 2
                fit[i] -= step[i]
            continue
        # Draws the ellipse to a circle where the data say nothing, as across a narrow channel.
        pull = 2e-4 * system[LOG_LENGTH, LOG_LENGTH] + cost / 20
        best = cost + pull * elongation
        for i in (PLUS, CROSS):
            system[i, i] += pull
            system[i, 4] -= pull * fit[i]
        least = max(least_signal, fit[SIGNAL] / 2)
        _solve(system, least - fit[SIGNAL], most_signal - fit[SIGNAL], step)
        size = _take_step(fit, step)
        if size < _TOLERANCE:
            break


@kernel(error_model="numpy", fastmath=True)
def _start(points: np.ndarray, fit: np.ndarray) -> None:
    """A circle, with the Gaussian length that the outer points suggest."""
    signal, squares, falls = 0.01, 0.0, 0.0
    for i in range(min(NEIGHBOURS, len(points))):
        signal = min(max(signal, points[i, OBSERVED]), 1.0)
    for i in range(len(points)):
        squares += points[i, SHARE] * points[i, 0]
        falls += points[i, SHARE] * max(1 - points[i, OBSERVED] / signal, 1e-6)
    fit[SIGNAL], fit[LOG_LENGTH] = signal, math.log(squares / (3 * falls)) / 2
    fit[PLUS] = fit[CROSS] = 0


@kernel(error_model="numpy", fastmath=True)
def _normal_equations(
    function: int, points: np.ndarray, fit: np.ndarray, system: np.ndarray
) -> float:
    """Fill the upper triangle of `system`, its right side and the misfit. Gives the cost."""
    signal, plus, cross = fit[SIGNAL], fit[PLUS], fit[CROSS]
    scale, round_part = math.exp(-2 * fit[LOG_LENGTH]), math.sqrt(1 + plus**2 + cross**2)
    system[:] = 0
    cost = squares = shares = 0.0
    for i in range(len(points)):
        square = scale * (round_part * points[i, 0] + plus * points[i, 1] + cross * points[i, 2])
        value, slope = value_and_slope(function, square)
        residual, weight = points[i, OBSERVED] - signal * value, points[i, WEIGHT]
        row = (
            value,
            -2 * signal * slope * square,
            signal * slope * scale * (plus / round_part * points[i, 0] + points[i, 1]),
            signal * slope * scale * (cross / round_part * points[i, 0] + points[i, 2]),
            residual,
        )
        for j in range(4):
            for k in range(j, 5):
                system[j, k] += weight * row[j] * row[k]
        cost += weight * residual**2
        squares, shares = squares + points[i, SHARE] * residual**2, shares + points[i, SHARE]
    fit[MISFIT] = math.sqrt(squares / shares)
    return cost


@kernel(error_model="numpy", fastmath=True)
def _solve(system: np.ndarray, least: float, most: float, step: np.ndarray) -> None:
    """By elimination from the last unknown, so that the first can be held to its limits."""
    for last in range(3, -1, -1):
        system[last, last] = system[last, last] * (1 + 1e-9) + 1e-30
        for j in range(last):
            factor = system[j, last] / system[last, last]
            system[j, 4] -= factor * system[last, 4]
            for k in range(j, last):
                system[j, k] -= factor * system[k, last]
    for j in range(4):
        rest = system[j, 4]
        for k in range(j):
            rest -= system[k, j] * step[k]
        step[j] = rest / system[j, j]
        if j == SIGNAL:
            step[j] = min(max(step[j], least), most)


@kernel(error_model="numpy", fastmath=True)
def _take_step(fit: np.ndarray, step: np.ndarray) -> float:
    """Cut the step to what is allowed, and add it. Gives its size."""
    size = max(abs(step[SIGNAL]), abs(step[LOG_LENGTH]), abs(step[PLUS]), abs(step[CROSS]))
    for i in range(4):
        step[i] *= _LONGEST_STEP / max(size, _LONGEST_STEP)
    elongation = math.hypot(fit[PLUS] + step[PLUS], fit[CROSS] + step[CROSS])
    for i in (PLUS, CROSS):
        step[i] = (fit[i] + step[i]) * _MOST_ELONGATION / max(elongation, _MOST_ELONGATION) - fit[i]
    for i in range(4):
        fit[i] += step[i]
    return max(abs(step[SIGNAL]), abs(step[LOG_LENGTH]), abs(step[PLUS]), abs(step[CROSS]))

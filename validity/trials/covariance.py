"""Covariance models of seas whose correlation function is known."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ... import api
from ..seas import (
    as_sea,
    even_axis_km,
    field_with,
    gaussian_field,
    graded_axis_km,
    with_clouds,
    with_noise,
    with_weather,
)
from ..series import red_noise
from ..trial import Finding, Setup

_LEAST_FITTED = 0.9


def _gaspari_cohn(z: np.ndarray) -> np.ndarray:
    inner = np.polyval([-1 / 4, 1 / 2, 5 / 8, -5 / 3, 0, 1], z)
    outer = np.polyval([1 / 12, -1 / 2, 5 / 8, 5 / 3, -5, 4], z) - 2 / (3 * np.maximum(z, 1))
    return np.where(z <= 1, inner, outer * (z < 2))


SHAPES: dict[Any, Callable[[np.ndarray], np.ndarray]] = {
    "gaussian": lambda z: np.exp(-(z**2) / 2),
    "soar": lambda z: (1 + z) * np.exp(-z),
    "exponential": lambda z: np.exp(-z),
    "gaspari_cohn": _gaspari_cohn,
}


def _medians(field: np.ndarray, axis: np.ndarray, frequency: str = "D") -> pd.Series:
    dataset: Any = api.covariance(as_sea([field], axis, frequency)).dataset
    medians = pd.Series({name[3:]: float(values.median()) for name, values in dataset.items()})
    # The medians of a few cells would prove little, so then they are NaN and the trial fails.
    has_length = next(v for name, v in dataset.items() if name.endswith("_length")).notnull()
    return medians if has_length.mean() >= _LEAST_FITTED else medians * np.nan


def lengths(setup: Setup) -> Iterator[Finding]:
    steps, most = setup.size(600, 2400), setup.size(0.1, 0.05)
    even, graded = even_axis_km(setup.size(16, 36)), graded_axis_km(setup.size(24, 48), 2.75)
    errors: dict[str, list[float]] = {}
    noises = []
    for repeat in range(setup.size(small=1, full=5)):
        random = setup.random(repeat)
        plain, wide = (gaussian_field(random, steps, even, km, 0.3) for km in (25, 500))
        noisy = _medians(with_noise(random, gaussian_field(random, steps, even, 25), 0.3), even)
        noises.append(abs(noisy.noise - 0.3))
        found = {
            "daily, 25 km on cells of 11 km": _medians(plain, even).length / 25,
            "monthly, with seasons, a trend and gaps": (
                _medians(with_weather(random, plain), even, "MS").length / 25
            ),
            "30% noise": noisy.length / 25,
            "30% under clouds": _medians(with_clouds(random, plain, even, 0.3), even).length / 25,
            "a graded mesh": _medians(gaussian_field(random, steps, graded, 25), graded).length
            / 25,
            "500 km, which is more than the domain": _medians(wide, even).length / 500,
        }
        for case, ratio in found.items():
            errors.setdefault(case, []).append(abs(ratio - 1))
    for case, values in errors.items():
        claim = f"Worst error of the median covariance length: {case}"
        yield Finding(claim, np.max(values), most=most, style=".1%")
    yield Finding("Worst error of a noise share of 0.3", np.max(noises), most=0.03, style=".3f")


def functions(setup: Setup) -> Iterator[Finding]:
    axis, errors, is_named, others = even_axis_km(setup.size(14, 28)), [], [], []
    for repeat in range(setup.size(small=1, full=3)):
        for name, shape in SHAPES.items():
            length = 60 if name == "gaspari_cohn" else 35

            def correlation(x: np.ndarray, y: np.ndarray, f: Any = shape, km: int = length) -> Any:
                return f(np.hypot(x, y) / km)

            field = field_with(setup.random(name, repeat), setup.size(800, 2400), axis, correlation)
            table: Any = api.covariance(as_sea([field], axis, "D"), function=name).table
            table = table.set_index("function")
            errors.append(abs(table.length_km[name] / length - 1))
            is_named.append(table.fits_best[name])
            twins = {"gaussian", "gaspari_cohn"}
            others += list(table.fits_best.drop(list(twins if name in twins else [name])))
    claim = "Worst error of the median covariance length: each of the four functions"
    yield Finding(claim, np.max(errors), most=setup.size(0.12, 0.05), style=".1%")
    claim = "Fields whose true function is said to fit best"
    yield Finding(claim, float(np.mean(is_named)), least=1, style=".0%")
    claim = "Other functions that are said to fit, but for Gaussian and Gaspari-Cohn as each other"
    yield Finding(claim, float(np.mean(others)), most=setup.size(0.2, 0.05), style=".0%")


def ellipses(setup: Setup) -> Iterator[Finding]:
    axis, errors, turns = even_axis_km(setup.size(16, 28)), [], []
    for bearing in setup.size([30], [30, 75, 135]):
        east, north = np.sin(np.radians(bearing)), np.cos(np.radians(bearing))

        def correlation(x: np.ndarray, y: np.ndarray, e: float = east, n: float = north) -> Any:
            return SHAPES["gaussian"](np.hypot((x * e + y * n) / 60, (x * n - y * e) / 20))

        found = _medians(field_with(setup.random(bearing), 1500, axis, correlation), axis)
        errors += [abs(found.major / 60 - 1), abs(found.minor / 20 - 1)]
        turns.append(abs(found.bearing - bearing))
    claim = "Worst error of the major and minor length: 60 by 20 km"
    yield Finding(claim, np.max(errors), most=setup.size(0.08, 0.05), style=".1%")
    yield Finding("Worst error of their bearing, in degrees", np.max(turns), most=3, style=".1f")


def nothing_there(setup: Setup) -> Iterator[Finding]:
    axis = even_axis_km(setup.size(14, 30))
    with_length: list[float] = []
    without_decay: list[float] = []
    for repeat in range(setup.size(small=2, full=12)):
        random = setup.random(repeat)
        steps, persistence = (60, 400)[repeat % 2], (0.0, 0.9, 0.6)[repeat % 3]
        noise = red_noise(random, steps, len(axis), len(axis), persistence=persistence)
        common = red_noise(random, steps, 1, 1, persistence=persistence)
        for shares, field in ((with_length, noise), (without_decay, noise + common)):
            found = api.covariance(as_sea([with_weather(random, field)], axis)).lengths
            shares.append(np.isfinite(np.asarray(found)).mean())
    claim = "Cells with a covariance length: uncorrelated cells, with persistence and seasons"
    yield Finding(claim, float(np.mean(with_length)), most=0.01, style=".1%")
    claim = "Cells with a covariance length: such cells, with one signal common to all"
    yield Finding(claim, float(np.mean(without_decay)), most=setup.size(0.1, 0.05), style=".1%")


TRIALS = [lengths, functions, ellipses, nothing_there]

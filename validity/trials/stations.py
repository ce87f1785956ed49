"""Stations on seas with nothing to explain, with planted regions, and on a real one."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import xarray as xr
from scipy.linalg import qr

from ... import api
from ...api.connectivity.stations import StationsResult
from ..seas import as_sea, even_axis_km, gaussian_field, with_clouds, with_noise, with_weather
from ..series import red_noise
from ..trial import Finding, Setup


def nothing_there(setup: Setup) -> Iterator[Finding]:
    axis, scores = even_axis_km(setup.size(12, 20)), []
    for repeat in range(setup.size(small=3, full=36)):
        random = setup.random(repeat)
        steps, persistence = (48, 120, 400)[repeat // 3 % 3], (0.0, 0.8, 0.95)[repeat % 3]
        noise = red_noise(random, steps, len(axis), len(axis), persistence=persistence)
        sea = as_sea([with_weather(random, noise, gaps=0.1 * (repeat % 2))], axis)
        # A station does explain its own cell.
        scores.append(api.stations(sea, count=5).variance_held_out - 5 / len(axis) ** 2)
    claim = "Highest held-out score beyond the stations' own cells: uncorrelated, persistent cells"
    yield Finding(claim, np.max(scores), most=0.01, style=".1%")


def honest_score(setup: Setup) -> Iterator[Finding]:
    """The truth is the score on a long new record of the regression on the stations delivered."""
    axis, excess = even_axis_km(setup.size(14, 24)), []
    for repeat in range(setup.size(small=2, full=18)):
        random = setup.random(repeat)
        length, persistence = (30, 80)[repeat % 2], (0.3, 0.85, 0.6)[repeat % 3]
        field = with_noise(random, gaussian_field(random, 3400, axis, length, persistence), 0.1)
        seen = with_clouds(random, field[:400], axis, 0.3) if repeat % 3 == 2 else field[:400]
        sea = as_sea([seen], axis)
        found = api.stations(sea, count=6, anomaly="none")
        series = field.reshape(len(field), -1)
        score = held_out_share(series[:400], series[400:], _columns(sea.v0, found), 1.0)
        excess.append(found.variance_held_out - score)
    claim = "Mean excess of the held-out score over the score on a new record"
    most = setup.size(0.05, 0.01)
    yield Finding(claim, float(np.mean(excess)), least=-0.08, most=most, style=".1%")


def planted_regions(setup: Setup) -> Iterator[Finding]:
    axis, is_found = even_axis_km(20), []
    stripes = np.repeat(np.arange(4), [2, 3, 5, 10])
    for repeat in range(setup.size(small=1, full=10)):
        random = setup.random(repeat)
        field = red_noise(random, 400, 1, 4)[..., stripes] + np.zeros((20, 1))
        sea = as_sea([with_weather(random, with_noise(random, field, 0.2))], axis)
        columns = _columns(sea.v0, api.stations(sea, count=4))
        is_found.append(stripes[columns % 20].tolist() == [3, 2, 1, 0])
    claim = "Seas with a station in each of four planted regions, ranked by their area"
    yield Finding(claim, float(np.mean(is_found)), least=0.9, style=".0%")


def north_atlantic(setup: Setup) -> Iterator[Finding]:
    """Pivoted QR of the leading modes is the method of PySensors."""
    path = setup.data("cobe/north_atlantic_1950_2009.nc")
    sst = cast(xr.Dataset, api.anomalies(path, anomaly="climatology").anomalies).sst
    series = sst.to_numpy().reshape(len(sst), -1)
    sea = np.flatnonzero(np.isfinite(series).all(axis=0))
    areas = np.cos(np.radians(sst.lat)).broadcast_like(sst[0]).to_numpy().ravel()[sea]
    train, test = np.split(series[:, sea] / series[:480, sea].std(axis=0), [480])
    modes = np.linalg.svd(train, full_matrices=False)[2]
    for count in setup.size([10], [3, 10, 30]):
        found = api.stations(sst[:480], count=count, anomaly="none")
        ours = held_out_share(train, test, np.searchsorted(sea, _columns(sst, found)), areas)
        theirs = held_out_share(train, test, qr(modes[:count], pivoting=True)[2][:count], areas)
        claim = f"Lead over pivoted QR on the last 20 years of the North Atlantic: {count} stations"
        yield Finding(claim, ours - theirs, least=0, style=".1%")


def _columns(cube: xr.DataArray, found: StationsResult) -> np.ndarray:
    """The stations' places in the flattened map."""
    points = found.stations
    rows = np.abs(cube.lat.to_numpy()[:, None] - points.latitude.to_numpy()).argmin(axis=0)
    turns = cube.lon.to_numpy()[:, None] - points.longitude.to_numpy()
    return rows * cube.sizes["lon"] + np.abs((turns + 180) % 360 - 180).argmin(axis=0)


def held_out_share(
    train: np.ndarray, test: np.ndarray, columns: np.ndarray, areas: np.ndarray | float
) -> float:
    """The variance of `test` that these columns explain, by plain least squares on `train`."""
    train, test = train - train.mean(axis=0), test - train.mean(axis=0)
    errors = test - test[:, columns] @ np.linalg.lstsq(train[:, columns], train)[0]
    return float(1 - (areas * errors**2).sum() / (areas * test**2).sum())


TRIALS = [nothing_there, honest_score, planted_regions, north_atlantic]

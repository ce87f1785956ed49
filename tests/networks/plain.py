"""The methods as the manual states them, in plain and slow pandas and SciPy."""

import numpy as np
import pandas as pd
from pyproj import Geod
from scipy.stats import rankdata

RINGS = 40


def running_scores(values, slots, window):
    frame = pd.DataFrame(values.astype(float), index=slots).reindex(range(slots[-1] + 1))
    rolling = frame.rolling(window + 1, center=True, min_periods=window // 2 + 1)
    is_flat = (rolling.max() == rolling.min()) & frame.notna()
    scores = ((frame - rolling.mean()) / rolling.std()).mask(is_flat, 0.0)
    return scores.loc[[s for s in slots if window // 2 <= s <= slots[-1] - window // 2]].to_numpy()


def correlations(values):
    """Ranked once, then correlated over the steps that each pair has."""
    return pd.DataFrame(rankdata(values, axis=0, nan_policy="omit")).corr().to_numpy()


def distances_km(lon, lat):
    (lon_a, lon_b), (lat_a, lat_b) = np.meshgrid(lon, lon), np.meshgrid(lat, lat)
    return Geod(a=6371008.8, f=0).inv(lon_a, lat_a, lon_b, lat_b)[2] / 1000


def lengths_km(matrix, threshold, measure):
    cells = matrix.sea_cells
    areas = matrix.grid.area_km2[cells]
    step = np.median(np.sqrt(areas))
    distances = distances_km(matrix.grid.lon[cells], matrix.grid.lat[cells])
    lengths = np.full(len(cells), np.inf)
    for cell, correlation in enumerate(correlations(matrix.values)):
        last_radius, last_mean = 0.0, 1.0
        for radius in step * np.arange(1, RINGS + 1):
            inner = radius - step if measure == "ring" else 0
            inside = (distances[cell] > inner) & (distances[cell] <= radius)
            if not inside.any():
                continue
            mean = np.average(correlation[inside], weights=areas[inside])
            if measure == "ring":
                radius = np.average(distances[cell, inside], weights=areas[inside])
            if mean < threshold:
                lengths[cell] = np.interp(threshold, [mean, last_mean], [radius, last_radius])
                break
            last_radius, last_mean = radius, mean
    return lengths

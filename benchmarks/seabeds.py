"""A synthetic survey of the size that Stephens and Diesing (2015) have."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from ..algorithms.example.fields import rough_surface
from ..algorithms.sediment.logratios import LogRatios
from .seas import kept_as

SAMPLES = 38_009
SIDE = 1650
PREDICTORS = ("depth", "bpi", "slope", "coast", "current", "waves", "east", "north")


def seabed(side: int, samples: int) -> dict[str, np.ndarray]:
    """`predictors`, (8, side, side), from smooth to rough; the samples' `cells` and `percent`."""
    random, shape = np.random.default_rng(0), (side, side)
    depth = rough_surface(random, shape, side / 12) + 0.15 * rough_surface(random, shape, 16)
    bpi = depth - ndimage.uniform_filter(depth, 101)
    slope = np.hypot(*np.gradient(depth))
    coast = ndimage.distance_transform_edt(depth < np.quantile(depth, 0.97))
    current = ndimage.gaussian_filter(rough_surface(random, shape, side / 16), 4)
    waves = np.exp(0.5 * depth + 0.3 * rough_surface(random, shape, side / 8))
    predictors = np.array([depth, bpi, slope, coast, current, waves, *np.indices(shape)[::-1]])

    # Half of the samples lie in dense surveys, as real ones do.
    effort = np.exp(1.5 * rough_surface(random, shape, side / 40)).ravel()
    effort += effort.mean()
    cells = random.choice(effort.size, samples, replace=False, p=effort / effort.sum())
    at = predictors.reshape(len(predictors), -1)[:, cells]
    at = (at - at.mean(axis=1, keepdims=True)) / at.std(axis=1, keepdims=True)
    unseen = rough_surface(random, shape, side / 30).ravel()[cells]
    energy = at[4] + 0.6 * at[5] + 0.3 * at[1] + 0.2 * at[2]
    ratios = np.array([0.5 - 1.5 * energy - 0.4 * at[0], 2.5 - energy + 0.4 * at[3]]) + 0.7 * unseen
    percent = LogRatios().to_percent(ratios + 1.2 * random.standard_normal(ratios.shape))
    return {"predictors": predictors.astype(np.float32), "cells": cells, "percent": percent}


@kept_as("seabed.npz")
def shelf_survey(path: Path) -> None:
    np.savez(path, allow_pickle=False, **seabed(SIDE, SAMPLES))

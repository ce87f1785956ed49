"""The example sea's bed: tidal stress, the sediment that it sorts, and grab samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import ndimage

from ..sediment.samples import PARTS
from .fields import rough_surface
from .geography import Geography

_SAMPLES = 1500
_SURVEYS = 25


@dataclass(frozen=True, eq=False)
class Seabed:
    """Rasters are on the geography's fine frame, with NaN on land; `percent` has three bands."""

    bathymetry_m: np.ndarray
    stress_pa: np.ndarray
    percent: np.ndarray
    samples: pd.DataFrame


def make_seabed(geography: Geography, generator: np.random.Generator) -> Seabed:
    elevation = geography.elevation_m
    is_sea, across = elevation < 0, elevation.shape[1]
    depth = np.maximum(-elevation, 0) + 3
    exposure = elevation.clip(-150, 0) - ndimage.gaussian_filter(
        elevation.clip(-150, 0), across / 25
    )
    log_stress = 2.2 - 0.6 * np.log(depth) + 0.025 * exposure
    log_stress += 0.4 * ndimage.gaussian_filter(
        rough_surface(generator, is_sea.shape, across / 16), 2
    )
    # Strong currents winnow out first the mud and then the sand; deep water gathers mud.
    log_ratios = np.array(
        [0.1 - 2.6 * log_stress + 0.4 * np.log(depth / 60), 2.9 - 1.9 * log_stress.clip(-0.8)]
    )

    cells = _sample_cells(is_sea, generator)
    measured = log_ratios.reshape(2, -1)[:, cells] + 0.55 * generator.standard_normal(
        (2, len(cells))
    )
    x, y = (coordinate.ravel()[cells].round(5) for coordinate in geography.fine.centres())
    samples = pd.DataFrame({"station": np.arange(len(cells)) + 1, "longitude": x, "latitude": y})
    samples[list(PARTS)] = _percent(measured).T.round(1)
    rasters = (elevation, np.exp(log_stress), _percent(log_ratios))
    bathymetry, stress, percent = (np.where(is_sea, raster, np.nan) for raster in rasters)
    return Seabed(bathymetry, stress, percent, samples)


def _percent(log_ratios: np.ndarray) -> np.ndarray:
    parts = np.exp([*log_ratios, np.zeros_like(log_ratios[0])])
    return 100 * parts / parts.sum(axis=0)


def _sample_cells(is_sea: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Clustered in surveys, as real samples are."""
    surveys = np.zeros(is_sea.shape)
    surveys.flat[generator.choice(np.flatnonzero(is_sea), _SURVEYS)] = 1
    effort = ndimage.gaussian_filter(surveys, is_sea.shape[1] / 40)
    effort = ((effort + effort.mean()) * is_sea).ravel()
    return np.sort(generator.choice(effort.size, _SAMPLES, replace=False, p=effort / effort.sum()))

"""Random fields with known statistics."""

import numpy as np
from scipy import fft, optimize


def smooth_noise(
    random: np.random.Generator,
    steps: int,
    shape: tuple[int, int],
    sigma_cells: tuple[float, float],
) -> np.ndarray:
    """Independent maps of unit variance, whose correlation at distance d is exp(-(d / 2 sigma)²).

    `sigma_cells` is along rows and along columns.
    """
    # The transform is periodic: the padding keeps opposite edges unrelated.
    rows, columns = (
        fft.next_fast_len(size + int(5 * sigma), real=True)
        for size, sigma in zip(shape, sigma_cells, strict=True)
    )
    down = np.exp(-2 * (np.pi * sigma_cells[0] * fft.fftfreq(rows)) ** 2)
    across = np.exp(-2 * (np.pi * sigma_cells[1] * fft.fftfreq(columns)) ** 2)
    gain = np.outer(down, across)
    gain = (gain / np.sqrt(np.mean(gain**2)))[:, : columns // 2 + 1].astype(np.float32)
    noise = random.standard_normal((steps, rows, columns), np.float32)
    spectrum = fft.rfft2(noise, workers=-1)
    spectrum *= gain
    smooth = fft.irfft2(spectrum, (rows, columns), overwrite_x=True, workers=-1)
    return smooth[:, : shape[0], : shape[1]]


def rough_surface(
    random: np.random.Generator, shape: tuple[int, int], largest: float
) -> np.ndarray:
    """Relief at every scale up to `largest` cells, as coasts and sea beds have; unit variance."""
    scales = largest / 2.0 ** np.arange(6)
    surface = np.sum([s**0.9 * smooth_noise(random, 1, shape, (s, s))[0] for s in scales], axis=0)
    return (surface - surface.mean()) / surface.std()


def disc_length(sigma: float, threshold: float, shared: float = 0.0) -> float:
    """The radius at which the mean Spearman correlation in a disc falls to `threshold`.

    For `smooth_noise` plus one signal that all cells share, with that share of the variance.
    """

    def mean_correlation(radius: float) -> float:
        distances = radius * np.sqrt((np.arange(400) + 0.5) / 400)
        pearson = shared + (1 - shared) * np.exp(-((distances / (2 * sigma)) ** 2))
        return float(np.mean(6 / np.pi * np.arcsin(pearson / 2)))

    return optimize.brentq(lambda radius: mean_correlation(radius) - threshold, 0, 50 * sigma)

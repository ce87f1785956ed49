"""Networks, length-scales and regions, beside pyunicorn, pandas, SciPy and scikit-learn."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from ..algorithms.anomalies import anomalies
from ..algorithms.io.cubes import Cube, open_cubes
from ..algorithms.networks.circles import DEFAULT_RINGS, Circles, length_scales
from ..algorithms.networks.clusters import SWEEP, cluster_network
from ..algorithms.networks.contrast import NodeSample, SampleCorrelations
from ..algorithms.networks.correlation import Ranks
from ..algorithms.networks.network import Links, link_count, strongest_links
from ..algorithms.networks.regions import Regionalisation, regionalise
from ..algorithms.seamatrix import SeaMatrix
from .contest import Agreement, Contest
from .measuring import CORES, Timing
from .seas import DISTINCT_VARIABLES, REGIONS, VARIABLES, daily_field, shelf_cube

_DENSITY = 0.01
_COARSEN = 3
_SAMPLED_CELLS = 300


def _nodes() -> SeaMatrix:
    matrix = daily_field("nodes", np.ones((88, 89), bool), 2.0, 0)
    return replace(matrix, values=matrix.values - matrix.values.mean(axis=1, keepdims=True))


def _cells(folder: Path) -> SeaMatrix:
    return open_cubes([shelf_cube(folder)], ["v0"])[0].sea_matrix()


def _sample(matrix: SeaMatrix) -> np.ndarray:
    return np.random.default_rng(0).choice(len(matrix.sea_cells), _SAMPLED_CELLS, replace=False)


def ranked_scores(matrix: SeaMatrix) -> Ranks:
    values, time = anomalies(matrix.values, matrix.time, "running")
    return Ranks.of(replace(matrix, values=values, time=time))


def _links(ranks: Ranks) -> Links:
    return strongest_links(ranks, link_count(len(ranks), _DENSITY))


def _plain_ranked_scores(values: np.ndarray) -> np.ndarray:
    """(cells, steps), such that the product of two rows is their Spearman correlation."""
    frame = pd.DataFrame(values)
    window = frame.rolling(11, center=True)
    scores = ((frame - window.mean()) / window.std()).to_numpy(np.float32)[5:-5]
    ranks = rankdata(scores.T, axis=1).astype(np.float32)
    ranks -= ranks.mean(axis=1, keepdims=True)
    return ranks / np.linalg.norm(ranks, axis=1, keepdims=True)


def our_network(trial: Timing) -> np.ndarray:
    matrix = _nodes()
    links = trial.time(lambda: _links(Ranks.of(matrix)), 5)
    return np.array([links.first, links.second])


def pyunicorn_network(trial: Timing) -> np.ndarray:
    with redirect_stdout(io.StringIO()):  # It prints which of its optional packages are missing.
        from pyunicorn.climate import ClimateData, SpearmanClimateNetwork
        from pyunicorn.core import GeoGrid

    matrix = _nodes()
    grid = GeoGrid(matrix.time.days, matrix.grid.lat, matrix.grid.lon, silence_level=3)
    data = ClimateData(matrix.values, grid, 365, anomalies=True, silence_level=3)
    options = {"link_density": _DENSITY, "winter_only": False, "silence_level": 3}
    network = trial.time(lambda: SpearmanClimateNetwork(data, **options), 3)
    return np.array(np.nonzero(np.triu(network.adjacency)))


def same_links(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    own, other = (first.astype(np.int64) << 32 | second for first, second in (ours, theirs))
    share = np.isin(other, own).mean()
    return Agreement(
        share > 0.999 and abs(len(other) / len(own) - 1) < 0.001,
        f"{share:.2%} of its {len(other):,} links are among our {len(own):,}",
    )


def our_lengths(trial: Timing) -> np.ndarray:
    matrix = _cells(trial.folder)
    found = trial.time(lambda: length_scales(ranked_scores(matrix), Circles()), 2)
    trial.notes.append(
        f"Shelf Sea measures all {len(found.cells):,} sea cells, and the peer {_SAMPLED_CELLS}. "
        f"The median length at 0.5 is {np.median(found.length_km[0]):.0f} km."
    )
    return found.length_km[:, _sample(matrix)].T


def plain_lengths(trial: Timing) -> np.ndarray:
    matrix = _cells(trial.folder)
    places = matrix.grid.positions[matrix.sea_cells]
    earth_km, areas = np.linalg.norm(places[0]), matrix.grid.area_km2[matrix.sea_cells]
    radii = matrix.grid.spacing_km(matrix.sea_cells) * np.arange(DEFAULT_RINGS + 1)

    def around(cell: int, correlation: np.ndarray) -> list[float]:
        chords = np.linalg.norm(places - places[cell], axis=1)
        ring = np.searchsorted(radii, 2 * earth_km * np.arcsin(chords / (2 * earth_km)))
        totals, covered = (
            np.bincount(ring, w)[1 : len(radii)].cumsum() for w in (areas * correlation, areas)
        )
        is_filled = covered > 0
        means = np.append(1, totals[is_filled] / covered[is_filled])
        reached = np.append(0, radii[1:][is_filled])
        return [
            np.interp(limit, means[[first, first - 1]], reached[[first, first - 1]])
            for limit in Circles().thresholds
            for first in [np.argmax(means < limit)]
        ]

    def measure() -> np.ndarray:
        ranks, cells = _plain_ranked_scores(matrix.values), _sample(matrix)
        return np.array(list(map(around, cells, ranks[cells] @ ranks.T)))

    return trial.time(measure)


def same_lengths(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    error = np.abs(ours - theirs).max()
    return Agreement(error < 0.05, f"lengths within {error:.1g} km")


def regions_in(cubes: Sequence[Cube], coarsen: int) -> Regionalisation:
    variables, sample = [], None
    for cube in cubes:
        ranks = ranked_scores(cube.sea_matrix().coarsened(coarsen))
        sample = sample or NodeSample(ranks)
        sample.add(SampleCorrelations.of(ranks, sample.cells))
        variables.append(cluster_network(ranks, _links(ranks), SWEEP))
    return regionalise(ranks.grid, variables, sample or NodeSample(ranks))


def our_regions(trial: Timing) -> np.ndarray:
    path = shelf_cube(trial.folder)
    regions_in(open_cubes([path], ["v1"]), _COARSEN)  # Compiles the kernels.
    names = [f"v{number}" for number in range(VARIABLES)]
    found = trial.time(lambda: regions_in(open_cubes([path], names), _COARSEN))
    trial.notes.append(
        f"the file repeats {DISTINCT_VARIABLES} variables under {VARIABLES} names, and Shelf Sea "
        f"reads and analyses all {VARIABLES}. The peer is timed on one, times {VARIABLES}. "
        "Neither writes maps or a report."
    )
    return found.variables[0].labels[REGIONS]


def plain_regions(trial: Timing) -> np.ndarray:
    def from_file() -> np.ndarray:
        cube: Any = xr.open_dataset(shelf_cube(trial.folder), engine="h5netcdf").v0.load()
        blocks = {"lat": _COARSEN, "lon": _COARSEN}
        is_sea = cube[0].notnull().coarsen(blocks).mean().to_numpy() > 0.5
        ranks = _plain_ranked_scores(cube.coarsen(blocks).mean().to_numpy()[:, is_sea])
        correlation = ranks @ ranks.T
        np.fill_diagonal(correlation, 0)
        graph = csr_array(correlation * (correlation > np.quantile(correlation, 1 - _DENSITY)))
        options = {"affinity": "precomputed", "random_state": 0, "n_jobs": CORES}
        labels = {k: SpectralClustering(k, **options).fit_predict(graph) for k in SWEEP}
        image = np.full(is_sea.size, -1)
        image[is_sea.ravel()] = labels[REGIONS]
        return image

    return trial.time(from_file, scale=VARIABLES)


def same_regions(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    # scikit-learn scales the eigenvectors' rows by degree, and Ng et al. to unit length.
    index = adjusted_rand_score(ours[theirs >= 0], theirs[theirs >= 0])
    return Agreement(index > 0.9, f"adjusted Rand index {index:.3f} at k = {REGIONS}")


def our_full_network(trial: Timing) -> tuple[np.ndarray, float]:
    matrix = _cells(trial.folder)
    cells, sample = len(matrix.sea_cells), _sample(matrix)
    links = trial.time(lambda: _links(ranked_scores(matrix)))
    trial.notes.append(
        f"{len(links):,} links among {cells:,} nodes, whose dense matrix would take "
        f"{4 * cells**2 / 1e9:.0f} GB."
    )
    # The cut comes from our own links, so their number is checked too.
    is_complete = len(links) == link_count(cells, _DENSITY)
    return links.degrees(cells)[sample], float(links.strength.min()) if is_complete else np.nan


def plain_rows(trial: Timing) -> np.ndarray:
    matrix = _cells(trial.folder)
    ranks = ranked_scores(matrix).rows.astype(float)
    return ranks[_sample(matrix)] @ ranks.T


def same_degrees(ours: tuple[np.ndarray, float], rows: np.ndarray) -> Agreement:
    degrees, cut = ours
    fewest, most = ((rows >= cut + rounding).sum(axis=1) - 1 for rounding in (1e-5, -1e-5))
    right = ((fewest <= degrees) & (degrees <= most)).sum()
    return Agreement(right == len(rows), f"{right} of {len(rows)} degrees as from dense rows")


CONTESTS = [
    Contest(
        "network",
        "Network of 7,832 nodes × 1,094 days, 1% density",
        None,
        our_network,
        "pyunicorn",
        pyunicorn_network,
        same_links,
        least_ratio=4,
        packages=["pyunicorn"],
    ),
    Contest(
        "lengths",
        "Length-scales of 375 × 297 cells × 1,094 days",
        shelf_cube,
        our_lengths,
        "pandas and SciPy, 300 cells",
        plain_lengths,
        same_lengths,
        least_ratio=4,
        packages=["pandas", "scipy"],
    ),
    Contest(
        "regions",
        "That cube from file to regions, 52 variables, k to 20",
        shelf_cube,
        our_regions,
        "xarray, pandas, SciPy and scikit-learn",
        plain_regions,
        same_regions,
        least_ratio=10,
        most_bytes=2e9,
        packages=["xarray", "pandas", "scipy", "scikit-learn"],
    ),
    Contest(
        "full-network",
        "That cube's network at full resolution",
        shelf_cube,
        our_full_network,
        "none",
        plain_rows,
        same_degrees,
        most_bytes=4e9,
    ),
]

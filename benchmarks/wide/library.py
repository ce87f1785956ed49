"""The main methods through the Python API: from the jobs' files to arrays, without QGIS."""

from pathlib import Path

import pandas as pd

from ... import api
from ...algorithms.causal.discovery import Settings, discover_all
from ...algorithms.causal.series import Series
from ...algorithms.io.blocks import open_band
from ...algorithms.io.cubes import open_cubes
from ...algorithms.io.model_file import read_model
from ...algorithms.networks.circles import Circles, length_scales
from ...algorithms.networks.network import coarsening_for
from ...algorithms.terrain.measures import Measures, Terrain
from ...algorithms.terrain.scales import Ring, Window
from ...algorithms.timeaxis import TimeAxis
from ..networks import ranked_scores, regions_in


def length_scales_of(data: Path) -> object:
    cubes = open_cubes([data / "daily.nc"])
    return [length_scales(ranked_scores(cube.sea_matrix()), Circles()) for cube in cubes]


def regions_of(data: Path) -> object:
    cubes = open_cubes([data / "daily.nc"])
    return regions_in(cubes, coarsening_for(cubes[0].grid, cubes[0].sea_matrix().sea_cells))


def graphs_of(data: Path) -> object:
    table = pd.read_csv(data / "series.csv", index_col=["time", "group"])
    groups = [
        Series(str(name), tuple(rows), rows.to_numpy(), TimeAxis.undated(len(rows)))
        for name, rows in table.groupby("group")
    ]
    return discover_all(groups, Settings())


def terrain_of(data: Path) -> object:
    rings, windows = [Ring(3), Ring(10), Ring(50)], [Window(3, 3), Window(15, 15)]
    with open_band(str(data / "bathymetry.tif"), "bathymetry") as elevation:
        return Terrain(elevation, Measures(bpi_rings=rings, vrm_windows=windows)).arrays()


def fractions_of(data: Path) -> object:
    model = read_model(data / "sedimenttrain" / "OUTPUT.npz")
    rasters = [data / f"{predictor.name}.tif" for predictor in model.predictors]
    skipped = {
        f"output_{name}": False
        for name in ("intervals", "eunis", "folk", "confidence", "applicability")
    }
    return api.sediment_predict(model, rasters, **skipped).fractions.to_numpy()

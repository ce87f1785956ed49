"""Feeds any algorithm from the example sea, by the names and types of its parameters."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from shelfsea.tests.indices.synthetic import EDGES_M, field, months, polygons, save
from shelfsea.tests.provider.runs import QUICK

# Not valid as mathematics, HTML, a format string or an expression.
AWKWARD = r"""_$\q{$ <b>&"é' {0} [%1%]"""


@pytest.fixture(scope="session")
def sea(run, tmp_path_factory):
    """Small cuts of the example sea and what is made from them, under an awkward path."""
    folder = tmp_path_factory.mktemp("provider") / "mer d’Iroise, été"
    run("exampledata", SIZE=30, OUTPUT=folder)
    with xr.open_dataset(folder / "ocean.nc", engine="h5netcdf") as ocean:
        part = ocean[["nitrate", "phosphate", "oxygen"]].isel(time=slice(60), lat=slice(12, 22))
        part = part.rename(oxygen=AWKWARD)
        part[AWKWARD].attrs.update(long_name=AWKWARD, units=AWKWARD)
        part.isel(lon=slice(10, 20)).to_netcdf(folder / "cut.nc", engine="h5netcdf")
        yearly = ("time", np.arange(60) + 0.5, {"units": "years since 1950-01-01"})
        part = part.isel(lat=slice(3), lon=slice(10, 13)).assign_coords(time=yearly)
        part.to_netcdf(folder / "cells.nc", engine="h5netcdf")
    samples = json.loads((folder / "samples.geojson").read_text())
    samples["features"] = samples["features"][::12]
    (folder / "samples.geojson").write_text(json.dumps(samples))
    series = pd.read_csv(folder / "models.csv").query("time < 1700 and group < 'P'")
    series = series.assign(group=series.group + AWKWARD).rename(columns={"mixing": AWKWARD})
    series.to_csv(folder / "models.csv", index=False)
    sieves = {"sample": ["A", AWKWARD], "pan": 2, "63": [30, 9], "125": 60, "250": 8, "500": 0}
    pd.DataFrame(sieves).to_csv(folder / "sieves.csv", index=False)
    _write_model_output(folder / "model")
    polygons(folder / "area.geojson", middle=(-40, 45, -25, 60))

    def make(key, name):
        run(key, **_inputs(key, folder), OUTPUT=folder / name)

    make("causaldiscovery", "links.csv")
    make("sedimenttrain", "model.npz")
    make("propertytrain", "property.npz")
    make("sedimentclassify", "classes.tif")
    shutil.copy(folder / "classes.tif", folder / "survey.tif")
    return folder


@pytest.fixture(scope="session")
def inputs(sea):
    """`inputs(key)` gives what an algorithm cannot do without, and nothing else."""
    return lambda key, folder=sea: _inputs(key, folder)


@pytest.fixture
def definitions(provider, key):
    return {d.name(): d for d in provider.algorithm(key).parameterDefinitions()}


@pytest.fixture
def quick(inputs, definitions, key):
    """The inputs, and settings for a short run."""
    settings = {name: value for name, value in QUICK.items() if name in definitions}
    return inputs(key) | settings


@pytest.fixture(autouse=True)
def empty_project(project):
    """A print layout is added to the project, with its layers."""


def _write_model_output(folder):
    """The example sea has no depths, pressure or currents, which the indices need."""
    time, random = months(3), np.random.default_rng(0)
    place = {"lon": np.arange(-57.5, 0, 5), "lat": np.arange(42.5, 70, 5)}

    def variable(name, mean, units, edges=None):
        noise = random.uniform(0.5, 1.5, (len(time), *[5] * (edges is not None), 6, 12))
        return field(name, mean * noise, time, units, edges=edges, **place)

    flat = [("psl", 1e5, "Pa"), ("mlotst", 60, "m"), ("intpp", 1, "mol m-2 s-1")]
    deep = [("no3", 8, "mmol m-3"), ("thetao", 9, "degC"), ("so", 25, "1e-3")]
    deep += [("uo", 0.1, "m s-1"), ("vo", 0.1, "m s-1")]
    save(folder, *(variable(*v) for v in flat), *(variable(*v, EDGES_M) for v in deep))


def _inputs(key, folder):
    from qgis.core import QgsApplication

    algorithm = QgsApplication.processingRegistry().algorithmById(f"shelfsea:{key}")
    names = {definition.name() for definition in algorithm.parameterDefinitions()}
    found = {}
    for definition in algorithm.parameterDefinitions():
        name, value = definition.name(), _value(algorithm, definition, names)
        is_required = not (definition.flags() & definition.FlagOptional)
        if value is not None:
            found[name] = _within(folder, value)
        elif is_required and definition.defaultValue() is None and not definition.isDestination():
            pytest.fail(f"The example sea has nothing for {name} of {key}. Add it to `_value`.")
    return found


def _value(algorithm, definition, names):
    """Optional parameters are given only where one of several is required."""
    kind, section = definition.type(), algorithm.groupId()
    is_required = not (definition.flags() & definition.FlagOptional)
    match definition.name():
        case "INPUT" if "LAYERS" in names:
            cubes = {"indices": "model", "causal": "cells.nc"}
            return [Path(cubes.get(section, "cut.nc"))]
        case "INPUT" if kind == "multilayer":
            return [Path("links.csv" if section == "causal" else "models.csv")]
        case "INPUT" if "BOUND" in names:
            return Path("sieves.csv")
        case "INPUT" if kind == "source":
            return Path("samples.geojson" if names & {"MUD", "XY_FIELDS"} else "models.csv")
        case "INPUT" if kind == "raster" and "SEA_LEVEL" in names:
            return Path("bathymetry.tif")
        case "INPUT" if kind in ("raster", "layer"):
            return Path("true_sediment.tif" if "MUD_BAND" in names else "classes.tif")
        case "VARIABLE" if "STATISTIC" in names:
            return "mlotst"
        case "VARIABLES" if "REPEATS" in names:  # The default, up to 40, would take too long.
            return "3"
        case "POINT" if "SERIES" in names:
            return "-33,45 [EPSG:4326]"
        case "MUD" | "SAND" | "GRAVEL" as name:
            return [name.lower()]
        case "TARGET" if algorithm.name() == "propertytrain":
            return "mud"
        case "MODEL" if algorithm.name() == "propertypredict":
            return Path("property.npz")
        case "PREDICTORS":
            return [Path("bathymetry.tif"), Path("bed_stress.tif")]
        case name if is_required:
            return {
                "FIELDS": ["nao", AWKWARD, "nutrient"],
                "TARGET": "nitrate",
                "REGIONS": Path("area.geojson"),
                "REFERENCE": Path("survey.tif"),
                "MODEL": Path("model.npz"),
            }.get(name)
    return None


def _within(folder, value):
    if isinstance(value, list):
        return [_within(folder, entry) for entry in value]
    return folder / value if isinstance(value, Path) else value

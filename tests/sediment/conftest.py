import json
from dataclasses import replace

import pandas as pd
import pytest
import rasterio

from shelfsea.algorithms.io.rasters import frame_of
from shelfsea.tests.rasters import save_raster, utm
from shelfsea.tests.support import GRAIN_FIELDS


@pytest.fixture(scope="session")
def rasters(example):
    return [example / "bathymetry.tif", example / "bed_stress.tif"]


@pytest.fixture(scope="session")
def inputs(example, rasters):
    """The parameters that train a small model on the example sea."""
    return {
        "INPUT": example / "samples.geojson",
        **GRAIN_FIELDS,
        "PREDICTORS": rasters,
        "TREES": 30,
    }


@pytest.fixture(scope="session")
def model(run, inputs, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.npz"
    return run("sedimenttrain", **inputs, OUTPUT=path)["OUTPUT"]


@pytest.fixture
def samples(example):
    features = json.loads((example / "samples.geojson").read_text())["features"]
    return pd.DataFrame([feature["properties"] for feature in features])


@pytest.fixture
def save(tmp_path):
    """`save("name.tif", image)`: by default 100 m cells in UTM; or on the grid of `like`."""

    def save(name, image, like=None, descriptions=(), nodata=None, **place):
        frame = replace(utm(image.shape[-2:], 100, 100), **place)
        if like:
            with rasterio.open(like) as other:
                frame = frame_of(other)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return save_raster(tmp_path / name, image, frame, descriptions, nodata=nodata)

    return save

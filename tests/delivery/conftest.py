import geopandas as gpd
import pytest

from shelfsea import api


@pytest.fixture(scope="session")
def survey(example):
    """A tenth of the example's samples, and its predictors."""
    samples = gpd.read_file(example / "samples.geojson")[::10]
    return samples, [example / "bathymetry.tif", example / "bed_stress.tif"]


@pytest.fixture(scope="session")
def mapped(survey, tmp_path_factory):
    """A model with its map of classes and its confidence, as the parameters of `printlayout`."""
    (samples, predictors), folder = survey, tmp_path_factory.mktemp("mapped")
    model, eunis, confidence = (folder / name for name in ("a.npz", "eunis.tif", "confidence.tif"))
    parts = {part: part for part in ("mud", "sand", "gravel")}
    api.sediment_train(samples, **parts, predictors=predictors, trees=20, output=model)
    maps = {"output_eunis": eunis, "output_confidence": confidence}
    api.sediment_predict(model, predictors=predictors, **maps)
    return {"INPUT": eunis, "MODEL": model, "CONFIDENCE": confidence}

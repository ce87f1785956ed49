"""Real surveys: the Wadden Sea with rasters in two CRSs, and the Bay of Fundy with 36 fields."""

import numpy as np
import pandas as pd
import pytest
import rasterio
from sklearn.ensemble import RandomForestRegressor

from shelfsea.tests.sediment.results import scores_of
from shelfsea.tests.support import bands_of, qgis_process, table_of


def test_the_wadden_sea_is_mapped_from_three_rasters_in_two_crss(data, tmp_path):
    rasters = sorted((data / "wadden").glob("*.tif"))
    trained = qgis_process(
        "sedimenttrain",
        INPUT=data / "wadden" / "samples.csv",
        MUD="silt",
        SAND="sand",
        GRAVEL="gravel",
        PREDICTORS=rasters,
        METHOD=1,
        TREES=100,
        OUTPUT=tmp_path / "model.npz",
        OUTPUT_METRICS=tmp_path / "metrics.csv",
    )
    assert trained["SAMPLES_USED"] == pytest.approx(6560, abs=15)
    scores = scores_of(trained)
    explained = scores[:, "alr_mud", "variance_explained"]
    assert explained["spatial"] < 0.23 < explained["oob"] < 0.29

    output = tmp_path / "map.tif"
    qgis_process("sedimentpredict", MODEL=trained["OUTPUT"], PREDICTORS=rasters, OUTPUT=output)
    samples = pd.read_csv(data / "wadden" / "samples.csv")
    with rasterio.open(output) as mapped, rasterio.open(data / "wadden" / "depth.tif") as depth:
        assert (mapped.crs, mapped.transform) == (depth.crs, depth.transform)
        mud = np.array(list(mapped.sample(samples[["longitude", "latitude"]].values)))[:, 0]
    assert np.isfinite(mud).sum() == trained["SAMPLES_USED"]
    assert samples.silt.corr(pd.Series(mud)) > 0.8
    assert np.nanmean(bands_of(output)["sand"]) > 75


def test_fundy_matches_scikit_learn_and_expected_fractions_beat_the_back_transform(run, data):
    samples = pd.read_csv(data / "fundy" / "samples.csv")
    fields = list(samples.columns[4:-2])
    result = run(
        "sedimenttrain",
        INPUT=data / "fundy" / "samples.csv",
        MUD=["clay", "silt"],
        SAND="sand",
        GRAVEL="gravel",
        PREDICTOR_FIELDS=fields,
        METHOD=1,
        TREES=300,
        OUTPUT_METRICS="TEMPORARY_OUTPUT",
        OUTPUT_POINTS="TEMPORARY_OUTPUT",
    )
    scores = scores_of(result)
    parts = np.array([samples.clay + samples.silt, samples.sand, samples.gravel])
    logs = np.log(np.maximum(100 * parts / parts.sum(axis=0), 0.1))
    for name, ratio in (("alr_mud", logs[0] - logs[2]), ("alr_sand", logs[1] - logs[2])):
        plain = RandomForestRegressor(
            200, min_samples_split=6, max_features=12, oob_score=True, random_state=0
        ).fit(samples[fields], ratio)
        assert scores["oob", name, "variance_explained"] == pytest.approx(
            plain.oob_score_, abs=0.03
        )
        assert 0.93 <= scores["oob", name, "coverage"] <= 0.98
    gains = (
        scores["oob", :, "variance_explained"] - scores["oob", :, "log_ratio_variance_explained"]
    )
    assert (gains[["mud", "sand", "gravel"]] > 0).all()
    assert np.bincount(table_of(result["OUTPUT_POINTS"]).eunis).tolist() == [0, 138, 76, 199, 180]

"""A number or a class, through QGIS and through the API."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.tests.sediment.results import outputs, stacked
from shelfsea.tests.support import TEMPORARY, bands_of, click, table_of
from shelfsea.ui.explore import sediment as explorer


@pytest.fixture(scope="module")
def points(example):
    points = gpd.read_file(example / "samples.geojson")[::4].reset_index(drop=True)
    zones = np.digitize(points.mud, [10, 40])
    return points.assign(
        ground=np.array(["None", "Patchy", "Épais"])[zones],
        code=np.array([20, 3, 100])[zones],
        is_muddy=(points.mud > 25).astype(int),
        same=1.5,
    )


@pytest.fixture(scope="module")
def given(points, rasters, tmp_path_factory):
    path = tmp_path_factory.mktemp("samples") / "samples.gpkg"
    points.to_file(path)
    return {"INPUT": path, "PREDICTORS": rasters, "TREES": 20}


@pytest.fixture(scope="module")
def true_mud(example):
    return bands_of(example / "true_sediment.tif")["mud"]


def test_a_number_is_mapped_with_intervals_by_the_shipped_model(run, given, points, true_mud):
    wanted = ("INTERVALS", "CONFIDENCE", "METRICS", "TRAINING_REPORT", "REPORT")
    result = run(
        "propertymap",
        **given | {"PREDICTORS": given["PREDICTORS"][1:]},
        BATHYMETRY=given["PREDICTORS"][0],
        TARGET="mud",
        **outputs(*wanted),
    )
    mud, ends = bands_of(result["OUTPUT"])["mud"], bands_of(result["OUTPUT_INTERVALS"])
    assert np.nanmean(np.abs(mud - true_mud)) < 4
    assert np.nanmin(ends["mud_lower"]) >= 0
    assert not ((ends["mud_lower"] > mud) | (ends["mud_upper"] < mud)).any()
    assert not result.get("OUTPUT_CONFIDENCE")
    scores = table_of(result["OUTPUT_METRICS"]).set_index(["validation", "metric"]).value
    assert scores["spatial", "coverage"] == pytest.approx(0.95, abs=0.03)
    stated = f"explains {scores['spatial', 'variance_explained']:.0%} of the variance of mud"
    for report in ("OUTPUT_TRAINING_REPORT", "OUTPUT_REPORT"):
        assert stated in Path(result[report]).read_text(encoding="utf-8")
    assert "95% interval" in click(explorer, result["OUTPUT"], *points.geometry[0].coords[0])


@pytest.mark.parametrize("method", [0, 1])
def test_a_class_is_mapped_with_named_codes_from_1(run, load, given, points, true_mud, method):
    reports = {"OUTPUT_REPORT": TEMPORARY} if method == 0 else {}
    trained = run(
        "propertytrain", **given, TARGET="ground", METHOD=method, OUTPUT_POINTS=TEMPORARY, **reports
    )
    table = table_of(trained["OUTPUT_POINTS"])
    assert table["class"].tolist() == points.ground.tolist()
    assert (table.is_right == (table["class"] == table.spatial_class)).all()
    wanted = {"OUTPUT_PROBABILITIES": TEMPORARY, "OUTPUT_CONFIDENCE": TEMPORARY, **reports}
    layers = load(
        "propertypredict", MODEL=trained["OUTPUT"], PREDICTORS=given["PREDICTORS"], **wanted
    )
    mapped, sea = layers["Predicted ground"], ~np.isnan(true_mud)
    names = [(entry.value, entry.label) for entry in mapped.renderer().classes()]
    assert names == [(1, "None"), (2, "Patchy"), (3, "Épais")]
    codes = bands_of(mapped.source())["ground"][sea]
    assert (codes == np.digitize(true_mud[sea], [10, 40]) + 1).mean() > 0.85
    chances = stacked(layers["Class probabilities: None"].source())[:, sea]
    np.testing.assert_allclose(chances.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_array_equal(chances.argmax(axis=0) + 1, codes)
    assert "with a probability of" in click(
        explorer, mapped.source(), *points.geometry[0].coords[0]
    )


def test_numbers_are_classes_if_named_so_or_if_there_are_two(points, rasters):
    def target(field, **more):
        return api.property_train(
            points[:80], target=field, predictors=rasters, trees=3, **more
        ).model.target

    assert target("code", categorical="code").labels == ("3", "20", "100")
    assert target("is_muddy").labels == ("0", "1")
    assert target("code").number_names == ("code",)


def test_a_map_of_noise_says_that_it_is_no_better_than_the_mean(points, rasters):
    noise = points.assign(carbon=np.random.default_rng(0).lognormal(size=len(points)))
    trained = api.property_train(noise, target="carbon", predictors=rasters, trees=20)
    assert api.property_predict(trained, rasters).summary.startswith(
        "The map is no better than the mean"
    )


def test_predictors_are_selected_for_a_class(run, given, rasters, save, true_mud):
    noise = save("noise.tif", np.random.default_rng(0).random(true_mud.shape), like=rasters[0])
    result = run(
        "selectpredictors", **given | {"PREDICTORS": [*rasters, noise]}, TARGET="ground", THIN=True
    )
    assert "bed_stress" in result["KEPT"]
    assert "noise" not in result["KEPT"]


def test_wrong_targets_and_models_are_named(run, given, model, rasters):
    own = run("propertytrain", **given | {"TREES": 1}, TARGET="mud")["OUTPUT"]
    for key, parameters, words in (
        ("propertytrain", given | {"TARGET": "same"}, "All samples have the same same"),
        (
            "propertytrain",
            given | {"TARGET": "mud", "PREDICTOR_FIELDS": "mud"},
            "mud is the target",
        ),
        ("propertytrain", given | {"TARGET": "mud", "CATEGORICAL": "mud"}, "mud has .* classes"),
        ("selectpredictors", given, "or one TARGET"),
        ("propertypredict", {"MODEL": model, "PREDICTORS": rasters}, "sedimentpredict"),
        ("sedimentpredict", {"MODEL": own, "PREDICTORS": rasters}, "model of mud.*propertypredict"),
    ):
        with pytest.raises(QgsProcessingException, match=words):
            run(key, **parameters)

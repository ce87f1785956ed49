"""Training and mapping through QGIS, on seas whose answers are known."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea.algorithms.io import sediment_maps
from shelfsea.algorithms.io.model_file import read_model
from shelfsea.algorithms.sediment.schemes import EUNIS
from shelfsea.tests.sediment.results import outputs, scores_of, stacked
from shelfsea.tests.support import bands_of, qgis_process, table_of


def test_the_example_sea_gives_its_true_sediment(example, inputs, rasters, tmp_path):
    folder = tmp_path / "fond côtier"
    folder.mkdir()
    trained = qgis_process(
        "sedimenttrain",
        **inputs | {"TREES": 100},
        OUTPUT=folder / "model.npz",
        OUTPUT_METRICS=folder / "metrics.csv",
        OUTPUT_REPORT=folder / "model.html",
    )
    names = ("INTERVALS", "EUNIS", "FOLK", "PROBABILITIES", "CONFIDENCE", "APPLICABILITY")
    mapped = qgis_process(
        "sedimentpredict",
        MODEL=trained["OUTPUT"],
        PREDICTORS=rasters[::-1],
        OUTPUT=folder / "fractions.tif",
        OUTPUT_REPORT=folder / "map.html",
        **{f"OUTPUT_{name}": folder / f"{name}.tif" for name in names},
    )
    truth, fractions = stacked(example / "true_sediment.tif"), stacked(mapped["OUTPUT"])
    sea = ~np.isnan(truth[0])
    assert list(bands_of(mapped["OUTPUT"])) == ["mud", "sand", "gravel"]
    np.testing.assert_array_equal(np.isnan(fractions), np.isnan(truth))
    np.testing.assert_allclose(fractions.sum(axis=0)[sea], 100, atol=1e-3)
    # A single sample is about 7 points off the truth, so the map must average out most noise.
    assert np.nanmean(np.abs(fractions - truth)) < 3
    eunis = stacked(mapped["OUTPUT_EUNIS"])[0]
    assert (eunis == EUNIS.classify(*truth))[sea].mean() > 0.85
    assert not eunis[~sea].any()

    chances = stacked(mapped["OUTPUT_PROBABILITIES"])[:, sea]
    np.testing.assert_allclose([chances[:4].sum(axis=0), chances[4:].sum(axis=0)], 1, atol=1e-5)
    np.testing.assert_array_equal(chances[:4].argmax(axis=0) + 1, eunis[sea])
    np.testing.assert_array_equal(
        chances[4:].argmax(axis=0) + 1, stacked(mapped["OUTPUT_FOLK"])[0, sea]
    )
    np.testing.assert_array_equal(
        chances[:4].max(axis=0), stacked(mapped["OUTPUT_CONFIDENCE"])[0, sea]
    )
    ends = bands_of(mapped["OUTPUT_INTERVALS"])
    assert ((ends["sand_lower"] <= truth[1]) & (truth[1] <= ends["sand_upper"]))[sea].mean() > 0.95
    np.testing.assert_allclose(ends["alr_mud_width"], ends["alr_mud_upper"] - ends["alr_mud_lower"])

    scores = scores_of(trained)
    assert scores.index[0][0] == "spatial"
    # The planted noise has a variance of 0.55² = 0.30, which no model can beat.
    assert 0.28 < scores["oob", "alr_mud", "mse"] < 0.42
    assert scores["test", "eunis", "samples"] == 500
    assert (folder / "model.html").read_text().count("<img") == 8
    assert "area of applicability" in (folder / "map.html").read_text()


def test_outputs_arrive_named_and_styled(load, inputs, model, rasters):
    load("sedimenttrain", **inputs, **outputs("POINTS", "METRICS"))
    layers = load(
        "sedimentpredict", MODEL=model, PREDICTORS=rasters, **outputs("EUNIS", "INTERVALS")
    )
    assert layers["Validation points"].renderer().type() == "categorizedSymbol"
    assert layers["Validation points"].crs().authid() == "EPSG:4326"
    assert layers["EUNIS substrate"].renderer().classes()[2].label == "CS: Coarse sediment"
    assert layers["95% intervals: mud_width"].renderer().inputBand() == 9
    assert layers["Sediment fractions: mud"].renderer().type() == "singlebandpseudocolor"


def test_the_order_of_rasters_and_the_size_of_blocks_change_nothing(
    run, inputs, model, rasters, monkeypatch
):
    again = run("sedimenttrain", **inputs | {"PREDICTORS": rasters[::-1]})["OUTPUT"]
    assert Path(again).read_bytes() == Path(model).read_bytes()
    whole = run("sedimentpredict", MODEL=model, PREDICTORS=rasters)["OUTPUT"]
    monkeypatch.setattr(sediment_maps, "_BLOCK_SIZE", 77)
    pieced = run("sedimentpredict", MODEL=model, PREDICTORS=rasters[::-1])["OUTPUT"]
    np.testing.assert_allclose(stacked(pieced), stacked(whole), atol=1e-3)


def test_the_papers_estimator_classifies_its_own_fractions(run, example, inputs, rasters):
    model = run("sedimenttrain", **inputs, DENOMINATOR=1, BALANCE=2)["OUTPUT"]
    wanted = outputs("EUNIS", "INTERVALS")
    result = run("sedimentpredict", MODEL=model, PREDICTORS=rasters, ESTIMATOR=1, **wanted)
    fractions = stacked(result["OUTPUT"])
    np.testing.assert_array_equal(stacked(result["OUTPUT_EUNIS"])[0], EUNIS.classify(*fractions))
    assert np.nanmean(np.abs(fractions - stacked(example / "true_sediment.tif"))) < 3
    assert "alr_gravel_width" in bands_of(result["OUTPUT_INTERVALS"])


def test_another_grid_can_be_chosen(run, example, model, rasters):
    coarse = example / "true_regions.tif"
    result = run("sedimentpredict", MODEL=model, PREDICTORS=rasters, GRID=coarse)
    with rasterio.open(result["OUTPUT"]) as ours, rasterio.open(coarse) as wanted:
        assert (ours.shape, ours.transform) == (wanted.shape, wanted.transform)


def test_rows_that_cannot_be_used_come_back_with_their_reasons(run, inputs, samples, tmp_path):
    samples.loc[0, "mud"], samples.loc[1, "sand"] = -99, 500
    samples.loc[2, "longitude"], samples.loc[3, "latitude"] = 20, np.nan
    samples.to_csv(tmp_path / "s.csv", index=False)
    result = run("sedimenttrain", **inputs | {"INPUT": tmp_path / "s.csv"}, **outputs("LEFT_OUT"))
    left_out = table_of(result["OUTPUT_LEFT_OUT"])
    assert result["SAMPLES_USED"] == 1496
    assert dict(zip(left_out.station, left_out.left_out_because, strict=True)) == {
        "1": "a missing-value code, such as -99",
        "2": "the parts sum to outside 95-105%",
        "3": "outside the grid",
        "4": "no single, valid position",
    }


def test_categories_have_no_order_and_a_new_one_is_not_applicable(run, inputs, rasters, save):
    stress = stacked(rasters[1])[0]
    zones = np.digitize(stress, np.nanquantile(stress, [0.2, 0.4, 0.6, 0.8]))
    maps = []
    for codes in ([1, 2, 3, 4, 5], [40, 7, 99, 3, 20]):
        given = [rasters[0], save(f"{codes[0]}/zone.tif", np.int16(codes)[zones], like=rasters[0])]
        model = run("sedimenttrain", **inputs | {"PREDICTORS": given}, CATEGORICAL="zone")["OUTPUT"]
        maps.append(stacked(run("sedimentpredict", MODEL=model, PREDICTORS=given)["OUTPUT"]))
    np.testing.assert_array_equal(*maps)
    given[1] = save("zone.tif", np.int16([40, 7, 99, 3, 21])[zones], like=rasters[0])
    result = run("sedimentpredict", MODEL=model, PREDICTORS=given, **outputs("APPLICABILITY"))
    area, sea = stacked(result["OUTPUT_APPLICABILITY"])[0], ~np.isnan(stress)
    assert not area[sea & (zones == 4)].any()
    assert area[sea & (zones < 4)].mean() > 0.7


def test_fields_train_a_model_that_rasters_of_the_same_names_can_map(
    run, example, inputs, rasters, samples, tmp_path
):
    with rasterio.open(rasters[1]) as dataset:
        places = samples[["longitude", "latitude"]].values
        samples["bed_stress"] = np.ravel(list(dataset.sample(places)))
    samples.drop(columns=["longitude", "latitude"]).to_csv(tmp_path / "s.csv", index=False)
    given = inputs | {
        "INPUT": tmp_path / "s.csv",
        "PREDICTORS": "",
        "PREDICTOR_FIELDS": "bed_stress",
    }
    feedback = QgsProcessingFeedback()
    trained = run("sedimenttrain", feedback, **given, **outputs("METRICS", "POINTS", "REPORT"))
    assert "no spatial validation" in feedback.textLog()
    assert set(table_of(trained["OUTPUT_METRICS"]).validation) == {"test", "oob"}
    assert read_model(Path(trained["OUTPUT"])).grid is None
    mapped = run("sedimentpredict", MODEL=trained["OUTPUT"], PREDICTORS=rasters[1:])["OUTPUT"]
    assert np.nanmean(np.abs(stacked(mapped) - stacked(example / "true_sediment.tif"))) < 5


def test_wrong_input_is_named_and_nothing_is_written(
    run, example, inputs, model, rasters, save, tmp_path
):
    empty = save("bed_stress.tif", np.full_like(stacked(rasters[1]), np.nan), like=rasters[1])
    elsewhere = save("far.tif", np.ones((9, 9), "f4"))
    unplaced = save("bare.tif", np.ones((9, 9), "f4"), crs=None)
    mapping = {"MODEL": model, "PREDICTORS": rasters}
    (tmp_path / "out").mkdir()
    for algorithm, given, words in (
        ("train", {"MUD": "clay"}, "no field clay. Choose from: station"),
        ("train", {"MUD": "station"}, "do not sum to 95-105%"),
        ("train", {"SAND": "mud"}, "mud is chosen for more than one"),
        ("train", {"PREDICTORS": ""}, "Choose predictor rasters"),
        ("train", {"PREDICTORS": [*rasters, example / "models.csv"]}, "csv is not a raster"),
        ("train", {"PREDICTORS": [rasters[0], empty]}, "value of bed_stress: the raster is empty"),
        ("train", {"PREDICTORS": [elsewhere]}, "outside the grid: 1500"),
        ("train", {"PREDICTORS": [*rasters, unplaced]}, "bare.tif has no CRS"),
        ("train", {"PREDICTOR_FIELDS": "mud"}, "mud is a grain size"),
        ("train", {"CATEGORICAL": "zone"}, "zone is given as categorical"),
        ("train", {"CATEGORICAL": "bathymetry"}, "bathymetry has .* categories"),
        ("train", {"BLOCK_SIZE": 5000}, "smaller BLOCK_SIZE"),
        ("predict", {"MODEL": rasters[0]}, "bathymetry.tif is not a sediment model"),
        ("predict", {"PREDICTORS": rasters[:1]}, "Missing: bed_stress"),
        ("predict", {"PREDICTORS": [rasters[0], empty]}, "Without any value on it: bed_stress"),
    ):
        usual = inputs if algorithm == "train" else mapping
        with pytest.raises(QgsProcessingException, match=words):
            run(f"sediment{algorithm}", **usual | given, OUTPUT=tmp_path / "out" / "o.tif")
    assert list((tmp_path / "out").iterdir()) == []


def test_a_wrong_field_on_the_command_line(inputs, tmp_path):
    printed = qgis_process(
        "sedimenttrain", False, **inputs | {"MUD": "silt"}, OUTPUT=tmp_path / "m"
    )
    assert "has no field silt" in printed
    assert "Traceback" not in printed

"""The models in the Toolbox, on the example sea. tests/indices has the one for ocean models."""

import numpy as np
import pandas as pd
import pytest
import rasterio
from qgis.core import QgsProcessingModelAlgorithm

from shelfsea.algorithms.io.example import REGION_CLASSES
from shelfsea.processing.models import MODELS
from shelfsea.tests.support import GRAIN_FIELDS, TEMPORARY, bands_of, qgis_process, table_of


@pytest.mark.parametrize("key", [model.key for model in MODELS])
def test_a_model_is_sound_and_can_be_saved_as_a_users_own(provider, key, tmp_path):
    model = provider.algorithm(key)
    assert model.validate() == (True, [])
    assert model.canExecute() == (True, "")
    names = [parameter.name() for parameter in model.parameterDefinitions()]
    assert "OUTPUT" in names
    assert all(name.isupper() for name in names)
    assert [p.name() for p in model.parameterDefinitions() if not p.help()] == []

    model.toFile(str(tmp_path / "copy.model3"))
    copy = QgsProcessingModelAlgorithm()
    copy.fromFile(str(tmp_path / "copy.model3"))
    assert copy.validate() == (True, [])
    assert len(copy.parameterDefinitions()) == len(names)


def test_the_models_survive_a_refresh_of_the_toolbox(provider):
    before = {algorithm.name() for algorithm in provider.algorithms()}
    provider.refreshAlgorithms()
    assert {algorithm.name() for algorithm in provider.algorithms()} == before
    assert before > {model.key for model in MODELS}


def test_the_connectivity_study_groups_variables_only_if_there_are_several(load, run, example):
    ocean = {"INPUT": [example / "ocean.nc"], "END": "2001-06", "OUTPUT_GROUPS": TEMPORARY}
    layers = load("connectivitystudy", **ocean, OUTPUT_LENGTHS=TEMPORARY)
    assert layers["Robust regions"].featureCount() == 5
    assert layers["Length-scale: temperature r=0.5"].bandCount() == 18
    assert table_of(layers["Variable groups"]).group.nunique() == 3
    assert "OUTPUT_GROUPS" not in run("connectivitystudy", **ocean, VARIABLES="nitrate")


def test_the_causal_study_singles_out_the_odd_model(example, tmp_path):
    results = qgis_process(
        "causalstudy",
        INPUT=example / "models.csv",
        FIELDS="nao,gyre,mixing,inflow,nutrient,bloom",
        OUTPUT=tmp_path / "pairs.csv",
        OUTPUT_RANKING=tmp_path / "ranking.csv",
    )
    assert len(table_of(results["OUTPUT"])) == 10
    assert table_of(results["OUTPUT_RANKING"]).sort_values("rank").group.iloc[-1] == "Skua"


def test_the_planted_currents_come_back_as_arrows(run, example):
    arrows = run("regioncausality", INPUT=[example / "ocean.nc"], VARIABLE="nitrate", CLUSTERS=5)
    strong = [arrow for arrow in arrows["OUTPUT"].getFeatures() if arrow["strength"] > 0.3]
    with rasterio.open(example / "true_regions.tif") as truth:
        found = set()
        for arrow in strong:
            start, *_, end = arrow.geometry().asPolyline()
            (source,), (target,) = truth.sample([tuple(start), tuple(end)])
            found.add((source, target, arrow["lag"]))

    codes = {entry.label: entry.code for entry in REGION_CLASSES}
    planted = pd.read_csv(example / "true_currents.csv").itertuples(index=False)
    assert found == {(codes[source], codes[target], lag) for source, target, lag in planted}


@pytest.mark.parametrize("key", ["sedimentmap", "sedimentstudy"])
def test_a_sediment_model_maps_the_true_sediment(run, example, key, tmp_path):
    # A sample in four keeps Boruta short.
    samples = tmp_path / "samples.csv"
    table_of(example / "samples.geojson")[::4].to_csv(samples)
    others = {"PREDICTORS": [example / "bed_stress.tif"]} if key == "sedimentstudy" else {}
    results = run(
        key,
        INPUT=samples,
        **GRAIN_FIELDS,
        BATHYMETRY=example / "bathymetry.tif",
        TREES=30,
        **others,
    )
    mud, truth = bands_of(results["OUTPUT"])["mud"], bands_of(example / "true_sediment.tif")["mud"]
    assert np.array_equal(np.isnan(mud), np.isnan(truth))
    assert np.corrcoef(mud[mud >= 0], truth[mud >= 0])[0, 1] > (0.85 if others else 0.6)

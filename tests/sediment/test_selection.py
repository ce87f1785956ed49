"""Boruta and thinning, on planted predictors."""

import numpy as np
import pandas as pd

from shelfsea.algorithms.io.predictors import bands_of as predictors_of
from shelfsea.tests.support import GRAIN_FIELDS, bands_of, qgis_process, table_of


def planted(path, strength=1.0):
    random = np.random.default_rng(0)
    names = ["strong", "curved", "echo", *(f"noise_{index}" for index in range(6))]
    table = pd.DataFrame(random.normal(size=(400, len(names))), columns=names)
    table["echo"] = table.strong + 0.7 * table.echo
    table["ground"] = random.choice(["bank", "basin", "channel"], 400)
    signal = np.array([2 * table.strong + 2 * (table.ground == "basin"), table.curved**2])
    parts = np.exp([*(strength * signal + 0.5 * random.normal(size=(2, 400))), np.zeros(400)])
    fields = list(table)
    table[list(GRAIN_FIELDS.values())] = (parts / parts.sum(axis=0)).T
    table.to_csv(path, index=False)
    return {"INPUT": path, **GRAIN_FIELDS, "PREDICTOR_FIELDS": fields, "TREES": 50}


def test_boruta_confirms_what_was_planted_and_thinning_drops_the_echo(tmp_path):
    result = qgis_process(
        "selectpredictors",
        **planted(tmp_path / "s.csv"),
        THIN="true",
        PREDICTORS_PER_SPLIT=3,
        OUTPUT=tmp_path / "decisions.csv",
        OUTPUT_REPORT=tmp_path / "report.html",
    )
    table = table_of(result["OUTPUT"]).set_index("predictor")
    assert set(table.index[table.decision == "confirmed"]) == {"strong", "curved", "echo", "ground"}
    assert table.decision.filter(like="noise").tolist() == ["rejected"] * 6
    assert set(table.index[table.kept == 1]) == {"strong", "curved", "ground"}
    assert sorted(result["KEPT"].split(",")) == ["curved", "ground", "strong"]
    assert (tmp_path / "report.html").read_text().count("<img") == 2


def test_pure_noise_keeps_nothing(run, tmp_path):
    wanted = {"OUTPUT_STACK": "TEMPORARY_OUTPUT", "OUTPUT_REPORT": "TEMPORARY_OUTPUT"}
    result = run("selectpredictors", **planted(tmp_path / "s.csv", 0), THIN=True, **wanted)
    assert result["KEPT"] == ""
    assert "OUTPUT_STACK" not in result


def test_the_stack_trains_a_model_that_the_original_rasters_can_map(run, inputs, rasters, save):
    stress = bands_of(rasters[1])["bed_stress"]
    noise = save("noise.tif", np.random.default_rng(0).random(stress.shape), like=rasters[0])
    zone = save("zone.tif", np.int16(stress > np.nanmedian(stress)), like=rasters[0])
    given = inputs | {"PREDICTORS": [*rasters, noise, zone], "CATEGORICAL": "zone"}
    stack = run("selectpredictors", **given, OUTPUT_STACK="TEMPORARY_OUTPUT")["OUTPUT_STACK"]
    assert set(bands_of(stack)) == {"bathymetry", "bed_stress", "zone"}
    np.testing.assert_array_equal(bands_of(stack)["bed_stress"], stress)
    assert [b.name for b in predictors_of(stack) if b.is_categorical] == ["OUTPUT_STACK:zone"]
    model = run("sedimenttrain", **inputs | {"PREDICTORS": [stack]})["OUTPUT"]
    maps = [
        bands_of(run("sedimentpredict", MODEL=model, PREDICTORS=files)["OUTPUT"])["mud"]
        for files in ([stack], [*rasters, zone])
    ]
    np.testing.assert_array_equal(*maps)

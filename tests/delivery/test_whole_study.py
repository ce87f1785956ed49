"""The deliverables as the last steps of the shipped models."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProject

from shelfsea.tests.support import GRAIN_FIELDS, TEMPORARY, bands_of, table_of


@pytest.fixture
def inputs(survey, example, project, tmp_path):
    survey[0].to_file(samples := tmp_path / "samples.gpkg")
    return {"INPUT": samples, "BATHYMETRY": example / "bathymetry.tif", "TREES": 10}


def layouts():
    return QgsProject.instance().layoutManager().printLayouts()


def test_they_are_made_only_if_asked_for(run, inputs, tmp_path):
    plain = run("sedimentmap", **inputs, **GRAIN_FIELDS, OUTPUT=tmp_path / "map.tif")
    assert [name for name in plain if name.startswith("OUTPUT") and plain[name]] == ["OUTPUT"]
    assert (tmp_path / "map.tif").exists()
    assert layouts() == []
    extras = {"OUTPUT_POLYGONS": TEMPORARY, "OUTPUT_NEXT_SAMPLES": TEMPORARY, "COUNT": 3}
    pdf = tmp_path / "map.pdf"
    found = run("sedimentmap", **inputs, **GRAIN_FIELDS, **extras, MIN_AREA=1e8, OUTPUT_LAYOUT=pdf)
    polygons = table_of(found["OUTPUT_POLYGONS"])
    assert polygons.confidence.between(0.25, 1).all()
    assert "Sa: Sand and muddy sand" in set(polygons.class_name)
    assert len(table_of(found["OUTPUT_NEXT_SAMPLES"])) == 3
    assert pdf.read_bytes().startswith(b"%PDF")
    assert [layout.name() for layout in layouts()] == ["Seabed map: EUNIS"]


def test_a_map_of_a_number_has_its_intervals_as_the_inset(run, inputs):
    run("propertymap", **inputs, TARGET="mud", OUTPUT_LAYOUT=TEMPORARY)
    (inset,) = layouts()[0].itemById("inset").layers()
    assert inset.name() == "Width of the 95% interval: Mud"


def test_a_sieve_table_gives_the_map_of_its_fractions(run, inputs, survey, tmp_path):
    samples = survey[0].to_crs(4326)
    places = {"lon": samples.geometry.x, "lat": samples.geometry.y}
    fractions = pd.DataFrame(places | {part: samples[part] for part in ("mud", "sand", "gravel")})
    fractions.to_csv(tmp_path / "fractions.csv", index=False)
    weights = {"pan": 3 * samples.mud, "63": samples.sand, "500": 2 * samples.sand}
    weights |= {"2000": 3 * samples.gravel, "8000": 0}
    pd.DataFrame(places | weights).to_csv(tmp_path / "sieves.csv", index=False)
    found = run("sievemap", **inputs | {"INPUT": tmp_path / "sieves.csv"})
    expected = run("sedimentmap", **inputs | {"INPUT": tmp_path / "fractions.csv"}, **GRAIN_FIELDS)
    found, expected = bands_of(found["OUTPUT"]), bands_of(expected["OUTPUT"])
    assert np.nanmean(np.abs(found["mud"] - expected["mud"])) < 2 < np.nanstd(expected["mud"])

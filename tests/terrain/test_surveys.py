"""Surveys that cover only a part of their raster."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea import api
from shelfsea.algorithms.grids.blocks import Band
from shelfsea.algorithms.terrain import measures
from shelfsea.algorithms.terrain.relief import survey_relief
from shelfsea.algorithms.terrain.scales import Ring, Window
from shelfsea.tests.rasters import lon_lat, rough, save_raster, utm
from shelfsea.tests.support import GRAIN_FIELDS, bands_of


def test_only_the_edge_that_shoals_is_a_coast(run, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.3, (60, 80))
    z = np.full((60, 80), np.nan, np.float32)
    z[5:55, 10:70] = (noise - 1 - 0.7 * np.arange(-10, 70))[5:55, 10:70]
    z[25:30, 50:55] = np.nan
    path = save_raster(tmp_path / "bed.tif", z, utm(z.shape, 100, 100))
    found = bands_of(run("coastdistance", INPUT=path)["OUTPUT"])["coast_distance"]
    np.testing.assert_allclose(found[35, 10:70], 0.05 + 0.1 * np.arange(60), rtol=0.03)
    assert api.coast_distance(path, nodata="land").distances[35, 69] == pytest.approx(0.05, 0.01)


def test_an_offshore_survey_has_no_coast_but_is_still_mapped(run, tmp_path):
    z = rough((30, 30)) + 440
    z[:, 25:] = np.nan
    frame = lon_lat(z.shape, 0.01)
    path = save_raster(tmp_path / "bed.tif", z, frame)
    with pytest.raises(QgsProcessingException, match=r"does not shoal.*COASTLINE.*NODATA"):
        run("coastdistance", INPUT=path)
    assert api.coast_distance(path, require_coast=False).distances is None

    lon, lat, depth = (values[::3, :25:3].ravel() for values in (*frame.centres(), z))
    mud = 5 + 80 * (depth.max() - depth) / np.ptp(depth)
    samples = pd.DataFrame({"lon": lon, "lat": lat, "mud": mud, "sand": 95 - mud, "gravel": 5})
    samples.to_csv(tmp_path / "s.csv", index=False)
    feedback = QgsProcessingFeedback()
    found = run(
        "sedimentstudy",
        feedback,
        INPUT=tmp_path / "s.csv",
        BATHYMETRY=path,
        TREES=20,
        **GRAIN_FIELDS,
    )
    np.testing.assert_array_equal(np.isnan(bands_of(found["OUTPUT"])["mud"]), np.isnan(z))
    assert "distance to the coast is left out" in feedback.textLog()


def test_a_narrow_survey_is_measured_only_where_it_has_data(monkeypatch):
    rows, columns = np.indices((1300, 2100))
    z = np.where(abs(columns - 0.7 * rows - 40) < 25, rough(rows.shape), np.nan)
    elevation = survey_relief(Band.of(z, utm(z.shape))).elevation
    wanted = measures.Measures(["slope"], [], [Ring(3), Ring(40)], [Window(5, 5)])
    terrain = measures.Terrain(elevation, wanted)
    assert sum(values.size for *_, values in terrain.blocks()) < 0.25 * 4 * z.size
    found = terrain.arrays()
    monkeypatch.setattr(measures, "_runs_with_data", lambda block, _: [block])
    for name, whole in measures.Terrain(Band.of(z, utm(z.shape)), wanted).arrays().items():
        np.testing.assert_allclose(found[name], whole, atol=1e-6)

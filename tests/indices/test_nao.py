import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException

from shelfsea.tests.indices.synthetic import field, months, per_step, save, series
from shelfsea.tests.support import qgis_process, table_of

LON, LAT = np.arange(2.0, 360, 4), np.arange(22.0, 80, 4)
SWING = 500 + 300 * np.sin(np.arange(36))


def dipole(tmp_path):
    """Two poles of 20 cells, and a deeper low in the Pacific."""
    pattern = np.zeros((len(LAT), len(LON)))
    pattern[3:5, 76:86], pattern[9:11, 78:88], pattern[7:11, 40:50] = 1, -1, -3
    pressure = field("psl", 101_000 + per_step(SWING) * pattern, months(3), "Pa", LON, LAT)
    return save(tmp_path / "m", pressure)


def test_the_index_is_the_difference_between_planted_poles(run, tmp_path):
    files = dipole(tmp_path)
    out = run("naoindex", INPUT=files, BOX="-68,10,32,70 [EPSG:4326]", OUTPUT_POLES="memory:")
    np.testing.assert_allclose(series(out).nao, 2 * SWING, rtol=1e-4)
    boxes = [feature.geometry().boundingBox() for feature in out["OUTPUT_POLES"].getFeatures()]
    assert [box.toString(0) for box in boxes] == ["-56,32 : -16,40", "-48,56 : -8,64"]
    winters = series(run("naoindex", INPUT=files, BOX="-68,10,32,70", PERIOD=1))
    assert winters.time.tolist() == [2002, 2003]
    assert winters.nao[0] == pytest.approx(2 * SWING[11:15].mean(), rel=1e-4)


def test_the_default_box_is_the_north_atlantic(load, tmp_path):
    layers = load("naoindex", INPUT=dipole(tmp_path), GROUP="A", OUTPUT_POLES="TEMPORARY_OUTPUT")
    assert set(layers) == {"North Atlantic Oscillation (A)", "NAO poles (A)"}
    assert layers["NAO poles (A)"].extent().xMinimum() > -75
    assert len(layers["NAO poles (A)"].renderer().categories()) == 2


def test_the_period_applies_to_the_pressure_alone(run, tmp_path):
    save(tmp_path / "m", field("tos", 1, months(1, 1850)))
    table = series(run("naoindex", INPUT=dipole(tmp_path), START="2002", END="2002-02"))
    assert table.time.tolist() == ["2002-01", "2002-02"]


def test_a_grid_that_misses_a_pole_needs_a_box(run, tmp_path):
    pressure = field("psl", 1e5 + per_step(SWING) * np.arange(8)[:, None], months(3))
    shelf = save(tmp_path / "shelf", pressure)
    with pytest.raises(QgsProcessingException, match="do not reach both"):
        run("naoindex", INPUT=shelf)
    assert len(series(run("naoindex", INPUT=shelf, BOX="-30,-20,50,58"))) == 36


def test_refusals(run, tmp_path):
    with pytest.raises(QgsProcessingException, match="Give the table from Bloom timing"):
        run("naoindex", INPUT=dipole(tmp_path), PERIOD=2)
    flat = save(tmp_path / "flat", field("psl", 1e5, months(1)))
    with pytest.raises(QgsProcessingException, match="no high and no low"):
        run("naoindex", INPUT=flat, BOX="-30,-20,50,58")
    with pytest.raises(QgsProcessingException, match="too few cells in the box"):
        run("naoindex", INPUT=flat, BOX="100,120,0,10")


def test_the_reanalysis_follows_hurrell(data, tmp_path):
    out = qgis_process(
        "naoindex",
        INPUT=data / "nao" / "ncep_slp_daily_2001_2010.nc",
        OUTPUT=tmp_path / "nao.csv",
        OUTPUT_REPORT=tmp_path / "nao.html",
    )
    ours = table_of(out["OUTPUT"]).nao.to_numpy().reshape(10, 12)
    stations = pd.read_csv(data / "nao" / "nao_station_monthly.txt", sep=r"\s+", skiprows=1)
    hurrell = stations.set_index("year").loc[2001:2010].to_numpy()
    assert np.corrcoef(ours.ravel(), hurrell.ravel())[0, 1] > 0.8
    assert np.corrcoef((ours - ours.mean(axis=0)).ravel(), hurrell.ravel())[0, 1] > 0.8

import gsw
import numpy as np
import pytest
from qgis.core import QgsProcessingException

from shelfsea.tests.indices.synthetic import DEPTH_M, EDGES_M, LON, field, months, save, series
from shelfsea.tests.support import bands_of, qgis_process

Z = DEPTH_M[:, None, None]


@pytest.mark.parametrize("bed", [np.nan, 0])
def test_density_is_interpolated_to_the_depth(tmp_path, bed):
    gradient = 0.001 * np.arange(1, 25).reshape(-1, 1, 1, 1)
    density = np.where((Z > 60) & (LON > -23), bed, 26 + gradient * Z)
    out = qgis_process(
        "stratification",
        INPUT=save(tmp_path / "m", field("rho", density, months(2), "kg m-3", edges=EDGES_M)),
        DEPTH=80,
        SEASON_START=3,
        SEASON_END=5,
        OUTPUT=tmp_path / "s.csv",
        OUTPUT_MAP=tmp_path / "s.tif",
        OUTPUT_REPORT=tmp_path / "s.html",
    )
    np.testing.assert_allclose(series(out).stratification, [0.004 * 75, 0.016 * 75], rtol=1e-4)
    assert "24 of 80 sea cells" in (tmp_path / "s.html").read_text()
    image = bands_of(out["OUTPUT_MAP"])["stratification"]
    np.testing.assert_allclose(image[0], np.where(LON > -23, np.nan, 0.75), rtol=1e-4)


@pytest.mark.parametrize("kind", ["potential", "kelvin", "conservative", "in situ"])
def test_temperature_and_salinity_give_teos_10_density(run, tmp_path, kind):
    potential, practical = 14 - 0.05 * Z, 34.5 + 0.004 * Z
    pressure = gsw.p_from_z(-Z, 54)
    absolute = gsw.SA_from_SP(practical, pressure, -25, 54)
    in_situ = gsw.pt_from_t(absolute, potential, 0, pressure)
    density = gsw.pot_rho_t_exact(absolute, in_situ, pressure, 0).ravel()
    stored, standard_name = {
        "potential": (potential, "sea_water_potential_temperature"),
        "kelvin": (potential + 273.15, "sea_water_potential_temperature"),
        "conservative": (gsw.CT_from_pt(absolute, potential), "sea_water_conservative_temperature"),
        "in situ": (in_situ, "sea_water_temperature"),
    }[kind]
    files = save(
        tmp_path / "m",
        field("t_an", stored, months(2), edges=EDGES_M, standard_name=standard_name),
        field("so", practical, months(1, day=1), edges=EDGES_M),
    )
    table = series(run("stratification", INPUT=files))
    # The polynomial in use departs from the exact equation by 3.5e-4 kg/m³ here.
    assert table.stratification.tolist() == pytest.approx([density[3] - density[0]], abs=5e-4)


@pytest.mark.parametrize(
    ("name", "units", "depth", "message"),
    [
        ("thetao", "degC", 100, "Salinity: none is recognised"),
        ("no3", "mol m-3", 100, "where kg/m³ is expected"),
        ("rhopoto", "kg m-3", 500, "run from 5 to 190 m"),
    ],
)
def test_refusals(run, tmp_path, name, units, depth, message):
    files = save(tmp_path / "m", field(name, 10, months(1), units, edges=EDGES_M))
    with pytest.raises(QgsProcessingException, match=message):
        run("stratification", INPUT=files, DEPTH=depth)

"""Variables in other units give the indices of those in the usual ones."""

import pytest
from qgis.core import QgsProcessingException

from shelfsea.tests.indices.synthetic import (
    DEPTH_M,
    EDGES_M,
    field,
    months,
    per_step,
    polygons,
    save,
    series,
)

TIME = months(1)


def water(folder, temperature=(1, 0, "degC"), salinity=(1, "psu")):
    """`temperature` is a scale, an offset and a unit. `salinity` is a scale and a unit."""
    depth = per_step(DEPTH_M)
    warmth = (15 - depth / 20) * temperature[0] + temperature[1]
    return save(
        folder,
        field("thetao", warmth, TIME, temperature[2], edges=EDGES_M),
        field("so", (34 + depth / 200) * salinity[0], TIME, salinity[1], edges=EDGES_M),
    )


@pytest.mark.parametrize(
    "units",
    [
        {"temperature": (1.8, 32, "degrees_F")},
        {"temperature": (1, 273.15, "K")},
        {"salinity": (1e-3, "kg kg-1")},
        {"salinity": (1e-3, "gram/gram")},
        {"salinity": (1, "1")},
    ],
)
def test_stratification_in_any_units(run, tmp_path, units):
    clean = series(run("stratification", INPUT=water(tmp_path / "clean")))
    found = series(run("stratification", INPUT=water(tmp_path / "other", **units)))
    assert found["stratification"][0] == pytest.approx(clean["stratification"][0], rel=1e-4)


@pytest.mark.parametrize(
    ("units", "message"),
    [
        ({"temperature": (1, 0, "W m-2")}, 'is in "W m-2"'),
        ({"salinity": (1, "S/m")}, 'is in "S/m"'),
        ({"salinity": (1, "kg/kg")}, "does not fit sea water"),
        ({"salinity": (1e-3, "1")}, "does not fit sea water"),
    ],
)
def test_water_in_doubtful_units_is_refused(run, tmp_path, units, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("stratification", INPUT=water(tmp_path, **units))


def test_inflow_in_knots_and_feet(run, tmp_path):
    box, found = polygons(tmp_path / "box.geojson", box=(-28, 52, -24, 56)), []
    for speed, per_m_s, length, per_m in (("m/s", 1, "m", 1), ("knots", 1.943844, "ft", 3.28084)):
        flows = [field(name, 0.1 * per_m_s, TIME, speed, edges=EDGES_M) for name in ("uo", "vo")]
        others = field("no3", 2, TIME, edges=EDGES_M), field("mlotst", 50 * per_m, TIME, length)
        files = save(tmp_path / length, *flows, *others)
        found.append(series(run("nutrientinflow", INPUT=files, REGIONS=box))["inflow"][0])
    assert found[1] == pytest.approx(found[0], rel=1e-5)

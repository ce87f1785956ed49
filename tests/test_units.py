"""Units in the spellings of real files."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj.database import get_units_map

from shelfsea.algorithms import units


@pytest.mark.parametrize(
    ("target", "factor", "spellings"),
    [
        ("m", 1, "m;Meters;metre;m below sea level;metres (MLLW)"),
        ("m", 1200 / 3937, "US survey foot;US_survey_feet;ftUS;us-ft;Foot_US"),
        ("m", 1e5, "100 km;100km;10^5 m"),
        (
            "m/s",
            1,
            "m s-1;ms-1;m.s**-1;meter second-1;metres per second;m s⁻¹;m/sec;m s^{-1};m s^(-1)",
        ),
        ("m/s", 0.01, "cm/s;centimeter/s;cms-1"),
        ("m/s", 1852 / 3600, "knots;kt"),
        ("m3/s", 1e6, "Sv;sverdrups;1e6 m3 s-1;10^6 m^3/s;1.e6 m³/s;10^6m^3/s"),
        ("kg/m3", 1000, "gram/centimeter^3;g cm-3;kg/L"),
        ("kg/m3", 1, "kgm-3;kilogram meter-3;kg/m**3"),
        ("Pa", 100, "hPa;millibars;mb;mbar"),
        ("Pa", 1e4, "dbar;decibars;db"),
        ("degree", 180 / math.pi, "radian;rad;Radians"),
        ("degree", 1, "degrees_east;degree_N;degreesE;degrees North;°;decimal degrees"),
        ("degC", 1, "°C;℃;degrees_Celsius;degree Celsius;deg_C;C;oC;degC (ITS-90)"),
        ("mmol N m-3", 1, "mmol N/m^3;µmol N/l"),
        ("psu", 1, "1e-3;0.001;PSU;PSS-78;g/kg;10^-3;per mille;permil;p.s.u.;o/oo"),
    ],
)
def test_spellings(target, factor, spellings):
    for text in spellings.split(";"):
        assert units.conversion_factor(text, target) == pytest.approx(factor), text


@pytest.mark.parametrize("name", ["metre", "foot", "US survey foot", "fathom", "kilometre", "yard"])
def test_lengths_agree_with_proj(name):
    assert units.metres_per(name) == pytest.approx(get_units_map()[name].conv_factor, rel=1e-12)


@pytest.mark.parametrize("text", ["", "1", "level", "m/s", "m-1", "dbar", "Clarke's foot", "K"])
def test_other_text_is_no_length(text):
    assert units.metres_per(text) is None


@pytest.mark.parametrize(
    "pair", ["K;degC", "degF;degC", "Pa;hPa", "kg/kg;psu", "mg C/m3;mg N/m3", "m;m-1", "%;1"]
)
def test_units_that_differ(pair):
    assert not units.same_units(*pair.split(";"))


@settings(max_examples=200)
@given(st.text("kmgse0129-/^ .()°", max_size=12))
def test_any_text_is_read_without_error_and_whatever_its_case(text):
    assert units.same_units(text, text.upper())

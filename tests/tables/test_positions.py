"""Longitudes and latitudes in tables, in any notation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelfsea import api
from shelfsea.algorithms.io.sample_tables import coordinate_fields
from shelfsea.algorithms.io.tables import as_table
from shelfsea.algorithms.positions import parse_positions
from shelfsea.tests.synthetic import dataset_of, smooth_field


@settings(max_examples=60)
@given(
    st.integers(0, 179),
    st.integers(0, 59),
    st.integers(0, 59),
    st.sampled_from("EW"),
    st.sampled_from(
        [
            "{angle:.6f}{letter}",
            "{letter} {angle:.6f}°",
            "{d}°{minutes:.4f}'{letter}",
            "{letter}{d:03} {minutes:07.4f}",
            "{d}-{minutes:.4f} {letter}",
            "{d}° {m}' {s}\" {letter}",
            "{d}d{m}m{s}s{letter}",
            "{sign}{d}:{m:02}:{s:02}",
            "{sign}{d}º{m}\u2032{s}\u2033",
        ]
    ),
    st.sampled_from(".,"),
)
def test_a_position_is_read_in_any_notation(d, m, s, letter, notation, decimal):
    angle, sign = d + m / 60 + s / 3600, "-" * (letter == "W")
    text = notation.format(angle=angle, d=d, m=m, s=s, minutes=m + s / 60, letter=letter, sign=sign)
    x, y = parse_positions(pd.Series([text.replace(".", decimal)]), pd.Series(["54 30 S"]))
    assert (x[0], y[0]) == pytest.approx((-angle if sign else angle, -54.5), abs=1e-5)


def test_letters_and_names_say_which_coordinate_a_field_holds():
    swapped = parse_positions(pd.Series(["54N", "55N"]), pd.Series(["3W", "2E"]))
    assert swapped.tolist() == [[-3, 2], [54, 55]]
    rows = pd.DataFrame({"Latitude [°N]": [54.0], "Longitude (°W)": [3.0]})
    assert parse_positions(*map(rows.get, coordinate_fields(list(rows)))).tolist() == [[-3], [54]]


@pytest.mark.parametrize("text", ["3°75'W", "3.5°10'W", "3.5 O", "W3.5E", "3.5N", "about 3"])
def test_what_is_no_longitude_is_a_gap(text):
    assert np.isnan(parse_positions(pd.Series([text]), pd.Series(["54N"]))[0, 0])


@pytest.mark.parametrize("units", ["degrees_west,degrees_south", "°W,°S", "degW,deg S"])
def test_a_row_of_units_may_count_positions_west_and_south(tmp_path, units):
    path = tmp_path / "grabs.csv"
    path.write_text(f"lon,lat,mud\n{units},%\n3.5,54,1\n3.6,54.1,2\n", "utf-8")
    table = as_table(path)
    x, y = (table.rows[field] for field in coordinate_fields(table.fields))
    assert parse_positions(x, y).tolist() == [[-3.5, -3.6], [-54, -54.1]]
    assert table.field("lon") == x.name


@pytest.mark.parametrize(
    "head",
    [
        "Longitude (degrees),Latitude (degrees)",
        "lon [decimal degrees],lat [DEGREES]",
        "lon (degs),lat (degs)",
        "lon (°E/°W),lat (°N/°S)",
        "lon (negative = W),lat (negative South)",
        "lon,lat\ndegrees,degrees",
    ],
)
def test_plain_degrees_count_east_and_north(tmp_path, head):
    (tmp_path / "grabs.csv").write_text(f"{head}\n3.5,54\n3.6,54.1\n", "utf-8")
    x, y = (column for _, column in as_table(tmp_path / "grabs.csv").rows.items())
    assert parse_positions(x, y).tolist() == [[3.5, 3.6], [54, 54.1]]


def test_degrees_are_not_read_without_their_minutes():
    stations = pd.DataFrame({"Lat_deg": [0], "Lat_min": [20.5], "Lon_deg": [11], "Lon_min": [3.0]})
    with pytest.raises(api.InputError, match="degrees and minutes"):
        api.stations(dataset_of({"sst": smooth_field()}), existing=stations)

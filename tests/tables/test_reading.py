"""The reader of tables, without QGIS."""

import contextlib

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from shelfsea.algorithms.columns import parse_numbers
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.series import read_series
from shelfsea.algorithms.io.tables import as_table
from shelfsea.tests.tables.files import (
    GRABS,
    SERIES,
    buoy,
    buoy_dataset,
    pangaea,
    with_row,
    workbook,
)

PLAIN = GRABS.to_csv(index=False)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.txt"

    def read(text, encoding="utf-8"):
        path.write_text(text, encoding, newline="")
        return as_table(path)

    return read


def cells(table):
    return table.rows.to_numpy(object, na_value=None).tolist()


@pytest.mark.parametrize(
    "text",
    [
        pangaea(GRABS),
        with_row(GRABS, ",%,%,%"),
        with_row(GRABS, "name,wt%,[g/100 g],1"),
        with_row(GRABS, ",-,-,-"),
        with_row(GRABS, ",gC/m2/y,mmol O2 m-3,furlongs"),
        with_row(GRABS, "1,2,3,4\n,percent,percent,percent"),
        with_row(GRABS, "column;(1);(2);(3)", sep=";"),
        "1,2,3,4\n" + PLAIN,
        "A survey,,,\ncolumn,1,2,3\nlong name,Mud share,Sand share,Gravel share\n" + PLAIN,
        "Ship,Alkor,2001\nDepth,30,m\n\n" + PLAIN,
        "# a, b, c, d\n" * 900 + PLAIN,
        "# Made by hand\n# " + PLAIN,
        PLAIN + "\nSource: a survey\n,,,\n",
        PLAIN.replace("\n007", "\n# lost one, here\n   \n007"),
        PLAIN.replace("\n", "\r"),
        GRABS.to_csv(sep="|", index=False),
        "Grabs of one survey\nby us\n" + GRABS.to_csv(sep=" ", index=False) + "End of the file\n",
    ],
)
def test_what_surrounds_the_header_and_the_values_is_skipped(read, text):
    table = read(text)
    assert (table.fields, cells(table)) == (list(GRABS), GRABS.astype(str).to_numpy().tolist())


@pytest.mark.parametrize(
    "first",
    ["A,NA,NA,NA", "A,trace,n.d.,bdl", "A,lost,,", "A,lost,lost,lost", "A,1,2,3", "#12,1,2,97"],
)
def test_a_first_row_of_odd_values_is_not_taken_for_part_of_the_header(read, first):
    table = read(with_row(GRABS, first))
    assert (table.fields, len(table.rows)) == (list(GRABS), 5)


@pytest.mark.parametrize(
    "text",
    [
        "Buoy A, North Sea, 2001\ntime,T,S\n2001-01,7,35\n2001-02,6,35\n",
        "area,2001,2002,2003\nA,7,9,5\nB,6,9,5\n",
        "Probe,0.063,2,64\nA,7,90,3\nB,6,90,4\n",
    ],
)
def test_a_header_may_look_like_units_or_values(read, text):
    assert read(text).fields == text.splitlines()[-3].split(",")


def test_rows_that_count_are_no_column_numbers(read):
    assert len(read("step,a,b\n1,2,3\n2,5,1\n3,4,4\n").rows) == 3


@pytest.mark.parametrize(
    "head", [",8,4,2,1,0.5,0.25\n,-3,-2,-1,0,1,2\n", "Sample,8,4,2,1,0.5,0.25\n"]
)
def test_sieve_sizes_are_a_header(read, head):
    table = read(head + "A,0,0,10,40,30,20\nB,0,5,5,40,30,20\nC,0,5,5,40,30,20\n")
    assert (table.fields[1:], len(table.rows)) == (["8", "4", "2", "1", "0.5", "0.25"], 3)


@settings(max_examples=100)
@given(
    st.lists(st.text('abÅéøß€‰–µ°’ ,;"', min_size=1, max_size=6), min_size=1, max_size=5),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([".", ","]),
)
def test_excels_exports_come_back_as_written(read, names, encoding, mark, decimal):
    names = [f"s{name}" for name in names]
    frame = pd.DataFrame({"station": names, "mud": 12.5, "sand": 87.5})
    text = frame.to_csv(sep=mark, decimal=decimal, index=False, lineterminator="\r\n")
    # Some Western text, such as Å°, is also valid UTF-8 for other letters.
    as_utf8 = text.encode(encoding).decode(errors="replace")
    assume(encoding != "cp1252" or text.isascii() or "\ufffd" in as_utf8)
    table = read(text, encoding)
    assert table.rows.station.tolist() == names
    assert set(parse_numbers(table.rows.sand)[0]) == {87.5}


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*',;\t \n\n\n"#-', "1", "2001", "2.5", "a", "m", "YY"]), max_size=30)
)
def test_any_text_gives_a_table_or_a_message(read, pieces):
    with contextlib.suppress(InputError):
        table = read("".join(pieces))
        assert len(set(table.fields)) == table.rows.shape[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("year a b\n2001 1 2\n2002 3\n2003 5 6\n", "row 2 has 2 values"),
        ("year a b\n2001 1\n2002 3 4\n2003 5 6\n", "row 1 has 2 values"),
        ("year a b\n2001 1 2\n2002 3 4\n2003 6\n", "row 3 has 2 values"),
        ("id,mud,sand\nA,1,99\nB,1,5,98,5\nC,1,99\n", "Row 2 of t has 5 cells"),
        ('id,mud,sand\nA,1,99\nB,1,99\nC,1,99\nD,1,"99\nE,1,99\n', "never closed"),
        ("# only a note\n", "has no rows"),
        ("", "is empty"),
    ],
)
def test_values_that_may_be_in_the_wrong_column_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


YEARS = "".join(f" {year}" + "   0.50" * 11 + "  -9.90\n" for year in (2001, 2002, 2003))
MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (f" 2001 2003\n{YEARS}  -9.9\n An index, from 2001\n 5 N to 5 S\n", None),
        (f"An index\n{MONTH_NAMES}\n{YEARS}", "-9.90"),
        (f"An index\n# Year {' '.join(map(str, range(1, 13)))}\n{YEARS}", "-9.90"),
        (f"year {MONTH_NAMES}\n{YEARS.replace('  -9.90', '-99.90')}", "-99.90"),
        (f"{MONTH_NAMES}\n{YEARS.removesuffix('-9.90' + chr(10))}", None),
    ],
)
def test_a_climate_index_has_a_year_and_its_months_in_each_row(read, text, last):
    table = read(text)
    assert table.fields == ["year", *MONTH_NAMES.split()]
    assert cells(table)[2:] == [["2003", *["0.50"] * 11, last]]


def test_an_index_without_a_header_may_have_a_row_for_each_month_or_day(read):
    assert read("2001 11 0.5\n2001 12 0.1\n2002 1 -0.2\n").fields == ["year", "month", "t"]
    assert read("2001 1 31 0.5\n2001 2 1 0.1\n").fields == ["year", "month", "day", "t"]


def test_buoy_files_may_be_joined_with_their_headers(read):
    assert read(buoy() * 2).rows.sst.astype(float).tolist() == 2 * SERIES.sst.tolist()


def test_an_old_buoy_file_has_short_years_and_letters_for_gaps(read):
    table = read("YY MM DD hh WSPD\n96 01 01 00 5.1\n96 01 01 01 MM\n")
    assert table.columns(["YY", "MM", "hour", "wspd"]).to_numpy(object, na_value=None).tolist() == [
        ["1996", "01", "00", "5.1"],
        ["1996", "01", "01", None],
    ]


def test_a_buoy_without_a_sensor_has_gaps_there(tmp_path):
    head = "#YY MM DD hh mm WDIR WVHT PRES DEWP\n#yr mo dy hr mn degT m hPa degC\n"
    rows = "".join(f"2019 01 01 0{hour} 50 99 99.00 999.0 999.0\n" for hour in range(5))
    (tmp_path / "buoy.txt").write_text(head + rows)
    counts = as_table(tmp_path / "buoy.txt").rows.count()
    assert counts[["WDIR", "WVHT", "PRES", "DEWP"]].tolist() == [5, 0, 5, 0]


@pytest.mark.parametrize("title", [[], [["A survey"], []]])
@pytest.mark.parametrize(("from_1904", "day"), [(False, 43528), (True, 42066)])
def test_a_workbooks_dates_count_from_its_own_epoch(tmp_path, title, from_1904, day):
    rows = [["id", "date", "clock", "mud"], *[["007", ("date", day), ("time", 0.5), 1.5]] * 2]
    path = workbook(tmp_path / "b.xlsx", title + rows, from_1904)
    name, date, clock, mud = cells(as_table(f"{path}|layername=Grabs"))[0]
    assert (name, pd.Timestamp(date), float(mud)) == ("007", pd.Timestamp("2019-03-04"), 1.5)
    assert str(clock) == "12:00:00"
    with pytest.raises(InputError, match="Choose from: Grabs"):
        as_table(f"{path}|layername=Cores")


@pytest.mark.parametrize(
    "made",
    [
        lambda: SERIES.set_index("time"),
        lambda: SERIES[["wind", "sst"]].set_index(pd.to_datetime(SERIES.time.to_numpy())),
        buoy_dataset,
        lambda: xr.decode_cf(buoy_dataset()),
        lambda: xr.decode_cf(buoy_dataset()).convert_calendar("noleap", dim="TIME"),
    ],
)
def test_objects_give_the_same_series(made):
    table = as_table(given := made())
    assert table.fields == ["time", "wind", "sst"]
    (series,) = read_series(table.rows, "t", ["wind", "sst"], ["time"])
    assert series.time.labels() == SERIES.time.tolist()
    np.testing.assert_array_equal(series.values, SERIES[["wind", "sst"]])
    table.rows.iloc[0, 1] = 0
    assert given.equals(made())


def test_a_netcdf_series_has_gaps_where_values_are_invalid_or_were_never_written(tmp_path):
    stored = np.int16([1210, -32767, 1250, 9000, 1190, 1230])
    packing = {"scale_factor": 0.01, "valid_max": np.int16(4000)}
    time = ("t", np.arange(6), {"units": "months since 2001-01-01", "calendar": "360_day"})
    xr.Dataset({"sst": ("t", stored, packing)}, {"t": time}).to_netcdf(
        path := tmp_path / "buoy.nc", engine="scipy"
    )
    rows = as_table(path).rows
    np.testing.assert_allclose(rows.sst, [12.1, np.nan, 12.5, np.nan, 11.9, 12.3], rtol=1e-6)
    assert rows.time.str[:7].tolist() == [f"2001-0{month}" for month in range(1, 7)]


def test_series_of_several_places_are_no_table():
    with pytest.raises(InputError, match=r"one dimension, and have \(time, buoy\)"):
        as_table(xr.DataArray(np.ones((5, 2)), dims=("time", "buoy")))


@pytest.mark.parametrize("suffix", ["", ".gpkg", ".shp", ".geojson", ".tab"])
def test_polygons_in_any_crs_give_one_area(tmp_path, suffix):
    boxes = [shapely.box(2, 54, 3, 55), shapely.box(3, 54, 4, 55), None]
    given = gpd.GeoDataFrame({"name": list("abc")}, geometry=boxes, crs=4326).to_crs(32631)
    if suffix:
        given.to_file(path := tmp_path / f"areas{suffix}")
    table = as_table(path if suffix else given)
    assert table.fields == (["fid", "name"] if suffix == ".gpkg" else ["name"])
    assert table.area("EPSG:4326").area == pytest.approx(2, rel=1e-4)

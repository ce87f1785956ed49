"""Small files with the quirks of real ones, and a sediment map of the real Wadden Sea.

The files are in `cases`, beside the real data. Each test is named after its folder there.
"""

import shutil

import numpy as np
import pandas as pd
import pytest
import rasterio
from qgis.core import QgsProcessingException

from shelfsea.tests.causal.links import cross_links
from shelfsea.tests.support import GRAIN_FIELDS, TEMPORARY, bands_of, table_of

WADDEN_FIELDS = {**GRAIN_FIELDS, "MUD": "silt"}
ATTRIBUTE_TABLE = """<PAMDataset><PAMRasterBand band="1"><GDALRasterAttributeTable>
<FieldDefn index="0"><Name>Value</Name><Type>0</Type><Usage>5</Usage></FieldDefn>
<FieldDefn index="1"><Name>Lithology</Name><Type>2</Type><Usage>2</Usage></FieldDefn>
<Row index="0"><F>1</F><F>chalk</F></Row><Row index="1"><F>2</F><F>till</F></Row>
<Row index="2"><F>7</F><F>granite</F></Row><Row index="3"><F>10</F><F>shale</F></Row>
</GDALRasterAttributeTable></PAMRasterBand></PAMDataset>"""


@pytest.fixture
def cases(data):
    folder = data.parent / "cases"
    if not folder.is_dir():
        pytest.skip("the folder cases is absent; put it beside SHELFSEA_DATA")
    return folder


@pytest.fixture
def case(cases, request, tmp_path):
    """A copy of the test's folder, since QGIS writes statistics beside a raster that it opens."""
    return copied(cases / request.node.originalname.removeprefix("test_"), tmp_path)


@pytest.fixture
def wadden(data, tmp_path):
    return copied(data / "wadden", tmp_path)


@pytest.fixture
def table(run):
    return lambda key, path, **settings: table_of(run(key, INPUT=path, **settings)["OUTPUT"])


@pytest.fixture
def bands(run):
    return lambda key, path, **settings: bands_of(run(key, INPUT=path, **settings)["OUTPUT"])


@pytest.fixture
def series(table):
    """The only column that `regionseries` gives, by date."""

    def series(path, **settings):
        found = table("regionseries", path, **settings).set_index("time")
        (name,) = found.columns
        assert not found.empty
        return found[name]

    return series


@pytest.fixture
def train(run):
    def train(samples, *predictors, **settings):
        settings = {**GRAIN_FIELDS, "TREES": 30, **settings}
        return run("sedimenttrain", INPUT=samples, PREDICTORS=list(predictors), **settings)

    return train


def copied(folder, parent):
    return shutil.copytree(folder, parent / folder.name, copy_function=shutil.copyfile)


def months(first, count):
    return pd.period_range(first, periods=count, freq="M").astype(str).tolist()


def assert_same_maps(found, expected):
    assert list(found) == list(expected)
    assert np.isfinite(list(expected.values())).any()
    np.testing.assert_allclose(list(found.values()), list(expected.values()), rtol=1e-5)


def test_every_folder_has_its_test(cases):
    folders = [path.name for path in cases.iterdir() if path.is_dir()]
    assert [name for name in folders if f"test_{name}" not in globals()] == []


def test_cesm2_bounds_in_metres(series, case):
    assert series(case / "in.nc", DEPTH_MAX=100).to_numpy() == pytest.approx(3.2, abs=0.05)


def test_icon_radians(bands, case):
    assert_same_maps(*(bands("lengthscales", case / name) for name in ("in.nc", "degrees.nc")))


@pytest.mark.parametrize("name", ["godas.nc", "godas_psu.nc"])
def test_salinity_in_kg_per_kg(table, case, name):
    found = table("stratification", case / name, TEMPERATURE="pottmp")
    assert found.stratification.to_numpy() == pytest.approx(1.80, abs=0.005)


@pytest.mark.parametrize("name", ["band_unit.tif", "all_feet.tif"])
def test_depths_in_feet(bands, case, name):
    assert np.nanmedian(bands("terrain", case / name)["slope"]) == pytest.approx(5.71, abs=0.005)


@pytest.mark.parametrize("name", ["schism.nc", "up.nc"])
def test_levels_from_the_bed(series, case, name):
    assert series(case / name).to_numpy() == pytest.approx(15)


def test_levels_differ_between_files(series, case):
    assert series(case, DEPTH=38)[months("2002-01", 12)].to_numpy() == pytest.approx(41)


@pytest.mark.parametrize("name", ["102XX00_survey.tif", "bathymetry.tif", "depth.tif"])
def test_s102_depth_band(bands, case, name):
    assert np.nanmax(bands("terrain", case / name)["bpi_10"]) == pytest.approx(9.19, abs=0.005)


def test_depths_with_drying_flats(run, case, wadden):
    found = run(
        "sedimentmap",
        INPUT=wadden / "samples.csv",
        BATHYMETRY=case / "depth_east.tif",
        TREES=30,
        **WADDEN_FIELDS,
    )
    with rasterio.open(found["OUTPUT"]) as mapped:
        positions = pd.read_csv(wadden / "samples.csv")[["longitude", "latitude"]].to_numpy()
        at_samples = np.array(list(mapped.sample(positions, 1)))
        assert (np.isfinite(mapped.read(1)).sum(), np.isfinite(at_samples).sum()) == (2440, 1244)


def test_hadisst_ice_code(series, case):
    assert series(case / "in.nc")["2001-01"] == pytest.approx(5.0)


def test_buoy_99_codes(table, case):
    coded, blank = (
        table("causaldiscovery", case / name, FIELDS="WSPD,WVHT,DPD").drop(columns="group")
        for name in ("in.csv", "blank.csv")
    )
    assert cross_links(blank)
    pd.testing.assert_frame_equal(coded, blank)


def test_quality_flags(series, case):
    assert series(case / "ghrsst.nc").to_numpy() == pytest.approx(285.15, abs=0.005)


def test_nemo_halo(series, case):
    found = series(case / "in.nc")
    assert found.iloc[0] == pytest.approx(3.08, abs=0.005)
    pd.testing.assert_series_equal(found, series(case / "no_halo.nc"))


def test_nasa_l3m_no_time(series, case):
    found = series(case)
    assert found.index.tolist() == months("2001-01", 12)
    assert found.tolist() == pytest.approx(range(1, 13))


def test_era5_integer_dates(bands, case):
    assert_same_maps(
        *(bands("correlationmap", case / name, POINT="-8,52") for name in ("in.nc", "dated.nc"))
    )


def test_era5_expver(series, case):
    found = series(case / "in.nc")
    assert found.index.tolist() == months(found.index[0], 12)
    assert found.tolist() == pytest.approx(range(101000, 101012), abs=0.01)


@pytest.mark.parametrize("name", ["bounds_dropped.nc", "bounds_misnamed.nc"])
def test_cesm_end_stamps(series, case, name):
    found = series(case / name)
    assert found.index.tolist() == months("2001-01", 36)
    pd.testing.assert_series_equal(found, series(case / "with_bounds.nc"))


def test_calendar_spellings(series, case):
    assert series(case / "iri.nc").index.tolist() == months("1960-01", 24)


def test_day_first_file_names(series, case):
    assert series(case).index.tolist() == list(pd.date_range("2020-12-17", periods=60).astype(str))


def test_summer_time_offsets(table, case):
    links = table("causaldiscovery", case / "in.csv", FIELDS="a,b", ANOMALY=4)
    assert cross_links(links) == [("a", "b", 1)]
    times = pd.to_datetime(table("joinseries", [case / "in.csv"]).time)
    assert times.diff().value_counts().to_dict() == {pd.Timedelta(hours=1): 599}


def test_workbook_1904(table, case):
    first = table("classifysamples", case / "in.xlsx", **GRAIN_FIELDS).date[0]
    assert first.toString("yyyy-MM-dd") == "2019-03-04"


@pytest.mark.parametrize("name", ["daily.csv", "mean8.csv"])
def test_eight_day_cube_daily_driver(bands, case, name):
    found = bands("causalmap", case / "chl8.nc", TARGET="chl", TAU_MAX=1, DRIVERS=case / name)
    assert np.nanmedian(found["wind"]) == pytest.approx(0.92, abs=0.01)


@pytest.mark.parametrize("name", ["in.nc", "no_season.nc"])
def test_eight_day_composites(bands, case, name):
    correlation, *_ = bands("correlationmap", case / name, POINT="-8,52").values()
    assert np.nanmedian(correlation) == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("name", ["tabs.txt", "unicode.txt", "windows_1252.csv"])
def test_excel_text_exports(table, case, name):
    found = table("classifysamples", case / name, **GRAIN_FIELDS)
    assert found.station.tolist() == ["Öresund", "Åresund", "Baie de Seine é"]


def test_erddap_units_row(table, train, case):
    for name in ("in.csv", "csvp.csv"):
        links = table("causaldiscovery", case / name, FIELDS="wind,sst")
        ((source, target, lag),) = cross_links(links)
        assert (source.split()[0], target.split()[0], lag) == ("wind", "sst", 1)
    assert train(case / "s.csv", case / "depth.tif")["SAMPLES_USED"] == 80


@pytest.mark.parametrize("name", ["in.tab", "in.csv", "long.tsv", "short.tsv"])
def test_pangaea_tab(table, train, case, name):
    found = table("classifysamples", case / name, **GRAIN_FIELDS)
    assert len(found) == 80
    pd.testing.assert_frame_equal(found, table("classifysamples", case / "in.tsv", **GRAIN_FIELDS))
    assert train(case / name, case / "depth.tif")["SAMPLES_USED"] == 80


def test_sheet_with_numbered_columns(table, case):
    found = table("classifysamples", case / "in.csv", **GRAIN_FIELDS)
    assert list(found)[:4] == ["short name", "mud", "sand", "gravel"]
    assert len(found) == 20


@pytest.mark.parametrize("name", ["s.csv", "dm.csv"])
def test_hemisphere_letters(train, case, name):
    assert train(case / name, case / "depth.tif")["SAMPLES_USED"] == 80


def test_netcdf_bathymetry_no_crs(bands, case):
    slope = bands("terrain", case / "in.nc")["slope"]
    assert np.nanmedian(slope) == pytest.approx(0.573, abs=0.003)


def test_classes_with_names(run, case):
    # GDAL may have replaced the folder's own table with statistics.
    (case / "geology.tif.aux.xml").write_text(ATTRIBUTE_TABLE)
    found = run(
        "selectpredictors",
        INPUT=case / "s.csv",
        PREDICTORS=[case / "depth.tif", case / "geology.tif"],
        OUTPUT_STACK=TEMPORARY,
        TREES=30,
        **GRAIN_FIELDS,
    )
    geology = bands_of(found["OUTPUT_STACK"])["geology"]
    assert set(geology[np.isfinite(geology)]) == {1, 2, 7, 10}


def test_grey_palette(train, case, wadden):
    """The model is that of the same numbers without a palette."""
    with (
        rasterio.open(case / "grey8.tif") as grey,
        rasterio.open(wadden / "grey8.tif", "w", **grey.profile) as plain,
    ):
        plain.write(grey.read())
    settings = {"OUTPUT_METRICS": TEMPORARY, **WADDEN_FIELDS}
    with_palette, without = (
        table_of(train(wadden / "samples.csv", folder / "grey8.tif", **settings)["OUTPUT_METRICS"])
        for folder in (case, wadden)
    )
    pd.testing.assert_frame_equal(with_palette, without)


@pytest.mark.parametrize("name", ["two.tif", "reordered/two.tif"])
def test_duplicate_band_names(train, case, name):
    with pytest.raises(QgsProcessingException, match="bands 1, 2 of two"):
        train(case / "s.csv", case / name)


def test_data_in_a_group(series, case):
    with rasterio.open(f'NETCDF:"{case / "group.nc"}":/ocean/a') as stored:
        row_means = stored.read().mean(axis=2)
    expected = np.average(row_means, axis=1, weights=np.cos(np.radians([54, 53, 52, 51, 50])))
    assert series(case / "group.nc").tolist() == pytest.approx(expected, abs=1e-4)


def test_sediment_map_with_defaults_on_real_data(run, wadden):
    samples = wadden / "samples.csv"
    found = run("sedimentmap", INPUT=samples, BATHYMETRY=wadden / "depth.tif", **WADDEN_FIELDS)
    measured = pd.read_csv(samples)
    with rasterio.open(found["OUTPUT"]) as mapped:
        mud = np.array(list(mapped.sample(measured[["longitude", "latitude"]].to_numpy(), 1)))[:, 0]
    assert np.isfinite(mud).mean() > 0.8
    assert measured.silt.corr(pd.Series(mud)) > 0.6

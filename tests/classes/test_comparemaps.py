"""`comparemaps` through QGIS, on rasters of classes."""

from dataclasses import replace

import numpy as np
import pytest
from affine import Affine
from pyproj import Transformer
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.algorithms.legend import MapClass
from shelfsea.algorithms.sediment.schemes import EUNIS, SCHEMES
from shelfsea.tests.classes.cases import PERCENT, TABLE_4, TABLE_5, only_band
from shelfsea.tests.rasters import lon_lat, save_raster, utm
from shelfsea.tests.support import qgis_process, table_of


def maps_of(table):
    """A reference and a map, with 0 as nodata, whose contingency table this is."""
    pairs = np.repeat(np.arange(16), np.ravel(table))
    images = np.zeros((2, 20 * 1100), np.uint8)
    images[:, : len(pairs)] = np.add(np.divmod(pairs, 4), 1)
    return images[:, np.random.default_rng(0).permutation(20 * 1100)].reshape(2, 20, 1100)


def test_the_papers_table_4_from_the_command_line(tmp_path):
    reference, mapped = maps_of(TABLE_4)
    results = qgis_process(
        "comparemaps",
        INPUT=save_raster(tmp_path / "map.tif", mapped, nodata=0),
        REFERENCE=save_raster(tmp_path / "reference.tif", reference, nodata=0),
        OUTPUT=tmp_path / "table.csv",
        OUTPUT_AGREEMENT=tmp_path / "agreement.tif",
    )
    assert (round(results["KAPPA"], 4), round(results["AGREEMENT"], 3)) == (0.2063, 0.828)
    assert table_of(results["OUTPUT"]).filter(regex=r"class_\d").to_numpy().tolist() == TABLE_4
    expected = np.where(reference == 0, 255, reference == mapped)
    np.testing.assert_array_equal(only_band(results["OUTPUT_AGREEMENT"]), expected)


@pytest.mark.parametrize(("grid", "cells_each"), [(0, 9), (1, 1), (2, 9)])
@pytest.mark.parametrize("crs", ["EPSG:32631", ""])
def test_the_papers_table_5_across_grids(run, tmp_path, grid, cells_each, crs):
    reference, mapped = maps_of(TABLE_5)
    fine = np.float32(np.pad(np.kron(reference, np.ones((3, 3))), (6, 0), constant_values=2))
    frame = Frame(Affine(10, 0, 499_940, 0, -10, 6_000_060), crs, *fine.shape)
    results = run(
        "comparemaps",
        INPUT=save_raster(
            tmp_path / "map.tif", mapped, replace(utm(mapped.shape, 30, 30), crs=crs), nodata=0
        ),
        REFERENCE=save_raster(tmp_path / "reference.tif", np.where(fine, fine, -3.4e38), frame),
        GRID=grid,
    )
    assert round(results["KAPPA"], 4) == 0.3433
    assert results["CELLS"] == cells_each * np.sum(TABLE_5)


@pytest.mark.parametrize("grid", [1, 2])
def test_a_survey_in_utm_against_a_map_in_degrees(run, tmp_path, grid):
    survey, region = utm((200, 200), 100, 100), lon_lat((100, 100), 0.05, north=56)
    lon, _ = Transformer.from_crs(survey.crs, region.crs, always_xy=True).transform(
        *survey.centres()
    )
    stripes = [np.int16(x // 0.05 % 2) for x in (lon, region.centres()[0])]
    results = run(
        "comparemaps",
        INPUT=save_raster(tmp_path / "map.tif", stripes[1], region),
        REFERENCE=save_raster(tmp_path / "survey.tif", stripes[0], survey),
        GRID=grid,
    )
    assert results["KAPPA"] > 0.999
    assert results["CELLS"] == (24 if grid == 1 else 200 * 200)


def named(path, codes, names):
    classes = [MapClass(code, name, f"#{code}0a0a0") for code, name in enumerate(names, 1)]
    write_raster(path, utm((1, len(codes))), {"class": np.uint8([codes])}, classes=classes)
    return path


def test_classes_are_matched_by_name(run, tmp_path):
    first = named(tmp_path / "first.tif", [1, 1, 2, 3], ["M: Mud", "Total", "<b>$x$"])
    second = named(tmp_path / "second.tif", [3, 3, 2, 1], ["<b>$x$", "total", "mud"])
    feedback, report = QgsProcessingFeedback(), tmp_path / "report.html"
    results = run("comparemaps", feedback, INPUT=second, REFERENCE=first, OUTPUT_REPORT=report)
    assert results["KAPPA"] == 1
    assert "matched by name" in feedback.textLog()
    assert table_of(results["OUTPUT"])["reference"].tolist() == ["M: Mud", "Total (2)", "<b>$x$"]
    page = report.read_text(encoding="utf-8")
    assert "&lt;b&gt;$x$" in page
    assert "<b>$x$" not in page
    assert run("comparemaps", INPUT=second, REFERENCE=first, MATCH=1)["AGREEMENT"] == 0.25


def test_one_scheme_matches_across_languages_and_two_schemes_do_not(run, tmp_path):
    labels = [[entry.label for entry in scheme.classes] for scheme in (EUNIS, [*SCHEMES][-1])]
    eunis, folk = (named(tmp_path / f"{i}.tif", [1, 2, 3, 4], labels[i]) for i in (0, 1))
    french = named(tmp_path / "fr.tif", [1, 2, 3, 4], ["Mu: Vase", "Sa: Sable", "CS: G", "Mx: H"])
    assert run("comparemaps", INPUT=french, REFERENCE=eunis)["KAPPA"] == 1
    with pytest.raises(QgsProcessingException, match="name their classes differently"):
        run("comparemaps", INPUT=folk, REFERENCE=eunis)


def test_one_class_everywhere_has_no_kappa(run, tmp_path):
    same = save_raster(tmp_path / "same.tif", np.ones((3, 3), np.uint8))
    results = run("comparemaps", INPUT=same, REFERENCE=same, OUTPUT_REPORT=tmp_path / "r.html")
    assert (results["AGREEMENT"], results["KAPPA"]) == (1, None)


def test_maps_that_cannot_be_compared(run, tmp_path):
    source = save_raster(tmp_path / "parts.tif", PERCENT)
    eunis, folk = (run("sedimentclassify", INPUT=source, SCHEME=s)["OUTPUT"] for s in (0, 1))
    bare = save_raster(tmp_path / "bare.tif", np.ones((9, 9), np.uint8))
    far = save_raster(tmp_path / "far.tif", np.ones((9, 9), np.uint8), lon_lat((9, 9), west=-60))
    for other, settings, message in [
        (folk, {}, "name their classes differently"),
        (source, {}, "parts is not a map of classes"),
        (far, {}, "no common cell"),
        (bare, {"MATCH": 2}, "bare has no name for the codes 1"),
    ]:
        with pytest.raises(QgsProcessingException, match=message):
            run("comparemaps", INPUT=other, REFERENCE=eunis, **settings)


def test_folk_15_is_merged_to_meet_simplified_folk(run, tmp_path):
    source = save_raster(tmp_path / "parts.tif", PERCENT)
    full, simple = (run("sedimentclassify", INPUT=source, SCHEME=n)["OUTPUT"] for n in (1, 2))
    assert run("comparemaps", INPUT=full, REFERENCE=simple)["AGREEMENT"] == 1

"""The print layout: in the project, as a PDF, and without QGIS."""

import numpy as np
import pytest
from affine import Affine
from pyproj import Geod, Transformer
from qgis.core import (
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsProcessingException,
)
from qgis.PyQt.QtGui import QColor

from shelfsea import api
from shelfsea.algorithms.grids.frame import Frame
from shelfsea.tests.rasters import lon_lat, save_raster, utm
from shelfsea.tests.support import qgis_process

pytestmark = pytest.mark.usefixtures("project")

AWKWARD = "[% 1 + 1 %] <b>é</b> $CURRENT_DATE"


def texts_of(layout):
    return {i.id(): i.currentText() for i in layout.items() if isinstance(i, QgsLayoutItemLabel)}


def test_the_sheet_has_all_its_parts_and_is_saved_with_the_project(run, project, mapped, tmp_path):
    run("printlayout", **mapped, TITLE=AWKWARD, NOTES=AWKWARD)
    assert project.write(path := str(tmp_path / "project.qgz"))
    project.clear()
    assert project.read(path)
    (layout,) = project.layoutManager().printLayouts()
    texts = texts_of(layout)
    assert texts["title"] == texts["notes"].splitlines()[0] == AWKWARD
    assert "held-out samples" in texts["score"]
    assert "folds were matched to the map" in texts["score"]
    samples, classes = layout.itemById("map").layers()
    assert next(samples.getFeatures()).geometry().constGet().numGeometries() == 150
    assert "Sa: Sand and muddy sand" in [entry.label for entry in classes.renderer().classes()]
    assert layout.itemById("inset").layers()[0].name() == "Confidence"
    assert layout.itemById("map").grid().enabled()

    run("printlayout", **mapped, TITLE=AWKWARD)
    run("printlayout", **mapped, ADD_TO_PROJECT=False)
    assert len(project.layoutManager().printLayouts()) == 2


@pytest.mark.parametrize(
    "frame",
    [
        utm((60, 10)),
        lon_lat((10, 60), 0.1, 177, -40),
        lon_lat((30, 30), 0.1, 350, 60),
        Frame(Affine(500, 0, 0, 0, -500, 9e6), "EPSG:3857", 30, 40),
    ],
    ids=["tall", "over the date line", "east of 180", "web mercator"],
)
def test_the_whole_map_is_drawn_on_the_page_to_a_true_scale(run, project, tmp_path, frame):
    run("printlayout", INPUT=save_raster(tmp_path / "a.tif", np.ones(frame.shape, "u1"), frame))
    (layout,) = project.layoutManager().printLayouts()
    item, bar = layout.itemById("map"), layout.itemById("scale bar")
    picture = QgsLayoutExporter(layout).renderRegionToImage(
        item.mapRectToScene(item.rect()), dpi=20
    )
    colour = item.layers()[0].renderer().classes()[0].color
    row = [
        QColor(picture.pixel(x, picture.height() // 2 + 2)) == colour
        for x in range(picture.width())
    ]
    assert np.mean(row) > 0.5
    assert np.mean(row[: len(row) // 2]) == pytest.approx(np.mean(row[len(row) // 2 :]), abs=0.15)

    extent, to_degrees = item.extent(), Transformer.from_crs(item.crs().toWkt(), 4326, True)
    x, y = extent.center().x(), extent.center().y()
    ends = (to_degrees.transform(x + step, y) for step in (0, bar.unitsPerSegment()))
    true_m = Geod(ellps="WGS84").inv(*next(ends), *next(ends))[2]
    assert true_m == pytest.approx(bar.unitsPerSegment(), rel=0.01)
    page = layout.pageCollection().page(0).rect()
    parts = [i for i in layout.items() if isinstance(i, QgsLayoutItemLabel)]
    assert all(page.contains(i.mapRectToScene(i.rect())) for i in (item, bar, *parts))


def test_the_command_line_and_python_write_a_pdf(mapped, tmp_path):
    qgis_process("printlayout", **mapped, OUTPUT=tmp_path / "qgis.pdf")
    found = api.print_layout(
        **{k.lower(): v for k, v in mapped.items()}, output=tmp_path / "py.pdf"
    )
    assert found.sheet.score in found.report().replace("&#39;", "'")
    for name in ("qgis.pdf", "py.pdf"):
        assert b"/Image" in (tmp_path / name).read_bytes()


def test_inputs_that_do_not_belong_together_add_nothing(run, project, mapped, tmp_path):
    elsewhere = save_raster(tmp_path / "elsewhere.tif", np.ones((3, 3), "f4"), lon_lat((3, 3)))
    with pytest.raises(QgsProcessingException, match="no common cell"):
        run("printlayout", **mapped | {"CONFIDENCE": elsewhere})
    assert project.layoutManager().printLayouts() == []
    warnings = api.print_layout(elsewhere, model=mapped["MODEL"]).log.warnings
    assert "Is it the right model?" in warnings[0]


def test_a_rerun_onto_the_map_leaves_the_sheets_colours(run, project, example, tmp_path):
    terrain = {"INPUT": example / "bathymetry.tif", "OUTPUT": tmp_path / "terrain.tif"}
    samples = example / "samples.geojson"
    run("printlayout", INPUT=run("terrain", **terrain)["OUTPUT"], BAND=2, SAMPLES=samples)
    run("terrain", **terrain)
    _, shown = project.layoutManager().printLayouts()[0].itemById("map").layers()
    assert shown.isValid()
    assert shown.renderer().inputBand() == 2


def test_the_samples_of_one_sheet_serve_another(run, project, mapped, tmp_path):
    run("printlayout", **mapped, OUTPUT=tmp_path / "map.pdf")
    samples, _ = project.layoutManager().printLayouts()[0].itemById("map").layers()
    run("printlayout", INPUT=mapped["INPUT"], SAMPLES=samples, OUTPUT=tmp_path / "map.pdf")
    first, second = (
        next(layout.itemById("map").layers()[0].getFeatures()).geometry().asMultiPoint()
        for layout in project.layoutManager().printLayouts()
    )
    assert len(first) == len(second) > 10

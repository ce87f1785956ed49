"""What goes to a client, from the dialogs, where a model runs off the main thread."""

import shapely
from qgis.core import QgsField, QgsProject
from qgis.PyQt.QtCore import QMetaType
from qgis.utils import iface

from shelfsea.tests.desktop.user import dialog_of, picture, start, widget_of
from shelfsea.tests.support import polygon_layer


def test_a_model_ends_in_a_layout_that_opens(sea, tmp_path):
    samples = iface.addVectorLayer(str(sea / "samples.geojson"), "Samples", "ogr")
    samples.setSubsetString("station % 10 = 0")
    dialog = dialog_of(
        "sedimentmap",
        INPUT=samples.id(),
        BATHYMETRY=str(sea / "bathymetry.tif"),
        TREES=10,
        MIN_AREA=5e7,
        SIMPLIFY=3000,
        OUTPUT_POLYGONS=str(tmp_path / "habitats.gpkg"),
        OUTPUT_LAYOUT=str(tmp_path / "map.pdf"),
    )
    start(dialog)(300)
    assert (tmp_path / "map.pdf").read_bytes().startswith(b"%PDF")
    (layout,) = QgsProject.instance().layoutManager().printLayouts()
    assert layout.thread() == iface.mainWindow().thread()
    designer = iface.openLayoutDesigner(layout)
    designer.window().resize(1300, 850)
    designer.view().zoomFull()
    picture(designer.window(), "layout")
    designer.close()


def test_the_comparison_takes_a_raster_and_polygons(sea):
    areas = QgsProject.instance().addMapLayer(polygon_layer(shapely.box(-38, 44, -34, 48).wkt))
    areas.dataProvider().addAttributes([QgsField("name", QMetaType.Type.QString)])
    areas.updateFields()
    areas.dataProvider().changeAttributeValues({1: {0: "West"}})
    regions = iface.addRasterLayer(str(sea / "true_regions.tif"), "Regions")
    field = areas.fields().names()[0]
    dialog = dialog_of(
        "comparemaps", INPUT=regions.id(), REFERENCE=areas.id(), REFERENCE_FIELD=field
    )
    assert widget_of(dialog, "REFERENCE_FIELD").parameterValue() == [field]
    assert not widget_of(dialog, "INPUT_FIELD").parameterValue()
    assert start(dialog)()["CELLS"] > 0

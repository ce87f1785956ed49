"""What goes to a client, from the dialogs, where a model runs off the main thread."""

from qgis.core import QgsProject
from qgis.utils import iface

from shelfsea.tests.desktop.user import dialog_of, picture, start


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

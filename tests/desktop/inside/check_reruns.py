"""A second run onto files that are on the canvas, from the dialog, in a batch and in a model."""

import numpy as np
from qgis.core import QgsProject
from qgis.utils import iface

from shelfsea.tests.desktop.dialogs import run_batch
from shelfsea.tests.desktop.user import dialog_of, show_only, start
from shelfsea.tests.support import bands_of, shown_by, table_of


def test_a_raster_on_the_canvas_shows_the_second_run(sea, tmp_path):
    path = tmp_path / "lengths.tif"
    cube = {"INPUT": [str(sea / "ocean.nc")], "END": "2001-04", "OUTPUT": str(path)}
    start(dialog_of("lengthscales", **cube, VARIABLES="salinity"))()
    copy = iface.addRasterLayer(str(path), "Mine")
    show_only(copy)
    start(dialog_of("lengthscales", **cube, VARIABLES="oxygen", COARSEN=2))()
    layers = [
        each for each in QgsProject.instance().mapLayers().values() if each.source() == str(path)
    ]
    assert {layer.name() for layer in layers} == {"Mine", "Length-scale: oxygen r=0.5 [lengths]"}
    for layer in layers:
        np.testing.assert_array_equal(shown_by(layer), bands_of(path)["oxygen r=0.5"])


def test_a_model_in_a_batch_renews_its_tables(sea, tmp_path):
    def shown_after_a_batch(driver):
        def fill(_, cells, context):
            cells["INPUT"].setParameterValue(str(sea / "models.csv"), context)
            cells["FIELDS"].setParameterValue([driver, "bloom"], context)

        run_batch("causalstudy", [tmp_path / "a.gpkg", tmp_path / "b.csv"], fill)
        layers = QgsProject.instance().mapLayers().values()
        assert len(layers) >= 2
        return {tuple(table_of(layer).dissimilarity.astype(float).round(4)) for layer in layers}

    # Both rows have the same inputs, so all layers must show one table, whichever run added them.
    (first,) = shown_after_a_batch("mixing")
    (second,) = shown_after_a_batch("nutrient")
    assert second != first

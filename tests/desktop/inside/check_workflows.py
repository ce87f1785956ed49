"""The walk-throughs of the manual: from the menu to a click on the result."""

import re

import numpy as np
import pytest
from processing.core.ProcessingResults import resultsList
from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface

from shelfsea.algorithms.io.rasters import values_at
from shelfsea.tests.desktop.user import (
    desktop,
    dialog_of,
    explore,
    first_figure,
    layer_named,
    picture,
    show_only,
    start,
)


def middle_of(layer, east=0.475, south=0.52):
    """By default, in the central shelf."""
    box = layer.extent()
    return box.xMinimum() + east * box.width(), box.yMaximum() - south * box.height()


def value_at(layer, place, band=1):
    return values_at(layer.source(), "EPSG:4326", *np.array(place)[:, None], [band]).item()


def test_length_scales_are_stepped_through_and_explored(sea, land):
    reports = len(resultsList.getResults())
    start(dialog_of("lengthscales", INPUT=[str(sea / "ocean.nc")]))()
    assert len(resultsList.getResults()) == reports + 1
    lengths = layer_named("Length-scale:")
    group = QgsProject.instance().layerTreeRoot().findLayer(lengths).parent()
    assert group.name() == "Correlation length-scales"
    assert "Correlation thresholds: 0.5,0.6,0.7" in lengths.metadata().abstract()
    show_only(lengths, land, lengths)
    place = middle_of(lengths)

    def explored_lengths():
        return [float(km) for km in re.findall(r"([\d.]+) km", explore(*place))]

    assert explored_lengths() == pytest.approx(
        [value_at(lengths, place, band) for band in (1, 2, 3)], abs=0.06
    )
    assert desktop().explorer.lines.size() == 3
    picture(iface.mainWindow(), "lengths")

    limit = lengths.renderer().classificationMax()
    desktop().bands.previous.trigger()
    assert lengths.name() == "Length-scale: oxygen r=0.7"
    assert lengths.renderer().classificationMax() < limit / 2
    assert explored_lengths()[2] == pytest.approx(value_at(lengths, place, 18), abs=0.06)
    assert "Choose a point at sea" in explore(*middle_of(lengths, 0.78, 0.03))


def test_regions_keep_their_style_and_their_source_in_the_file(sea, land, tmp_path):
    cube = {"INPUT": [str(sea / "ocean.nc")], "END": "2001"}
    start(dialog_of("regions", **cube, OUTPUT=str(tmp_path / "clusters.tif")))()
    show_only(layer_named("Robust regions"), land, layer_named("Boundary frequency"))
    for dock in iface.mainWindow().findChildren(QDockWidget):
        if dock.windowTitle() in ("Results Viewer", "Shelf Sea Explorer"):
            dock.close()
    picture(iface.mainWindow(), "regions")
    QgsProject.instance().clear()

    clusters = QgsProject.instance().addMapLayer(QgsRasterLayer(str(tmp_path / "clusters.tif")))
    assert len(clusters.renderer().classes()) == 5
    show_only(clusters)
    assert explore(*middle_of(clusters)).startswith("temperature at longitude")


def test_arrows_between_regions_are_explored(sea, land):
    start(dialog_of("regioncausality", INPUT=[str(sea / "ocean.nc")], VARIABLE="nitrate"))()
    regions = layer_named("Robust regions")
    show_only(layer_named("Causal arrows"), land, regions)
    caption = explore(*middle_of(regions))
    picture(iface.mainWindow(), "arrows")
    region = re.match(r"The strongest links of region (\w)", caption)[1]
    assert f"→ {region} at lag 3" in caption
    assert re.search(rf"{region} → \w at lag 2", caption)


def test_models_are_compared(sea):
    fields = ["nao", "gyre", "mixing", "inflow", "nutrient", "bloom"]
    dialog = dialog_of("causalstudy", INPUT=str(sea / "models.csv"), FIELDS=fields, BOOTSTRAP=20)
    start(dialog)()
    graphs, comparison = sorted(resultsList.getResults()[-2:], key=lambda result: result.name)
    assert graphs.name == "Report: Causal discovery"
    first_figure(graphs.filename, "graphs")
    first_figure(comparison.filename, "comparison")
    assert max(layer_named("Ranking").getFeatures(), key=lambda row: row["rank"])["group"] == "Skua"


def test_a_sediment_map_is_explored(sea, land):
    samples = iface.addVectorLayer(str(sea / "samples.geojson"), "Grab samples", "ogr")
    dialog = dialog_of(
        "sedimentmap",
        INPUT=samples.id(),
        BATHYMETRY=iface.addRasterLayer(str(sea / "bathymetry.tif"), "Bathymetry").id(),
        PREDICTORS=[str(sea / "bed_stress.tif")],
        TREES=50,
    )
    picture(dialog, "sediment_dialog")
    dialog_title = dialog.algorithm().displayName()
    start(dialog)()
    classes, fractions = layer_named("EUNIS substrate"), layer_named("Sediment fractions")
    group = QgsProject.instance().layerTreeRoot().findGroup(dialog_title)
    assert group.findLayers()[0].layer() is classes
    show_only(classes, land, classes)
    caption = explore(*middle_of(classes))
    picture(iface.mainWindow(), "sediment")
    marked = desktop().explorer.lines.getPoint(0)
    place = iface.mapCanvas().mapSettings().mapToLayerCoordinates(classes, marked)
    assert f"Sand: {value_at(fractions, tuple(place), 2):.1f}% (95% interval" in caption
    assert "with a probability of" in caption
    assert "No sediment is mapped here" in explore(*middle_of(classes, 0.78, 0.03))

"""Runs the main jobs on the example sea, and leaves a QGIS project, map pictures and reports.

Usage: tools/run python -m shelfsea.tools.demo FOLDER
"""

import sys
import textwrap
import time
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsLayoutExporter,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutSize,
    QgsMapLayer,
    QgsMapLayerLegendUtils,
    QgsPrintLayout,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
)
from qgis.PyQt.QtCore import QRectF

from ..processing.example_jobs import example_jobs
from .session import qgis_with_plugin

_MAP_MM = 170
_LEGEND_MM = 100


def run_jobs(folder: Path) -> None:
    """As the Toolbox does, so that the layers arrive in the project named and styled."""
    import processing

    for algorithm, inputs, outputs in example_jobs(folder):
        started = time.perf_counter()
        paths = {name: str(folder / file) for name, file in outputs.items()}
        processing.runAndLoadResults(f"shelfsea:{algorithm}", inputs | paths)
        print(f"{algorithm:16} {time.perf_counter() - started:5.1f} s", flush=True)


def save_picture(
    layer: QgsMapLayer, land: QgsMapLayer, view: QgsReferencedRectangle, path: Path
) -> None:
    """The layer under the coast, beside its legend."""
    layout = QgsPrintLayout(QgsProject.instance())
    layout.initializeDefaults()
    height = _MAP_MM * view.height() / view.width()
    layout.pageCollection().page(0).setPageSize(QgsLayoutSize(_MAP_MM + _LEGEND_MM, height))
    chart = QgsLayoutItemMap(layout)
    chart.attemptSetSceneRect(QRectF(0, 0, _MAP_MM, height))
    chart.setCrs(view.crs())
    chart.zoomToExtent(view)
    chart.setLayers([land, layer])
    legend = QgsLayoutItemLegend(layout)
    legend.setAutoUpdateModel(False)
    legend.model().rootGroup().removeAllChildren()
    node = legend.model().rootGroup().addLayer(layer)
    node.setCustomProperty("legend/title-label", textwrap.fill(layer.metadata().title(), 28))
    if isinstance(layer, QgsRasterLayer):  # Its first entry would be "Band 1 (Gray)".
        entries = len(legend.model().layerOriginalLegendNodes(node))
        QgsMapLayerLegendUtils.setLegendNodeOrder(node, list(range(1, entries)))
        legend.model().refreshLayerLegend(node)
    legend.attemptSetSceneRect(QRectF(_MAP_MM + 1, 2, _LEGEND_MM, height))
    layout.addLayoutItem(chart)
    layout.addLayoutItem(legend)
    QgsLayoutExporter(layout).renderPageToImage(0, dpi=130).save(str(path))


def save_project(folder: Path, project: QgsProject) -> None:
    """With a picture of each map. It opens on the regions, over the bathymetry and the coast."""
    maps = (layer for layer in project.mapLayers().values() if layer.isSpatial())
    layers = {Path(layer.source().split("|")[0]).stem: layer for layer in maps}
    project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    to_view = QgsCoordinateTransform(layers["bathymetry"].crs(), project.crs(), project)
    view = QgsReferencedRectangle(
        to_view.transformBoundingBox(layers["bathymetry"].extent()), project.crs()
    )
    project.viewSettings().setDefaultViewExtent(view)
    for name, layer in layers.items():
        if name != "land":
            save_picture(layer, layers["land"], view, folder / f"{name}.png")
        node = project.layerTreeRoot().findLayer(layer)
        node.setItemVisibilityChecked(name in ("regions", "land", "bathymetry"))
        node.setExpanded(node.itemVisibilityChecked())
    project.write(str(folder / "shelfsea.qgz"))


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with qgis_with_plugin():
        run_jobs(folder)
        project: Any = QgsProject.instance()
        save_project(folder, project)
        project.clear()
    print(f"Open {folder / 'shelfsea.qgz'} in QGIS. The pictures and reports are beside it.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())

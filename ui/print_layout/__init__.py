"""The QGIS print layout of a map sheet. Everything here must run on the main thread."""

from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsLayoutExporter, QgsLayoutRenderContext, QgsProject

from ...algorithms.io.staging import unwritten
from ...algorithms.map_sheet import MapSheet
from ...algorithms.translation import tr
from .layers import SheetLayers
from .sheet import build_layout


def write_pdf(sheet: MapSheet, page_mm: tuple[float, float], path: Path, shown_as: Path) -> None:
    """It uses a temporary project, so that a failure leaves the user's unchanged."""
    project = QgsProject()
    try:
        layers = SheetLayers.of(sheet)
        project.addMapLayers(layers.all, False)
        layout = build_layout(sheet, layers, page_mm, project)
        project.layoutManager().addLayout(layout)
        settings = QgsLayoutExporter.PdfExportSettings()
        settings.appendGeoreference = settings.exportMetadata = False
        settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
        flags: Any = QgsLayoutRenderContext.Flag  # By the names that older QGIS has too.
        settings.flags = type(settings.flags)(
            flags.FlagAntialiasing | flags.FlagLosslessImageRendering
        )
        result = QgsLayoutExporter(layout).exportToPdf(str(path), settings)
    finally:
        project.clear()
    # Qt reports success also when the disk fills up.
    if result != QgsLayoutExporter.ExportResult.Success or b"%%EOF" not in path.read_bytes()[-8:]:
        raise unwritten(shown_as, tr("the PDF is incomplete"))


def add_to_project(sheet: MapSheet, page_mm: tuple[float, float], project: QgsProject) -> str:
    """With its own layers, in a group that is switched off. Gives the layout's name.

    An earlier layout of that name stays, since the user may have edited it.
    """
    manager, title = project.layoutManager(), " ".join(sheet.title.split())
    names = (title if number == 1 else f"{title} ({number})" for number in count(1))
    name = next(name for name in names if manager.layoutByName(name) is None)
    layers = SheetLayers.of(sheet)
    project.addMapLayers(layers.all, False)
    group = project.layerTreeRoot().addGroup(tr("Layout: {name}", name=name))
    for layer in layers.all:
        group.addLayer(layer)
    group.setItemVisibilityChecked(False)
    group.setExpanded(False)
    layout = build_layout(sheet, layers, page_mm, project)
    layout.setName(name)
    manager.addLayout(layout)
    return name

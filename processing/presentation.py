"""Gives an output its name, style and metadata: in its file, and when QGIS loads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ..algorithms.translation import tr
from ..ui.recipe import Recipe
from ..ui.styles import Style


@dataclass(frozen=True)
class Presentation:
    title: str
    style: Style | None
    algorithm_title: str
    settings: list[tuple[str, str]]
    recipe: Recipe

    def layer_name(self, destination: str | None) -> str:
        """With the file's name, if the user chose one: that tells the rows of a batch apart."""
        if destination is None or Path(destination).is_relative_to(QgsProcessingUtils.tempFolder()):
            return self.title
        return f"{self.title} [{Path(destination).stem}]"

    def apply(self, layer: QgsMapLayer, folder: Path | None = None) -> None:
        self.recipe.attach(layer, folder)
        if self.style is not None:
            self.style.apply(layer)
        metadata = layer.metadata()
        metadata.setTitle(self.title)
        origin = tr("Made by Shelf Sea: {algorithm}", algorithm=self.algorithm_title)
        metadata.setAbstract("\n".join([origin, *(f"{k}: {v}" for k, v in self.settings)]))
        layer.setMetadata(metadata)

    def store(self, path: Path, folder: Path) -> None:
        """Save the style where QGIS looks for it whenever the file is opened, in `folder`."""
        if self.style is None or path.suffix.lower() == ".csv":
            return
        layer = _open_quietly(path) if _is_geotiff(path) else QgsVectorLayer(str(path))
        if path.suffix.lower() == ".gpkg":
            self.store_in_package(layer, path.stem, folder)
        else:
            self.apply(layer, folder)
            layer.saveNamedStyle(str(path.with_suffix(".qml")))

    def store_in_package(self, layer: Any, name: str, folder: Path | None = None) -> None:
        if self.style is not None:
            self.apply(layer, folder)
            # QGIS 3.44 added the second form, and warns of the first.
            save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
            save(name, self.title, True, "")

    def renew(self, layer: QgsMapLayer, destination: Path) -> None:
        """For a layer whose file was replaced. A name that the user gave it stays."""
        # What follows a colon is the band's name, which changes as the user steps through them.
        earlier_title = layer.metadata().title().partition(":")[0]
        if Recipe.of(layer) and earlier_title and layer.name().startswith(earlier_title):
            layer.setName(self.layer_name(str(destination)))
        self.apply(layer)

    def on_loading(
        self,
        context: QgsProcessingContext,
        layer_id: str,
        details: QgsProcessingContext.LayerDetails,
    ) -> None:
        details.forceName = True
        details.groupName = self.algorithm_title
        opened = None
        if details.outputName and _is_geotiff(Path(layer_id)):
            # The Toolbox then takes this layer, and does not open the file itself.
            opened = context.temporaryLayerStore().addMapLayer(_open_quietly(Path(layer_id)))
        details.setPostProcessor(_Styler(self, opened.id() if opened else ""))
        context.addLayerToLoadOnCompletion(layer_id, details)


def _is_geotiff(path: Path) -> bool:
    return path.suffix.lower() in (".tif", ".tiff")


def _open_quietly(path: Path) -> QgsRasterLayer:
    """QGIS first tries a style of its own, whose statistics fail on a constant or empty band."""
    from osgeo import gdal

    with gdal.quiet_errors():
        return QgsRasterLayer(str(path))


# QGIS keeps only the C++ half of a post-processor. Without this, styles apply only sometimes.
_waiting: set["_Styler"] = set()


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, presentation: Presentation, opened_id: str) -> None:
        super().__init__()
        self._presentation, self._opened_id = presentation, opened_id
        _waiting.add(self)

    def postProcessLayer(self, layer: Any, context: QgsProcessingContext, feedback: Any) -> None:
        self._presentation.apply(layer)
        layer.triggerRepaint()
        # It is left over, and holds the file open, if the project had a layer of that file.
        context.temporaryLayerStore().removeMapLayer(self._opened_id)
        _waiting.discard(self)

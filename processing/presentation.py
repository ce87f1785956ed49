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
from ..ui.styles import Style
from .recipe import Recipe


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
        is_raster = path.suffix.lower() in (".tif", ".tiff")
        layer = QgsRasterLayer(str(path)) if is_raster else QgsVectorLayer(str(path))
        self.apply(layer, folder)
        if path.suffix.lower() == ".gpkg":
            layer.saveStyleToDatabaseV2(path.stem, self.title, True, "")
        else:
            layer.saveNamedStyle(str(path.with_suffix(".qml")))

    def on_loading(
        self,
        context: QgsProcessingContext,
        layer_id: str,
        details: QgsProcessingContext.LayerDetails,
    ) -> None:
        details.forceName = True
        details.groupName = self.algorithm_title
        details.setPostProcessor(_Styler(self))
        context.addLayerToLoadOnCompletion(layer_id, details)


# QGIS keeps only the C++ half of a post-processor. Without this, styles apply only sometimes.
_waiting: set["_Styler"] = set()


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation = presentation
        _waiting.add(self)

    def postProcessLayer(self, layer: Any, context: QgsProcessingContext, feedback: Any) -> None:
        self._presentation.apply(layer)
        layer.triggerRepaint()
        _waiting.discard(self)

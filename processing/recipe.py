"""How a layer was made, kept with the layer, so that a click on it can go back to the inputs."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer, QgsProviderRegistry

_PROPERTY = "shelfsea/recipe"


@dataclass(frozen=True)
class Recipe:
    """`values` are plain parameter values, `files` are paths, and `areas` are lon/lat WKT."""

    algorithm: str
    values: dict[str, Any] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)
    areas: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, layer: QgsMapLayer | None) -> "Recipe | None":
        stored = layer.customProperty(_PROPERTY) if layer else None
        if not (layer and stored):
            return None
        recipe, folder = cls(**json.loads(stored)), _folder_of(layer)
        return recipe._with_paths(lambda path: os.path.normpath(Path(folder or "", path)))

    def attach(self, layer: QgsMapLayer, folder: Path | None = None) -> None:
        """Paths are kept relative to the layer's file, or to the `folder` that it is bound for.

        A study can then be moved or passed on whole, and does not tell where it was made.
        """
        base = folder or _folder_of(layer)

        def relative(path: str) -> str:
            return (
                os.path.relpath(path, base) if base and Path(path).anchor == base.anchor else path
            )

        layer.setCustomProperty(_PROPERTY, json.dumps(asdict(self._with_paths(relative))))

    def _with_paths(self, change: Callable[[str], str]) -> "Recipe":
        files = {name: [change(path) for path in paths] for name, paths in self.files.items()}
        return replace(self, files=files)


def file_of(provider: str, source: str) -> str:
    """The file behind a layer's source; empty if it has none."""
    return QgsProviderRegistry.instance().decodeUri(provider, source).get("path") or ""


def _folder_of(layer: QgsMapLayer) -> Path | None:
    path = file_of(layer.providerType(), layer.source())
    return Path(path).absolute().parent if path else None

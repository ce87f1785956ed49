"""How a layer was made, kept with the layer, so that a click on it can go back to the inputs."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer

from ..api.function import keywords_of
from .layer_files import file_of
from .plain_values import keyword_value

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

    def note_cubes(self, sources: Sequence[Any], variables: list[str]) -> None:
        """The files that were found, and the variables that were read from them."""
        of_layers = [source for source in sources if source.crs]
        self.files["INPUT"] = sorted({source.path for source in sources if not source.crs})
        self.files["LAYERS"] = [source.path for source in of_layers]
        self.values["LAYER_CRS"] = [source.crs for source in of_layers]
        self.values["VARIABLES"] = variables

    def cube_keywords(self) -> dict[str, Any]:
        """The gridded series and the mask that were used, for a function of the API."""
        import shapely

        from ..algorithms.io.cubes import CubeSource

        placed = zip(self.files["LAYERS"], self.values["LAYER_CRS"], strict=True)
        return {
            "input": self.files["INPUT"],
            "layers": [CubeSource(path, crs=crs) for path, crs in placed],
            "mask": shapely.from_wkt(self.areas.get("MASK")),
        }

    def keywords_for(self, function: Callable[..., Any]) -> dict[str, Any]:
        """Those of the plain values that a function of the API takes."""
        return {
            name: keyword_value(keyword, self.values[name.upper()])
            for name, keyword in keywords_of(function).items()
            if name.upper() in self.values
        }

    def _with_paths(self, change: Callable[[str], str]) -> "Recipe":
        files = {name: [change(path) for path in paths] for name, paths in self.files.items()}
        return replace(self, files=files)


def _folder_of(layer: QgsMapLayer) -> Path | None:
    path = file_of(layer.providerType(), layer.source())
    return Path(path).absolute().parent if path else None

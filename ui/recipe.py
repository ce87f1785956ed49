"""How a layer was made, kept with the layer, so that a click on it can go back to the inputs."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer, QgsProviderRegistry

from ..algorithms.errors import InputError
from ..algorithms.translation import tr
from ..api.function import keywords_of
from ..api.keywords import Keyword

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


def keyword_value(keyword: Keyword, value: Any) -> Any:
    """From a parameter's plain value: a choice's number gives its word, and text gives a list."""
    if keyword.choices and isinstance(value, list):
        return [keyword.choices[number] for number in value]
    if keyword.choices:
        return keyword.choices[value]
    if not (keyword.is_list and isinstance(value, str)):
        return value
    if keyword.kind is str:
        return words(value)
    try:
        return [float(number) for word in words(value) for number in word.split()]
    except ValueError:
        raise InputError(
            tr(
                '{name} is "{text}". Give numbers with decimal points, separated by commas.',
                name=keyword.name.upper(),
                text=value,
            )
        ) from None


def words(text: str) -> list[str]:
    """Of text that is separated by commas or semicolons."""
    return [word.strip() for word in re.split("[,;]", text) if word.strip()]


def file_of(provider: str, source: str) -> str:
    """The file behind a layer's source; empty if it has none."""
    if source.startswith("{"):  # GeoJSON itself, as in the samples of a print layout.
        return ""
    return QgsProviderRegistry.instance().decodeUri(provider, source).get("path") or ""


def _folder_of(layer: QgsMapLayer) -> Path | None:
    path = file_of(layer.providerType(), layer.source())
    return Path(path).absolute().parent if path else None

"""Writes the algorithm reference from the code: `python -m shelfsea.tools.reference FOLDER`."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from qgis.core import Qgis

from .session import qgis_with_plugin

_KINDS = {
    "boolean": "true or false",
    "crs": "CRS",
    "enum": "choice",
    "fileDestination": "file",
    "folderDestination": "folder",
    "rasterDestination": "raster",
    "sink": "table or layer",
    "source": "table or layer",
    "string": "text",
}
_LISTS = {
    Qgis.ProcessingSourceType.File: "files",
    Qgis.ProcessingSourceType.Raster: "rasters",
    Qgis.ProcessingSourceType.Vector: "tables",
}


def pages(provider: Any) -> dict[str, str]:
    """The text of a page for each group of the Toolbox, by its file name."""
    groups = defaultdict(list)
    for algorithm in provider.algorithms():
        groups[algorithm.groupId()].append(algorithm)
    return {f"{group}.md": _page(algorithms) for group, algorithms in groups.items()}


def _page(algorithms: list[Any]) -> str:
    lines = [
        f"# Reference: {algorithms[0].group()}",
        "",
        "Written from the code by `make reference`. Choices are given by their number.",
    ]
    for algorithm in algorithms:
        lines += ["", f"## {algorithm.displayName()}", "", f"`{algorithm.id()}`"]
        lines += [line for paragraph in algorithm.manual for line in ("", _plain(paragraph))]
        lines += ["", "| Name | Label | Kind | Default | Meaning |", "|---|---|---|---|---|"]
        lines += map(_row, algorithm.parameterDefinitions())
        lines += [
            f"| `{output.name()}` | {output.description()} | result | | |"
            for output in algorithm.outputDefinitions()
            if not output.autoCreated()
        ]
    return "\n".join([*lines, ""])


def _row(parameter: Any) -> str:
    name, default, meaning = f"`{parameter.name()}`", parameter.defaultValue(), parameter.help()
    kind = _KINDS.get(parameter.type(), parameter.type())
    if kind == "multilayer":
        kind = _LISTS[parameter.layerType()]
    elif kind == "choice":
        meaning += " " + "; ".join(f"{i}: {text}" for i, text in enumerate(parameter.options()))
    if kind in ("choice", "field") and parameter.allowMultiple():
        kind += "s"
    if parameter.isDestination():
        kind = f"output {kind}"
    is_optional = parameter.flags() & Qgis.ProcessingParameterFlag.Optional
    shown = f"`{default}`" if default is not None else "" if is_optional else "required"
    return f"| {name} | {_plain(parameter.description())} | {kind} | {shown} | {_plain(meaning)} |"


def _plain(text: str) -> str:
    return "".join(f"\\{letter}" if letter in "*|<" else letter for letter in text)


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with qgis_with_plugin() as provider:
        for name, text in pages(provider).items():
            (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

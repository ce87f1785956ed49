"""Writes the algorithm reference from the code: `python -m shelfsea.tools.reference FOLDER`."""

import re
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgis.core import Qgis

from ..api.function import keywords_of
from ..api.keywords import Keyword, Keywords, explanations
from ..api.result import Result
from ..processing.provider import ALGORITHMS
from .session import qgis_with_plugin

_ENTRY = re.compile(r"^(\w+)\n    (.*)", re.MULTILINE)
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
    toolbox = {f"{group}.md": _page(algorithms) for group, algorithms in groups.items()}
    return toolbox | {"api.md": _api_page()}


def _api_page() -> str:
    """From the docstrings. What every function has is given once."""
    lines = [
        "# Reference: Python API",
        "",
        "Written from the docstrings by `make reference`. [Python API](../python.md) has examples.",
        "",
        "## Every function",
        *_entries("Keyword", explanations(Keywords)),
        *_entries("Result", explanations(Result) | {"report(path=None)": Result.report.__doc__}),
    ]
    shared = explanations(Keywords) | explanations(Result)
    for algorithm in ALGORITHMS:
        summary, *sections = re.split(r"\n\n\w+\n-+\n", algorithm.function.__doc__ or "")
        keywords, results = (
            {name: text for name, text in _ENTRY.findall(section) if name not in shared}
            for section in sections
        )
        defaults = {name: _default(k) for name, k in keywords_of(algorithm.function).items()}
        lines += ["", f"## {algorithm.function.__name__}", "", summary]
        lines += ["", "| Keyword | Default and choices | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {defaults[name]} | {_plain(keywords[name])} |" for name in keywords
        ]
        lines += _entries("Result", results)
    return "\n".join([*lines, ""])


def _entries(heading: str, texts: Mapping[str, Any]) -> list[str]:
    rows = (f"| `{name}` | {_plain(text)} |" for name, text in texts.items())
    return ["", f"| {heading} | Meaning |", "|---|---|", *rows]


def _default(keyword: Keyword) -> str:
    if keyword.is_required:
        return "required"
    shown = "" if keyword.default in (None, "", ()) else f"`{keyword.default!r}`"
    others = [f"`{word!r}`" for word in keyword.choices if word != keyword.default]
    if keyword.is_list and keyword.default == keyword.choices:
        return shown
    return "; ".join(filter(None, [shown, " or ".join(others)]))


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

"""Each layer imports only those below it, and no two folders import each other."""

import ast
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).resolve().parents[1]
FROM_THE_TOP = ("plugin", "processing", "ui", "api", "reports", "dependencies", "algorithms")


def imports_in(path):
    """Of Shelf Sea's own modules, as tuples of names, wherever in the file they stand."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*package[: len(package) + 1 - node.level], *(node.module or "").split("."))
            yield from ((*filter(None, base), name.name) for name in node.names)


@pytest.fixture(scope="module")
def imports():
    paths = [ROOT / "plugin.py", *(p for top in FROM_THE_TOP for p in (ROOT / top).rglob("*.py"))]
    found = [(p.relative_to(ROOT).with_suffix("").parts, to) for p in paths for to in imports_in(p)]
    assert len(found) > 1000
    return found


def test_a_layer_imports_only_those_below_it(imports):
    rank = FROM_THE_TOP.index
    assert [(module, to) for module, to in imports if rank(to[0]) < rank(module[0])] == []


def test_no_folders_import_each_other_at_any_depth(imports):
    """An import joins the two folders, or the folder and the module, at which its paths part."""
    graph = nx.DiGraph()
    for module, to in imports:
        parting = (i for i, (a, b) in enumerate(zip(module, to, strict=False)) if a != b)
        if (depth := next(parting, None)) is not None:
            graph.add_edge("/".join(module[: depth + 1]), "/".join(to[: depth + 1]))
    circles = (c for c in nx.strongly_connected_components(graph) if len(c) > 1)
    assert [circle for circle in circles if any((ROOT / name).is_dir() for name in circle)] == []


def test_processing_imports_no_method(imports):
    """Each folder of algorithms/ holds methods, except io/."""
    folders = {path.name for path in (ROOT / "algorithms").iterdir() if path.is_dir()}
    methods = {("algorithms", name) for name in folders - {"io"}}
    assert [(m, to) for m, to in imports if m[0] == "processing" and to[:2] in methods] == []


def test_the_forest_knows_nothing_of_sediment(imports):
    reached = {to[:2] for module, to in imports if module[:2] == ("algorithms", "forest")}
    assert reached
    assert reached & {("algorithms", "sediment"), ("algorithms", "io")} == set()

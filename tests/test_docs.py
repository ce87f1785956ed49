"""The examples in the manual and in docstrings run, links work, and the reference is today's."""

import doctest
import importlib
import re
import subprocess

import pytest

from shelfsea.tests.sources import module_name, sources
from shelfsea.tests.support import ROOT, TOOLS_RUN
from shelfsea.tools.reference import pages
from shelfsea.ui.manual import anchor_of

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
MAKES_THE_SEA = "qgis_process run shelfsea:exampledata -- OUTPUT=sea\n"


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return "".join(block for block in blocks if "qgis_process run" in block)


@pytest.mark.parametrize("page", [*filter(commands_in, PAGES)], ids=lambda page: page.name)
def test_the_commands_make_their_outputs(page, example, tmp_path):
    commands = commands_in(page)
    if MAKES_THE_SEA not in commands:
        (tmp_path / "sea").symlink_to(example)
    done = subprocess.run(
        [TOOLS_RUN, "bash", "-ec", commands], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    outputs = re.findall(r"OUTPUT\w*=(\S+)", commands)
    assert outputs
    assert [name for name in outputs if not (tmp_path / name).exists()] == []


def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert (failed, attempted > 0) == (0, True)


def test_the_reference_is_up_to_date(provider):
    written = {p.name: p.read_text(encoding="utf-8") for p in (ROOT / "docs/reference").iterdir()}
    assert written == pages(provider), "run `make reference`"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return set(map(anchor_of, headings))


def test_links_and_pictures_exist():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


@pytest.mark.parametrize(
    "name", [module_name(path) for path in sources() if ">>>" in path.read_text(encoding="utf-8")]
)
def test_examples_in_docstrings(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert (failed, attempted > 0) == (0, True)

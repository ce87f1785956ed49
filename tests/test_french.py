"""The French catalogue follows the source, and scripts run the same in French."""

import ast
import gettext
import json
import re
import subprocess
from string import Formatter

import pytest
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo

from shelfsea.algorithms.translation import tr, use_language
from shelfsea.tests.sources import sources
from shelfsea.tests.support import TOOLS_RUN, qgis_process, table_of
from shelfsea.tools.messages import TEMPLATE, read_catalogue, source_strings

CATALOGUE = TEMPLATE.parent / "fr" / "LC_MESSAGES" / "shelfsea.po"
REMEDY = "Run `make messages`, translate what is empty or fuzzy in shelfsea.po, and run it again."


@pytest.fixture(scope="module")
def french():
    """Each English string with its translation, which is empty if it is fuzzy."""
    return {m.id: "" if m.fuzzy else m.string for m in read_catalogue(CATALOGUE) if m.id}


@pytest.fixture
def in_french(monkeypatch):
    """Qt reads the name alone, so the system need not have this locale."""
    monkeypatch.setenv("LC_ALL", "fr_FR.UTF-8")


def placeholders(text):
    return sorted(part[1:] for part in Formatter().parse(text) if part[1] is not None)


def test_every_string_is_translated_and_none_is_left_over(french):
    strings = source_strings()
    assert sorted(text for text in strings if not french.get(text)) == [], REMEDY
    assert sorted(french.keys() - strings) == [], REMEDY


def test_placeholders_keep_their_names_and_formats(french):
    changed = [new for old, new in french.items() if new and placeholders(old) != placeholders(new)]
    assert changed == []


def test_parameter_names_and_file_patterns_are_kept(french, provider):
    names = {p.name() for a in provider.algorithms() for p in a.parameterDefinitions()}

    def typed(text):
        return names.intersection(re.findall(r"\w+", text)), re.findall(r"\*\.[\w*]+|;;", text)

    assert [new for old, new in french.items() if new and typed(old) != typed(new)] == []


def test_the_compiled_catalogue_and_the_template_agree_with_it(french):
    with CATALOGUE.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    stale = [old for old, new in french.items() if compiled.gettext(old) != (new or old)]
    assert stale == [], REMEDY
    assert {m.id for m in read_catalogue(TEMPLATE) if m.id} == french.keys(), REMEDY


def test_help_is_french_and_its_names_are_not(provider, in_french):
    command = [TOOLS_RUN, "qgis_process", "--json", "help", "shelfsea:regions"]
    shown = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert shown["algorithm_details"]["name"] == "Régions connectées"
    assert shown["algorithm_details"]["short_description"].startswith("Découpe la mer")
    assert shown["parameters"]["CLUSTERS"]["description"] == "Nombre de clusters"

    english = provider.algorithm("regions")
    assert shown["parameters"].keys() == {p.name() for p in english.parameterDefinitions()}
    assert shown["outputs"].keys() == {output.name() for output in english.outputDefinitions()}


def test_an_error_is_french(in_french, tmp_path):
    printed = qgis_process("regions", succeeds=False, OUTPUT=tmp_path / "regions.tif")
    assert "Indiquez des fichiers dans INPUT, ou des couches dans LAYERS." in printed


def test_a_model_gives_the_same_outputs_in_french(run, example, in_french, tmp_path):
    tables = ("OUTPUT", "OUTPUT_LINKS", "OUTPUT_RANKING")

    def parameters(language):
        return {
            "INPUT": example / "models.csv",
            "FIELDS": "nao;gyre;mixing",
            "TAU_MAX": 1,
            **{name: tmp_path / f"{language}_{name}.csv" for name in tables},
        }

    english = run("causalstudy", **parameters("en"))
    report = tmp_path / "report.html"
    results = qgis_process("causalstudy", **parameters("fr"), OUTPUT_REPORT=report)

    assert results.keys() == {name for name in english if not name.startswith("CHILD_")}
    for name in tables:
        assert table_of(results[name]).equals(table_of(english[name])), name
    assert "<h1>Comparaison de graphes causaux</h1>" in report.read_text(encoding="utf-8")


def test_only_literal_text_is_translated():
    """Anything else would be missed when the strings are gathered."""
    computed = [
        f"{path.name}:{node.lineno}"
        for path in sources()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "tr"
        and not isinstance(node.args[0], ast.Constant)
    ]
    assert computed == []


def test_a_catalogue_translates_messages(tmp_path):
    catalogue = Catalog("fr")
    catalogue.add("{name} is empty.", "{name} est vide.")
    (tmp_path / "fr" / "LC_MESSAGES").mkdir(parents=True)
    with (tmp_path / "fr" / "LC_MESSAGES" / "shelfsea.mo").open("wb") as file:
        write_mo(file, catalogue)
    try:
        use_language("fr_FR", tmp_path)
        assert tr("{name} is empty.", name="{sst}") == "{sst} est vide."
    finally:
        use_language("en")

"""Dialogs offer the true fields of files that QGIS misreads or cannot open."""

import pytest

from shelfsea.tests.desktop.dialogs import choose, options_of, run_batch
from shelfsea.tests.desktop.user import dialog_of, start, widget_of
from shelfsea.tests.support import table_of
from shelfsea.tests.tables.files import GRABS, buoy, pangaea


@pytest.mark.parametrize("name", ["grabs.tab", "grabs.tsv"])
def test_grain_sizes_are_preselected_under_a_long_comment(tmp_path, name):
    (path := tmp_path / name).write_text(pangaea(GRABS), "utf-8")
    dialog = dialog_of("classifysamples", INPUT=str(path), OUTPUT=str(tmp_path / "out.csv"))
    assert widget_of(dialog, "MUD").parameterValue() == ["mud"]
    assert start(dialog)()["CLASSIFIED"] == len(GRABS)


def test_a_batch_picks_fields_from_a_buoys_file(tmp_path):
    (path := tmp_path / "buoy.txt").write_text(buoy())

    def fill(_, cells, context):
        cells["INPUT"].setParameterValue(str(path), context)
        picker = options_of(cells["FIELDS"].wrappedWidget())
        choose(picker, "wind", "sst")

    run_batch("causaldiscovery", [tmp_path / "a.csv", tmp_path / "b.csv"], fill)
    assert set(table_of(tmp_path / "b.csv").source) == {"wind", "sst"}

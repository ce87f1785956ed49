"""Parameter widgets that know the data, in the standard dialog, batch mode and the modeler."""

import pytest
import shapely
from processing.modeler.ModelerParametersDialog import ModelerParametersDialog
from qgis.core import (
    QgsField,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProject,
    QgsVectorLayer,
)
from qgis.gui import QgsProcessingModelerParameterWidget
from qgis.PyQt.QtCore import QMetaType, Qt, QTimer
from qgis.PyQt.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QPushButton,
    QToolButton,
    QWidget,
)
from qgis.utils import iface

from shelfsea.tests.desktop.dialogs import (
    algorithm,
    choose,
    options_of,
    picker_of,
    rows_of,
    run_batch,
)
from shelfsea.tests.desktop.user import (
    dialog_of,
    picture,
    start,
    wait_for,
    widget_of,
)
from shelfsea.tests.support import bands_of, polygon_layer, table_of


def add_file(dialog, path):
    def pick():
        (files,) = (w for w in QApplication.topLevelWidgets() if isinstance(w, QFileDialog))
        files.findChild(QLineEdit).setText(str(path))
        files.findChild(QDialogButtonBox).accepted.emit()

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    widget_of(dialog, "INPUT").wrappedWidget().findChild(QToolButton).click()
    children = dialog.findChildren(QWidget)
    panel = next(w for w in children if w.inherits("QgsProcessingMultipleSelectionPanelWidget"))
    QTimer.singleShot(300, pick)
    buttons = {button.text().replace("&", ""): button for button in panel.findChildren(QPushButton)}
    buttons["Add File(s)…"].click()
    buttons["OK"].click()


def test_variables_and_period_are_picked_from_the_files(sea):
    dialog = dialog_of("lengthscales")
    add_file(dialog, sea / "ocean.nc")
    picker = options_of(widget_of(dialog, "VARIABLES").wrappedWidget())
    assert ["nitrate", "Nitrate", "mmol m-3", "730"] in [row[:4] for row in rows_of(picker)]
    picker.tick(["temperature", "nitrate"])
    picture(picker, "variables")
    picker.accept()
    picker = options_of(widget_of(dialog, "END").wrappedWidget())
    assert rows_of(picker)[-1] == ["2002-12-31"]
    choose(picker, "2001-03-31")
    picture(dialog, "dialog")
    assert widget_of(dialog, "END").parameterValue() == "2001-03-31"
    names = {band.split()[0] for band in bands_of(start(dialog)()["OUTPUT"])}
    assert names == {"temperature", "nitrate"}


def test_a_depth_is_picked_from_the_levels(tmp_path):
    from shelfsea.tests.indices.synthetic import DEPTH_M, EDGES_M, field, months, save

    cube = field("no3", DEPTH_M[None, :, None, None], months(1), "mmol m-3", edges=EDGES_M)
    dialog = dialog_of(
        "regionseries", INPUT=[*map(str, save(tmp_path / "model", cube)[0].iterdir())]
    )
    picker = options_of(widget_of(dialog, "DEPTH").wrappedWidget())
    *levels, bottom = (depth for depth, _ in rows_of(picker))
    assert (list(map(float, levels)), bottom) == (pytest.approx(DEPTH_M), "bottom")
    choose(picker, rows_of(picker)[2][0])
    start(dialog)()
    (series,) = QgsProject.instance().mapLayers().values()
    assert next(series.getFeatures())["no3"] == pytest.approx(DEPTH_M[2])


def test_a_file_without_series_is_named_in_the_list(sea):
    dialog = dialog_of("regions", INPUT=[str(sea / "land.geojson")])
    picker = picker_of(widget_of(dialog, "VARIABLES").wrappedWidget())
    wait_for(lambda: "Reading" not in picker.message.text())
    assert "land.geojson" in picker.message.text()
    assert rows_of(picker) == []
    picker.reject()
    dialog.close()


@pytest.mark.parametrize("key", ["classifysamples", "sedimenttrain", "sedimentmap"])
def test_grain_size_fields_follow_the_layer(key):
    layers = [
        QgsVectorLayer("Point?" + "&".join(f"field={name}" for name in fields), "grabs", "memory")
        for fields in (("Mud_pc", "Sand_pc", "Gravel_pc"), ("CLAY", "SILT", "SAND", "GRAVEL"))
    ]
    QgsProject.instance().addMapLayers(layers)
    iface.setActiveLayer(layers[0])
    dialog = dialog_of(key)
    assert widget_of(dialog, "GRAVEL").parameterValue() == ["Gravel_pc"]
    widget_of(dialog, "INPUT").setParameterValue(layers[1].id(), dialog.processingContext())
    assert widget_of(dialog, "MUD").parameterValue() == ["CLAY", "SILT"]
    dialog.close()


def test_a_batch_picks_from_each_rows_files_and_runs(sea, tmp_path):
    def fill(variable, cells, context):
        cells["INPUT"].setParameterValue([str(sea / "ocean.nc")], context)
        cells["COARSEN"].setParameterValue(3, context)
        choose(options_of(cells["VARIABLES"].wrappedWidget()), variable)

    names = run_batch("regions", [tmp_path / "salinity.tif", tmp_path / "oxygen.tif"], fill)
    assert names == {"Clusters: salinity [salinity]", "Clusters: oxygen [oxygen]"}
    assert list(bands_of(tmp_path / "oxygen.tif")) == ["oxygen"]


def test_a_model_runs_as_a_batch(sea, tmp_path):
    def fill(driver, cells, context):
        cells["INPUT"].setParameterValue(str(sea / "models.csv"), context)
        cells["FIELDS"].setParameterValue([driver, "bloom"], context)

    names = run_batch("causalstudy", [tmp_path / "mixing.csv", tmp_path / "nutrient.csv"], fill)
    assert names == {"Dissimilarity [mixing]", "Dissimilarity [nutrient]"}
    assert len(table_of(tmp_path / "nutrient.csv")) == 10


def test_a_step_in_the_modeler_picks_from_its_files(sea):
    model = QgsProcessingModelAlgorithm()
    child = QgsProcessingModelChildAlgorithm("shelfsea:regions")
    files = QgsProcessingModelChildParameterSource.fromStaticValue([str(sea / "ocean.nc")])
    child.addParameterSources("INPUT", [files])
    dialog = ModelerParametersDialog(algorithm("regions"), model, model.addChildAlgorithm(child))
    dialog.show()
    widgets = dialog.findChildren(QgsProcessingModelerParameterWidget)
    widget = next(w for w in widgets if w.parameterDefinition().name() == "VARIABLES")
    choose(options_of(widget), "salinity", "nitrate")
    (source,) = dialog.createAlgorithm().parameterSources()["VARIABLES"]
    assert set(source.staticValue().split(",")) == {"salinity", "nitrate"}
    dialog.close()


@pytest.mark.parametrize(
    ("key", "step"), [("sedimentmap", "sedimenttrain"), ("regioncausality", "regions")]
)
def test_a_step_keeps_the_model_inputs_that_feed_its_choosers(key, step):
    def inputs_of(child):
        sources = child.parameterSources().items()
        return {
            name: found[0].parameterName() for name, found in sources if found[0].parameterName()
        }

    model = algorithm(key)
    dialog = ModelerParametersDialog(algorithm(step), model, step)
    assert inputs_of(dialog.createAlgorithm()) == inputs_of(model.childAlgorithm(step)) != {}
    dialog.close()


def test_the_comparison_takes_a_raster_and_polygons(sea):
    areas = QgsProject.instance().addMapLayer(polygon_layer(shapely.box(-38, 44, -34, 48).wkt))
    areas.dataProvider().addAttributes([QgsField("name", QMetaType.Type.QString)])
    areas.updateFields()
    areas.dataProvider().changeAttributeValues({1: {0: "West"}})
    regions = iface.addRasterLayer(str(sea / "true_regions.tif"), "Regions")
    field = areas.fields().names()[0]
    dialog = dialog_of(
        "comparemaps", INPUT=regions.id(), REFERENCE=areas.id(), REFERENCE_FIELD=field
    )
    assert widget_of(dialog, "REFERENCE_FIELD").parameterValue() == [field]
    assert not widget_of(dialog, "INPUT_FIELD").parameterValue()
    assert start(dialog)()["CELLS"] > 0

"""Choosers and the batch dialog. Unlike user.py, this needs the plugin to be installed."""

from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from qgis.core import (
    QgsApplication,
    QgsProject,
)
from qgis.PyQt.QtWidgets import (
    QToolButton,
)
from qgis.utils import iface

from shelfsea.tests.desktop.user import (
    wait_for,
)
from shelfsea.ui.choosers.picker import Picker


def algorithm(key):
    return QgsApplication.processingRegistry().createAlgorithmById(f"shelfsea:{key}")


def picker_of(widget):
    """Press the button beside a chooser."""
    next(b for b in widget.findChildren(QToolButton) if b.text() == "…").click()
    return next(p for p in widget.findChildren(Picker) if p.isVisible())


def options_of(widget):
    picker = picker_of(widget)
    wait_for(picker.list.topLevelItemCount)
    return picker


def rows_of(picker):
    items = map(picker.list.topLevelItem, range(picker.list.topLevelItemCount()))
    return [[item.text(column) for column in range(item.columnCount())] for item in items]


def choose(picker, *values):
    picker.tick(values)
    picker.accept()


def run_batch(key, outputs, fill):
    """A row for each of two outputs, whose other cells `fill` sets. Gives the layers' names."""
    dialog = BatchAlgorithmDialog(algorithm(key), iface.mainWindow())
    dialog.show()
    panel, context = dialog.mainWidget(), dialog.processingContext()
    panel.addRow()
    for row, (wrappers, output) in enumerate(zip(panel.wrappers, outputs, strict=True)):
        cells = {wrapper.parameterDefinition().name(): wrapper for wrapper in wrappers if wrapper}
        fill(output.stem, cells, context)
        cell = panel.tblParameters.cellWidget(row + 1, panel.parameter_to_column["OUTPUT"])
        cell.setValue(str(output))
    panel.checkLoadLayersOnCompletion.setChecked(True)
    dialog.runAlgorithm()
    wait_for(dialog.runButton().isEnabled)
    dialog.close()
    return {layer.name() for layer in QgsProject.instance().mapLayers().values()}

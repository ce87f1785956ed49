"""The chooser as a Processing widget, for the standard dialog, batch mode and the modeler."""

import re
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingParameterDefinition,
    QgsProcessingParameters,
    QgsProject,
    QgsRasterLayer,
)
from qgis.gui import (
    QgsAbstractProcessingParameterWidgetWrapper,
    QgsProcessingModelerParameterWidget,
    QgsProcessingParameterWidgetFactoryInterface,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject
from qgis.PyQt.QtWidgets import (
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QToolButton,
    QWidget,
)

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.sediment.field_names import WORDS_FOR, guess_fields
from ...algorithms.translation import tr
from . import WIDGET_TYPE
from .fields import Fields
from .options import OF_CUBES, Options
from .picker import Picker

# QGIS 3.44 cuts a Python wrapper and its widget off from their C++ halves as it hands them out.
# Those go on calling them, so the small Python halves are kept for good, and reach C++ by address.
_kept: list[QObject] = []


class ChooserFactory(QgsProcessingParameterWidgetFactoryInterface):
    def parameterType(self) -> str:
        return WIDGET_TYPE

    def createWidgetWrapper(self, parameter: Any, kind: Any) -> "Chooser":
        return Chooser(parameter, kind)


class Chooser(QgsAbstractProcessingParameterWidgetWrapper):
    """Its metadata names what it offers: a key of `OF_CUBES`, a grain size or "fields"."""

    def __init__(self, parameter: QgsProcessingParameterDefinition, kind: Any) -> None:
        super().__init__(parameter, kind)
        self._address = sip.unwrapinstance(self)
        _kept.append(self)
        self._label, self._tooltip = parameter.description(), parameter.toolTip()
        self._offers = parameter.metadata()["widget_wrapper"]["offers"]
        self._is_of_fields = self._offers not in OF_CUBES
        self._separator = ";" if self._is_of_fields else ","
        self._table = getattr(parameter, "parentLayerParameterName", lambda: "INPUT")()
        # Weakly, or they would outlive their dialog.
        self._siblings: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._guess = ""

    def createWidget(self) -> QWidget:
        self.line = QLineEdit(clearButtonEnabled=True)
        self.line.textChanged.connect(lambda: self._announce())
        button = QToolButton(text="…", toolTip=tr("Choose from what is in the input"))
        button.clicked.connect(lambda: self._open_picker())
        widget = QWidget(toolTip=self._tooltip)
        layout = QHBoxLayout(widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.line)
        layout.addWidget(button)
        _kept.append(widget)
        return widget

    def setWidgetValue(self, value: Any, context: Any) -> None:
        parts = value if isinstance(value, list) else [value]
        self.line.setText(self._separator.join(str(p) for p in parts if p or p == 0))

    def widgetValue(self) -> Any:
        text = self.line.text().strip()
        if self._is_of_fields:
            return self._present() or None
        # A depth may be typed with a decimal comma.
        return (text.replace(",", ".") if self._offers == "depth" else text) or None

    def postInitialize(self, wrappers: Any) -> None:
        self._siblings.update({w.parameterDefinition().name(): w for w in wrappers})
        if self._offers in WORDS_FOR:
            if samples := self._siblings.get(self._table):
                samples.widgetValueHasChanged.connect(lambda: self._preselect())
            self._preselect()

    def _announce(self) -> None:
        wrapper = sip.wrapinstance(self._address, QgsAbstractProcessingParameterWidgetWrapper)
        wrapper.widgetValueHasChanged.emit(wrapper)

    def _open_picker(self) -> None:
        several = self._is_of_fields or self._offers == "variables"
        picker = Picker(self.line, self._label, several, self._present())
        picker.accepted.connect(lambda: self.line.setText(self._separator.join(picker.chosen())))
        picker.finished.connect(picker.deleteLater)
        if self._is_of_fields:
            self._offer_fields(picker)
        elif inputs := self._cube_inputs():
            picker.load(partial(_cube_options, self._offers, inputs))
        else:
            # As in a model, whose files are known only when it runs.
            picker.say(tr("No input is chosen yet. Choose it first, or read the list from a file."))
            browse = picker.buttons.addButton(
                tr("From a File…"), QDialogButtonBox.ButtonRole.ActionRole
            )
            browse.clicked.connect(partial(self._browse, picker))
        picker.open()

    def _browse(self, picker: Picker) -> None:
        if paths := QFileDialog.getOpenFileNames(picker)[0]:
            picker.load(partial(_cube_options, self._offers, [(path, "") for path in paths]))

    def _offer_fields(self, picker: Picker) -> None:
        try:
            names = self._fields().true_names()
        except (InputError, OSError, ImportError) as error:
            picker.say(str(error))
            return
        if names:
            picker.offer(([tr("Field")], [(name,) for name in names]))
            picker.tick(self._present() or guess_fields(names).get(self._offers, []))
        else:
            picker.say(tr("No input is chosen yet. Choose it first, or type the fields' names."))

    def _preselect(self) -> None:
        """Fill in the guessed fields, unless the user chose some that the layer still has."""
        fields, present = self._fields(), self._present()
        names = fields.of_layer
        if not any(guess_fields(names).values()):  # QGIS may have missed the header.
            with suppress(InputError, OSError, ImportError):
                names = fields.true_names()
        if names and (
            self.line.text() == self._guess or not set(present) <= set(names) or not present
        ):
            self._guess = self._separator.join(guess_fields(names)[self._offers])
            self.line.setText(self._guess)

    def _present(self) -> list[str]:
        return [
            word.strip() for word in re.split(self._separator, self.line.text()) if word.strip()
        ]

    def _fields(self) -> Fields:
        found = self._sibling(self._table)
        return Fields.of(*found, _context()) if found else Fields([], None)

    def _cube_inputs(self) -> list[tuple[str, str]]:
        """Each source with the CRS of its layer."""
        context, inputs = _context(), []
        if found := self._sibling("INPUT"):
            inputs += [
                (path, "") for path in QgsProcessingParameters.parameterAsFileList(*found, context)
            ]
        if found := self._sibling("LAYERS"):
            layers = QgsProcessingParameters.parameterAsLayerList(*found, context)
            inputs += [
                (x.source(), x.crs().toWkt()) for x in layers if isinstance(x, QgsRasterLayer)
            ]
        return inputs

    def _sibling(self, name: str) -> tuple[QgsProcessingParameterDefinition, Any] | None:
        """Another parameter of the same dialog or batch row with its value, if it has one."""
        if wrapper := self._siblings.get(name):
            value = wrapper.parameterValue()
            return (wrapper.parameterDefinition(), value) if value else None
        # The modeler gives a widget no list of its siblings, so the window is searched.
        for widget in self.line.window().findChildren(QgsProcessingModelerParameterWidget):
            if widget.parameterDefinition().name() == name:
                sources = widget.value() if isinstance(widget.value(), list) else [widget.value()]
                values = [value for source in sources for value in _fixed_values(source)]
                return (
                    (widget.parameterDefinition(), values[0] if len(values) == 1 else values)
                    if values
                    else None
                )
        return None


def _fixed_values(source: Any) -> list[Any]:
    """What a source in a model holds already: nothing, if it is another step or a model input."""
    if hasattr(source, "staticValue"):
        if source.source() != Qgis.ProcessingModelChildParameterSource.StaticValue:
            return []
        source = source.staticValue()
    return [value for value in (source if isinstance(source, list) else [source]) if value]


def _context() -> QgsProcessingContext:
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def _cube_options(offers: str, inputs: list[tuple[str, str]], progress: Progress) -> Options:
    from ...algorithms.io.cubes import CubeSource, open_cubes

    sources = [CubeSource.of_layer(source, crs) if crs else source for source, crs in inputs]
    return OF_CUBES[offers](open_cubes(sources, progress=progress))

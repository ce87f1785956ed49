"""The map tool and the dock."""

from typing import Any

from qgis.core import (  # type: ignore[attr-defined]
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
)
from qgis.gui import QgsDockWidget, QgsMapToolEmitPoint, QgsRubberBand
from qgis.PyQt.QtCore import QRect, Qt
from qgis.PyQt.QtGui import QColor, QPainter, QPixmap
from qgis.PyQt.QtWidgets import QLabel, QProgressBar, QVBoxLayout, QWidget

from ...algorithms.translation import tr
from ..background import Background
from ..recipe import Recipe
from . import Answer, Question, causal, cube, sediment

_LON_LAT = QgsCoordinateReferenceSystem("EPSG:4326")
_INVITATION = tr(
    "Click on a Shelf Sea result: a connectivity map for that cell's correlations, a sediment map "
    "for its composition, or a region for its causal graph."
)


class Explorer:
    def __init__(self, iface: Any, action: Any) -> None:
        self._iface, self._canvas = iface, iface.mapCanvas()
        self._cubes = cube.CubeExplorer()
        self.tool = QgsMapToolEmitPoint(self._canvas)
        self.tool.setAction(action)
        self.tool.canvasClicked.connect(lambda point, _: self.ask(point))
        self.lines = QgsRubberBand(self._canvas, Qgis.GeometryType.Line)
        self.lines.setColor(QColor("black"))
        self.lines.setIconSize(9)
        self.lines.setWidth(2)
        self.lines.setSecondaryStrokeColor(QColor("white"))

        self.caption = QLabel(_INVITATION, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.picture, self._bar = _Picture(), QProgressBar(visible=False)
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.addWidget(self.caption)
        layout.addWidget(self._bar)
        layout.addWidget(self.picture, 1)
        self.dock = QgsDockWidget(tr("Shelf Sea Explorer"))
        self.dock.setObjectName("ShelfSeaExplorer")
        self.dock.setWidget(content)
        self.dock.closed.connect(self._rest)
        iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock, [], True)

        self.background = Background()
        self.background.progressed.connect(self._bar.setValue)
        self.background.finished.connect(self._show)
        self.background.failed.connect(self._say)

    def activate(self) -> None:
        self._canvas.setMapTool(self.tool)
        self.tool.action().setChecked(True)
        self.dock.setUserVisible(True)

    def remove(self) -> None:
        self._rest()
        self._canvas.scene().removeItem(self.lines)
        self._iface.removeDockWidget(self.dock)
        self.dock.deleteLater()
        self.tool.deleteLater()

    def ask(self, point: QgsPointXY) -> None:
        """`point` is in the canvas's CRS."""
        self.background.cancel()
        crs = self._canvas.mapSettings().destinationCrs()
        try:
            question = self._question(
                QgsCoordinateTransform(crs, _LON_LAT, QgsProject.instance()).transform(point)
            )
        except QgsCsException:  # Beyond the edge of the projected world.
            question = None
        if question is None:
            self._say(_INVITATION)
            return
        self._bar.setValue(0)
        self._bar.show()
        self.background.start(question)

    def _question(self, place: QgsPointXY) -> Question | None:
        """About the current layer, or else the topmost visible one that has something to say."""
        for layer in (self._iface.activeLayer(), *self._canvas.layers()):
            if recipe := Recipe.of(layer):
                for ask in (self._cubes.question, sediment.question, causal.question):
                    if question := ask(layer, recipe, place):
                        return question
        return None

    def _say(self, text: str) -> None:
        self._show(Answer(text, b""))

    def _show(self, answer: Answer) -> None:
        self._bar.hide()
        self.caption.setText(answer.caption)
        self.picture.pixmap = QPixmap()
        self.picture.pixmap.loadFromData(answer.picture)
        self.picture.update()
        is_point = any(line.geom_type == "Point" for line in answer.lines)
        self.lines.reset(Qgis.GeometryType.Point if is_point else Qgis.GeometryType.Line)
        for line in answer.lines:
            self.lines.addGeometry(
                QgsGeometry.fromWkt(line.wkt), QgsCoordinateReferenceSystem(answer.crs)
            )

    def _rest(self) -> None:
        """Closing the dock gives back the memory of what was loaded."""
        self.background.cancel()
        if self.tool.isActive():
            # Left without a map tool, QGIS 3.40 crashes when a vector layer is next selected.
            self._iface.actionPan().trigger()
        self._cubes = cube.CubeExplorer()
        self._say(_INVITATION)


class _Picture(QWidget):
    """Scales a picture to the space that it has."""

    def __init__(self) -> None:
        super().__init__(minimumWidth=380, minimumHeight=300)
        self.pixmap = QPixmap()

    def paintEvent(self, event: Any) -> None:
        size = self.pixmap.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(QRect(self.rect().topLeft(), size), self.pixmap)

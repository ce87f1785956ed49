"""The list from which a chooser is filled."""

from collections.abc import Callable, Collection

from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QProgressBar,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..background import Background
from .options import Options


class Picker(QDialog):
    """With `several`, options are ticked; otherwise one is selected."""

    def __init__(
        self, parent: QWidget, title: str, several: bool, present: Collection[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(680 if several else 520, 420)
        self._several, self._present = several, present
        self.message = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self._bar = QProgressBar(visible=False)
        search = QgsFilterLineEdit()
        search.setShowSearchIcon(True)
        search.setPlaceholderText(tr("Search"))
        search.textChanged.connect(self._filter)
        self.list = QTreeWidget(rootIsDecorated=False, uniformRowHeights=True, headerHidden=True)
        choices = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(choices.Ok | choices.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.button(choices.Ok).setEnabled(False)
        if not several:
            self.list.itemDoubleClicked.connect(self.accept)
        layout = QVBoxLayout(self)
        for widget in (self.message, self._bar, search, self.list, self.buttons):
            layout.addWidget(widget)

        self._background = Background()
        self._background.progressed.connect(self._bar.setValue)
        self._background.finished.connect(self.offer)
        self._background.failed.connect(self.say)
        self.finished.connect(self._background.cancel)

    def load(self, find: Callable[[Progress], Options]) -> None:
        self.say(tr("Reading the files…"))
        self._bar.show()
        self._background.start(find)

    def say(self, text: str) -> None:
        self._bar.hide()
        self.message.setText(text)
        self.message.setVisible(bool(text))

    def offer(self, options: Options) -> None:
        headings, rows = options
        self.say("")
        self.list.clear()
        self.list.setHeaderLabels(headings)
        self.list.setHeaderHidden(False)
        for row in rows:
            QTreeWidgetItem(self.list, list(row))
        self.tick(self._present)
        for column in range(len(headings)):
            self.list.resizeColumnToContents(column)
            self.list.setColumnWidth(column, min(self.list.columnWidth(column), 320))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(True)

    def tick(self, values: Collection[str]) -> None:
        for item in self._items():
            is_among = item.text(0) in values
            if self._several:
                item.setCheckState(
                    0, Qt.CheckState.Checked if is_among else Qt.CheckState.Unchecked
                )
            elif is_among:
                self.list.setCurrentItem(item)

    def chosen(self) -> list[str]:
        if self._several:
            return [i.text(0) for i in self._items() if i.checkState(0) == Qt.CheckState.Checked]
        return [item.text(0) for item in self.list.selectedItems()]

    def _items(self) -> list[QTreeWidgetItem]:
        return [self.list.topLevelItem(row) for row in range(self.list.topLevelItemCount())]

    def _filter(self, text: str) -> None:
        for item in self._items():
            words = " ".join(item.text(column) for column in range(item.columnCount()))
            item.setHidden(text.lower() not in words.lower())

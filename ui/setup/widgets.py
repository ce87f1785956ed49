"""The parts of the set-up check's window."""

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QFontDatabase
from qgis.PyQt.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QPlainTextEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...algorithms.translation import tr
from ...dependencies.check import Finding


def paragraph() -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label


def terminal_text(lines: int) -> QPlainTextEdit:
    text = QPlainTextEdit()
    text.setReadOnly(True)
    text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    text.setFixedHeight((lines + 1) * text.fontMetrics().lineSpacing())
    return text


class CommandBox(QWidget):
    """A command, with a button that copies it."""

    def __init__(self) -> None:
        super().__init__()
        self.text = terminal_text(3)
        copy = QPushButton(tr("Copy"))
        copy.setAutoDefault(False)
        copy.clicked.connect(self._copy)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.text)
        layout.addWidget(copy, alignment=Qt.AlignmentFlag.AlignTop)

    def show_command(self, command: str) -> None:
        self.text.setPlainText(command)
        self.setVisible(bool(command))

    def _copy(self) -> None:
        if clipboard := QApplication.clipboard():
            clipboard.setText(self.text.toPlainText())


class PackageList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setHeaderLabels([tr("Package"), tr("Needed"), tr("Found"), tr("State")])
        self.setRootIsDecorated(False)
        self.setAlternatingRowColors(True)
        self.setMinimumHeight(6 * self.fontMetrics().lineSpacing())
        if header := self.header():
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def show_findings(self, findings: list[Finding]) -> None:
        self.clear()
        for each in findings:
            icon, state = _state(each)
            row = QTreeWidgetItem(self, [each.name, each.requirement.versions, each.version, state])
            row.setIcon(0, QgsApplication.getThemeIcon(icon))


def _state(finding: Finding) -> tuple[str, str]:
    if not finding.is_present:
        return "/mIconCritical.svg", tr("Missing")
    if not finding.is_met:
        return "/mIconWarning.svg", tr("Unsupported version")
    return "/mIconSuccess.svg", tr("In this profile") if finding.is_in_profile else tr("In QGIS")

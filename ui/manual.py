"""Shows the manual that ships with the plugin."""

import re
from pathlib import Path

from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor, QTextTable
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

from ..algorithms.translation import tr

FIRST_PAGE = Path(__file__).parents[1] / "docs" / "index.md"


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Shelf Sea Manual"))
        self.resize(1200, 780)
        self.browser = QTextBrowser(openExternalLinks=True)
        self.browser.sourceChanged.connect(self._space_out)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        for label, go in ((tr("Contents"), self.browser.home), (tr("Back"), self.browser.backward)):
            buttons.addButton(label, QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(go)
        layout = QVBoxLayout(self)
        layout.addWidget(self.browser)
        layout.addWidget(buttons)
        self.browser.setSource(QUrl.fromLocalFile(str(FIRST_PAGE)))

    def _space_out(self, page: QUrl) -> None:
        """Qt sets Markdown's headings and tables too tightly, and gives headings no anchors."""
        document = self.browser.document()
        document.setDocumentMargin(24)
        block = document.begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                spacing = QTextBlockFormat()
                spacing.setTopMargin(22)
                spacing.setBottomMargin(8)
                cursor, anchor = QTextCursor(block), QTextCharFormat()
                cursor.mergeBlockFormat(spacing)
                anchor.setAnchor(True)
                anchor.setAnchorNames([anchor_of(block.text())])
                cursor.movePosition(cursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(anchor)
            block = block.next()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setCellPadding(4)
                style.setBorderCollapse(True)
                frame.setFormat(style)
        self.browser.scrollToAnchor(page.fragment())


def anchor_of(heading: str) -> str:
    """The name by which Markdown links to a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")

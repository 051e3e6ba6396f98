"""The keys, from the actions themselves, and the manual."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QTabWidget,
    QTextBrowser,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from tracker.core.files import ASSETS

MANUAL = ASSETS.parent / "docs" / "window.md"


class Help(QDialog):
    def __init__(self, parent: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(parent, windowTitle="raftrack help")
        self.keys, self.manual = QTreeWidget(rootIsDecorated=False), QTextBrowser(openExternalLinks=True)
        self.keys.setHeaderLabels(["Key", "Command", "What it does"])
        self.keys.setAlternatingRowColors(True)
        for action in (action for action in actions if action.shortcuts()):
            key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            QTreeWidgetItem(self.keys, [key, action.text().replace("&", "").rstrip("…"), action.statusTip()])
        for column in range(3):
            self.keys.resizeColumnToContents(column)
        self.manual.document().setDocumentMargin(14)
        self.manual.sourceChanged.connect(self._go_to_heading)
        self.manual.setSource(QUrl.fromLocalFile(MANUAL))
        self.pages, buttons = QTabWidget(), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.pages.addTab(self.keys, "&Keys")
        self.pages.addTab(self.manual, "&Manual")
        back = buttons.addButton("&Back", QDialogButtonBox.ButtonRole.ResetRole)
        back.setVisible(False)
        back.clicked.connect(self.manual.backward)
        self.manual.backwardAvailable.connect(back.setVisible)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages)
        layout.addWidget(buttons)
        self.resize(min(parent.width() - 30, 900), parent.height() - 50)

    def _go_to_heading(self, url: QUrl) -> None:
        """Qt makes no anchors of Markdown's headings."""
        document = self.manual.document()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == url.fragment():
                self.manual.verticalScrollBar().setValue(
                    round(document.documentLayout().blockBoundingRect(block).top())
                )
                break

"""The panels beside the picture: as many as there is room for."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from tracker.gui.controller import Controller
from tracker.gui.face_panel import FacePanel
from tracker.gui.panels import Details
from tracker.gui.send_panel import SendPanel

PANEL_WIDTHS, PANEL_SHARE = (20, 25), 0.22  # in lines of text, at least and at most; and of the window's width
STAGE_WIDTH = 520  # pixels that are kept for the picture, before a second panel opens


class Sidebar(QWidget):
    def __init__(self, controller: Controller, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._controller, self._opened = controller, list[str]()  # the latest last
        self.face, self.details, self.send = FacePanel(actions["head"]), Details(), SendPanel(controller, actions)
        self._panels: dict[str, QWidget] = {"face": self.face, "details": self.details, "send": self.send}
        row = QHBoxLayout(self, spacing=8)
        row.setContentsMargins(6, 0, 6, 0)
        for panel in self._panels.values():
            row.addWidget(panel)

    def arrange(self, width: int) -> None:
        """For a window of this width. A panel that has no room left is closed, the one opened first going first."""
        preferences, (least, most) = self._controller.preferences, PANEL_WIDTHS
        line = self.fontMetrics().height()
        each = min(max(round(PANEL_SHARE * width), least * line), most * line)
        self._opened = [name for name in dict.fromkeys([*self._opened, *self._panels]) if getattr(preferences, name)]
        if crowded := self._opened[: -max((width - STAGE_WIDTH) // each, 1)]:
            self._controller.change(**dict.fromkeys(crowded, False))
            return
        # Closing comes first, or the window would grow to hold both.
        for name, panel in sorted(self._panels.items(), key=lambda item: item[0] in self._opened):
            panel.setFixedWidth(each)
            panel.setVisible(name in self._opened)
        self.setVisible(bool(self._opened))
        self.face.show_head(preferences.head)
        self.details.inside.setVisible(not (preferences.hidden or self._controller.state.reviewed))
        self.send.refresh()

"""Light and dark palettes, and the icon."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QToolButton

from tracker.model.file import shipped_model
from tracker.outputs.marks import BLUE, YELLOW

STAGE = QColor(22, 24, 28)  # behind the picture, in either theme
ON_STYLE = f"QToolButton {{ background: rgb{BLUE}; color: white; border: 1px solid rgb{BLUE}; padding: 2px }}"
Role = QPalette.ColorRole
PALETTES = {  # window, base, text, dim text
    "light": ("#f0f0f0", "#ffffff", "#1b1b1b", "#8a8a8a"),
    "dark": ("#45484e", "#26282c", "#e8e8e8", "#96999e"),
}


def apply_theme(name: str) -> None:
    """Where the platform cannot switch by itself, the palette is set by hand."""
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    QApplication.styleHints().setColorScheme(schemes.get(name, Qt.ColorScheme.Unknown))
    QApplication.setPalette(QPalette())
    if name in schemes and (QApplication.palette().window().color().lightness() < 128) != (name == "dark"):
        window, base, text, dim = map(QColor, PALETTES[name])
        palette = QPalette(window, window)
        for role in (Role.Base, Role.ToolTipBase):
            palette.setColor(role, base)
        for role in (Role.Text, Role.WindowText, Role.ButtonText, Role.ToolTipText):
            palette.setColor(role, text)
            palette.setColor(QPalette.ColorGroup.Disabled, role, dim)
        palette.setColor(Role.PlaceholderText, dim)
        palette.setColor(Role.Highlight, QColor(*BLUE))
        palette.setColor(Role.HighlightedText, QColor("white"))
        palette.setColor(Role.Accent, QColor(*BLUE))
        QApplication.setPalette(palette)


def mark_when_on(button: QToolButton) -> None:
    """A pressed tool button hardly shows in a dark palette, so it takes the highlight colour."""
    button.toggled.connect(lambda on: button.setStyleSheet(ON_STYLE if on else ""))
    button.setStyleSheet(ON_STYLE if button.isChecked() else "")


def icon() -> QIcon:
    """The mean face's points on a tile."""
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(*BLUE))
        painter.drawRoundedRect(QRectF(2, 2, 124, 124), 26, 26)
        painter.setBrush(QColor(*YELLOW))
        for x, y in shipped_model().mesh.reference[[*range(0, 17, 2), 30, 48, 58, 56, 54, 68, 69]] * 88 + (64, 58):
            painter.drawEllipse(QPointF(x, y), 6, 6)
    return QIcon(pixmap)

"""Light and dark palettes, the buttons' style, and icons."""

import qtawesome
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from tracker.model.file import shipped_model
from tracker.outputs.marks import BLUE, YELLOW, Colour

STAGE = QColor(22, 24, 28)  # behind the picture, in either theme
FAINT = QColor(128, 128, 128, 56)  # grid lines and empty bars, in either theme
# A toggle has an outline while it is off, and is filled while it is on. Other buttons are flat.
BUTTON_STYLE = f"""
QToolBar {{ border: none; spacing: 3px; padding: 3px }}
QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 1px }}
QToolButton[checkable="true"] {{ border-color: rgba(128, 128, 128, 150) }}
QToolButton:hover {{ background: rgba(128, 128, 128, 50) }}
QToolButton:focus {{ border-color: palette(text) }}
QToolButton:pressed {{ background: rgba(128, 128, 128, 100) }}
QToolButton:checked {{ background: rgb{BLUE}; border-color: rgb{BLUE}; color: white }}
QToolButton#record:checked {{ background: #c81414; border-color: #c81414 }}
"""
Role = QPalette.ColorRole
PALETTES = {  # window, button, base, text, dim text
    "light": ("#f0f0f0", "#f0f0f0", "#ffffff", "#1b1b1b", "#8a8a8a"),
    "dark": ("#303339", "#474b53", "#212328", "#e8e8e8", "#85888e"),
}


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def apply_theme(name: str) -> None:
    """Where the platform cannot switch by itself, the palette is set by hand."""
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    QApplication.styleHints().setColorScheme(schemes.get(name, Qt.ColorScheme.Unknown))
    QApplication.setPalette(QPalette())
    if name in schemes and is_dark() != (name == "dark"):
        window, button, base, text, dim = map(QColor, PALETTES[name])
        palette = QPalette(button, window)
        for role in (Role.Base, Role.ToolTipBase):
            palette.setColor(role, base)
        for role in (Role.Text, Role.WindowText, Role.ButtonText, Role.ToolTipText):
            palette.setColor(role, text)
            palette.setColor(QPalette.ColorGroup.Disabled, role, dim)
        palette.setColor(Role.AlternateBase, window)
        palette.setColor(Role.PlaceholderText, dim)
        palette.setColor(Role.Highlight, QColor(*BLUE))
        palette.setColor(Role.HighlightedText, QColor("white"))
        palette.setColor(Role.Accent, QColor(*BLUE))
        palette.setColor(Role.Link, QColor(*BLUE).lighter(170 if name == "dark" else 100))
        QApplication.setPalette(palette)


def quiet() -> QColor:
    """For text that explains."""
    colour = QApplication.palette().text().color()
    colour.setAlpha(175)
    return colour


def ink(colour: Colour) -> QColor:
    """For thin lines and text, which would be lost if pale on white, or deep on black."""
    own = QColor(*colour)
    lightness = max(own.lightnessF(), 0.42) if is_dark() else min(own.lightnessF(), 0.36)
    return QColor.fromHslF(own.hueF(), own.hslSaturationF(), lightness)


def glyph(name: str) -> QIcon:
    """One of the Material Design icons, for the present palette."""
    palette = QApplication.palette()
    text, dim = palette.text().color(), palette.color(QPalette.ColorGroup.Disabled, Role.Text)
    on = dict.fromkeys(("color_on", "color_on_active"), QColor("white"))
    return qtawesome.icon(f"mdi6.{name}", color=text, color_disabled=dim, **on)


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

"""The controls that are always in view."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QListView,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from tracker.core.settings import ALGORITHM_SUMMARIES
from tracker.gui.preferences import MAX_SLIDER, Preferences
from tracker.gui.theme import BUTTON_STYLE
from tracker.gui.widgets import Align, resized

DOWNSCALE_TIP = "Shrinks the picture that the fitter sees. Auto suits it to the face's size."
SMALL = 0.9  # of the usual text, so that every label fits 800 pixels
Index = QModelIndex | QPersistentModelIndex


class Explained(QStyledItemDelegate):
    """Lists each algorithm with its sentence."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = f"{index.row() + 1}   {option.text}\u2028     {ALGORITHM_SUMMARIES[option.text]}"

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return super().sizeHint(option, index) + QSize(16, 10)


class Toolbar(QToolBar):
    def __init__(self, actions: dict[str, QAction]) -> None:
        super().__init__("Tools", movable=False, iconSize=QSize(22, 22), styleSheet=BUTTON_STYLE)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.toggleViewAction().setVisible(False)
        self.algorithm = QComboBox(toolTip="How the points are fitted (keys 1 to 5)", accessibleName="Algorithm")
        self.algorithm.addItems(list(ALGORITHM_SUMMARIES))
        self.algorithm.setView(view := QListView())
        self.algorithm.setItemDelegate(Explained(self))
        view.setMinimumWidth(view.sizeHintForColumn(0))
        self.downscale = QSlider(Qt.Orientation.Horizontal, maximum=MAX_SLIDER, pageStep=5, accessibleName="Downscale")
        self.downscale.setToolTip(f"{DOWNSCALE_TIP} (+ and -)")
        self.downscale.setStatusTip(DOWNSCALE_TIP)
        self._add(actions, "open", "camera", "record", "export")
        self.addSeparator()
        self._add_labelled(self.algorithm, "Algorithm")
        self._factor = self._add_labelled(self.downscale, "Downscale auto")
        self.downscale.setFixedWidth(self._factor.sizeHint().width())
        self._add(actions, "keyframes", "compare", "zoom")
        self.addWidget(QWidget(sizePolicy=QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)))
        self.addSeparator()
        self._add(actions, "face", "details", "send")

    def _add(self, actions: dict[str, QAction], *names: str) -> None:
        for name in names:
            self.addAction(actions[name])
            button = self.widgetForAction(actions[name])
            button.setObjectName(name)
            button.setFont(resized(self.font(), SMALL))

    def _add_labelled(self, control: QWidget, text: str) -> QLabel:
        label = QLabel(text, alignment=Align.AlignCenter, font=resized(self.font(), SMALL))
        column = QVBoxLayout(box := QWidget())
        box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        column.setContentsMargins(2, 1, 2, 3)
        column.setSpacing(0)
        column.addWidget(control, 1)
        column.addWidget(label)
        self.addWidget(box)
        return label

    def show_preferences(self, preferences: Preferences) -> None:
        self._factor.setText(f"Downscale {preferences.downscale or 'auto'}")
        self.algorithm.setStatusTip(ALGORITHM_SUMMARIES[preferences.algorithm])
        with QSignalBlocker(self.algorithm), QSignalBlocker(self.downscale):
            self.algorithm.setCurrentText(preferences.algorithm)
            self.downscale.setValue(preferences.downscale)

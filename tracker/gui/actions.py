"""Actions that hold no state of their own: `refresh` sets them from the controller's."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from tracker.core.errors import RaftrackError
from tracker.gui.controller import Controller
from tracker.gui.theme import glyph

Key = QKeySequence.StandardKey


class Actions:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self.named: dict[str, QAction] = {}
        self._icons: dict[str, str] = {}
        self._checks: dict[str, Callable[[], bool]] = {}
        self._enablers: dict[str, Callable[[], object]] = {}

    def add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        run: Callable[..., object],
        keys: Any = None,
        tip: str = "",
        *,
        checked: Callable[[], bool] | None = None,
        enabled: Callable[[], object] | None = None,
        short: str = "",
        icon: str = "",
    ) -> QAction:
        """`run` is given the new state if the action can be `checked`. `tip` is a sentence on what it does."""
        action = self.named[name] = menu.addAction(text)
        if keys is not None:
            action.setShortcuts(keys if isinstance(keys, Key) else [QKeySequence(key) for key in keys.split()])
        action.setIconText(short)
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((tip or text.replace("&", "").rstrip("…")) + (f" ({shortcut})" if shortcut else ""))
        action.setStatusTip(tip)
        action.setIconVisibleInMenu(not checked)
        action.setCheckable(bool(checked))
        action.triggered.connect(lambda on: self._run(partial(run, on) if checked else run))
        menu.setToolTipsVisible(True)
        if icon:
            self._icons[name] = icon
        if checked:
            self._checks[name] = checked
        if enabled:
            self._enablers[name] = enabled
        return action

    def _run(self, work: Callable[[], object]) -> None:
        try:
            work()
        except RaftrackError as error:
            self._controller.notify(str(error), error=True)
        self.refresh()

    def switch(self, menu: QMenu, name: str, text: str, keys: str | None, tip: str, **more: Any) -> None:
        """An action for one of the on/off preferences."""
        controller = self._controller
        self.add(
            menu,
            name,
            text,
            lambda on: controller.change(**{name: on}),
            keys,
            tip,
            checked=lambda: getattr(controller.preferences, name),
            **more,
        )

    def choice(self, menu: QMenu, field: str, value: str, text: str, keys: str | None = None, tip: str = "") -> QAction:
        controller = self._controller
        return self.add(
            menu,
            f"{field} {value}",
            text,
            lambda _: controller.change(**{field: value}),
            keys,
            tip,
            checked=lambda: getattr(controller.preferences, field) == value,
        )

    def member(
        self, menu: QMenu, field: str, value: str, text: str, keys: str | None, tip: str, order: Any, least: int = 0
    ) -> None:
        """An action for whether a preference's list holds `value`."""
        controller = self._controller

        def toggle(on: bool) -> None:
            chosen = tuple(
                item for item in order if (on if item == value else item in getattr(controller.preferences, field))
            )
            if len(chosen) >= least:
                controller.change(**{field: chosen})

        self.add(
            menu,
            f"{field} {value}",
            text,
            toggle,
            keys,
            tip,
            checked=lambda: value in getattr(controller.preferences, field),
        )

    def paint_icons(self) -> None:
        """For the present palette."""
        for name, icon in self._icons.items():
            self.named[name].setIcon(glyph(icon))

    def refresh(self) -> None:
        for name, checked in self._checks.items():
            self.named[name].setChecked(checked())
        for name, enabled in self._enablers.items():
            self.named[name].setEnabled(bool(enabled()))

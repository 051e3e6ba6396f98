"""What is remembered, what is explained, and starting."""

import json
import os
import subprocess
import sys

import pytest
from helpers import COMMAND, ROOT
from PySide6.QtCore import QPoint, QSize, QUrl

from tracker.api import Settings
from tracker.core.settings import ALGORITHM_SUMMARIES
from tracker.gui import launch
from tracker.gui.preferences import PreferenceFile, Preferences
from tracker.gui.window import Window, first_size


def test_settings_persist_and_can_be_restored(window, user, tmp_path):
    user.press("4", "K", "D")
    user.choose("theme dark")
    user.until(lambda: window.palette().window().color().lightness() < 100)
    user.until(
        lambda: (
            (stored := PreferenceFile(tmp_path / "settings.json").load()).theme == "dark"
            and stored.algorithm == "aam-po"
        )
    )
    assert window.minimumSizeHint().width() <= 800
    assert window.minimumSizeHint().height() <= 560
    user.choose("defaults")
    assert window.controller.preferences == Preferences()
    user.until(lambda: window.palette().window().color().lightness() > 150)


def test_version_1_settings_open_whole_and_unknown_keys_are_kept(tmp_path):
    stored = json.loads((ROOT / "tests/stored/settings-v1.json").read_text()) | {"later": 1}
    del stored["camera_backend"]  # each system has its own
    (path := tmp_path / "settings.json").write_text(json.dumps(stored))
    store = PreferenceFile(path)
    store.save(store.load())
    assert (store.complaint, stored.items() <= json.loads(path.read_text()).items()) == (None, True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        "[]",
        '{"algorithm": "x"}',
        '{"downscale": -3}',
        '{"layers": [1]}',
        '{"compared": []}',
        '{"zoom": 1}',
        '{"resting_face": [0.1]}',
        '{"smoothing": NaN}',
    ],
)
def test_damaged_settings_give_defaults_and_are_set_aside(tmp_path, text):
    (path := tmp_path / "settings.json").write_text(text)
    store = PreferenceFile(path)
    assert (store.load(), bool(store.complaint)) == (Preferences(), True)
    store.save(Preferences())
    assert (tmp_path / "settings.damaged.json").read_text() == text


@pytest.mark.skipif(sys.platform != "linux", reason="X11 only")
def test_a_missing_display_or_library_gets_advice(tmp_path, monkeypatch):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"QT_QPA_PLATFORM": "xcb"}
    done = subprocess.run(COMMAND, env=bare, capture_output=True, text=True)
    assert (done.returncode, "no display" in done.stderr) == (1, True)
    monkeypatch.setenv("DISPLAY", ":0")
    assert "libxcb-cursor0" in launch.startup_advice(["Could not load the Qt platform plugin"])


def test_experimental_settings_are_shown_at_the_next_start_and_undone_in_one_click(window, user, tmp_path):
    assert window.warning.isHidden()
    user.press("K", "+", "+")
    window.close()
    second = Window(PreferenceFile(tmp_path / "settings.json"))
    second.show()
    assert second.warning.text() == "Experimental settings: keyframes off, downscale fixed at 2."
    user.click(second.warning.button)
    assert (second.controller.settings, second.warning.isHidden()) == (Settings(), True)


def test_every_tool_has_an_icon_a_label_and_a_sentence_and_fits_a_small_screen(window):
    tools = [action for action in window.toolbar.actions() if action.text()]
    assert len(tools) == 10
    assert all(not tool.icon().isNull() and tool.iconText() and tool.statusTip().endswith(".") for tool in tools)
    assert all(window.toolbar.widgetForAction(tool).isVisible() for tool in tools)
    assert window.width() == 800


def test_help_has_every_key_and_the_manual(window, user):
    user.press("F1")
    keys, manual = window.commands.help.keys, window.commands.help.manual
    listed = {(item := keys.topLevelItem(row)).text(0): item.text(2) for row in range(keys.topLevelItemCount())}
    assert len(listed) == sum(bool(action.shortcuts()) for action in window.menus.named.values())
    assert (all(listed.values()), listed["4"]) == (True, ALGORITHM_SUMMARIES["aam-po"])
    assert manual.toPlainText().startswith("The window")
    user.choose("manual")
    manual.setSource(QUrl("commands.md#the-csv"))
    assert manual.cursorForPosition(QPoint(20, 8)).block().text() == "The CSV"


@pytest.mark.parametrize(
    ("screen", "size"), [((800, 560), (800, 560)), ((1366, 728), (800, 600)), ((3840, 2160), (2139, 1426))]
)
def test_the_first_size_suits_the_screen(screen, size):
    assert first_size(QSize(*screen)) == QSize(*size)


def test_a_small_window_shows_one_panel_and_a_large_one_all(window, user):
    panels = window.sidebar.face, window.sidebar.details, window.sidebar.send
    user.press("S", "D")
    assert ([panel.isVisible() for panel in panels], window.width()) == ([False, True, False], 800)
    window.resize(1920, 1080)
    user.press("F", "S")
    assert all(panel.isVisible() for panel in panels)

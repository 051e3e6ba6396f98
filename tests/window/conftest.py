import cv2
import pytest
from helpers import pasted
from user import User

from tracker.gui import send_panel
from tracker.gui.preferences import PreferenceFile
from tracker.gui.window import Window
from tracker.outputs.bust import warm_up_drawing
from tracker.pipeline import session as engine


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "RECONNECT", 0.05)
    monkeypatch.setattr(send_panel, "POLL_MS", 100)
    warm_up_drawing()
    window = Window(PreferenceFile(tmp_path / "settings.json"))
    window.controller.change(folder=str(tmp_path / "saved"))
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    window.shut_down()
    window.deleteLater()


@pytest.fixture
def user(qtbot, window, monkeypatch):
    return User(qtbot, window, monkeypatch)


@pytest.fixture(scope="session")
def pair(portrait, acted):
    """Two people in one picture: a large face at (128, 120), and a small one at (386, 128)."""
    return pasted((256, 500), (portrait[0], 0, 0), (cv2.resize(acted[0][0], (192, 144)), 290, 50))

"""The Send panel, as a streamer uses it."""

import socket
import threading

import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from user import shown

from tracker.outputs.registry import SENDERS


def test_a_slow_host_does_not_hold_up_tracking(window, user, webcam, monkeypatch):
    answered = threading.Event()
    monkeypatch.setattr(socket, "gethostbyname", lambda _: answered.wait(20) and "127.0.0.1")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        window.controller.aim("opentrack", f"slow:{listener.getsockname()[1]}")
        user.on_camera()
        user.press("Ctrl+T")
        number = window.controller.snapshot.number
        user.until(lambda: window.controller.snapshot.number > number + 5)
        assert not window.controller.state.sending
        answered.set()
        user.until(lambda: window.controller.state.sending == ("opentrack",))
        window.close()


def test_opentrack_is_off_until_asked_for(window, user, webcam):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(0.3)
        window.controller.aim("opentrack", f":{listener.getsockname()[1]}")
        user.on_camera()
        with pytest.raises(TimeoutError):
            listener.recv(99)
        user.press("Ctrl+T")
        user.until(lambda: window.controller.state.sending)
        listener.settimeout(5)
        assert not np.frombuffer(listener.recv(99)).round(6).any()
        webcam.picture = np.roll(webcam.picture, 20, axis=1)
        assert any(np.frombuffer(listener.recv(99))[0] > 1 for _ in range(100))
        user.press("X")
        assert any(not np.frombuffer(listener.recv(99)).round(6).any() for _ in range(100))
        user.press("Ctrl+T")
        user.until(lambda: not window.controller.state.sending)


@pytest.mark.parametrize("name", SENDERS)
def test_an_output_is_switched_on_at_its_address_and_shows_life(window, user, webcam, qtbot, name):
    user.on_camera()
    user.press("S")
    output = window.sidebar.send.outputs[name]
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(20)
        output.address.setText(target := f"127.0.0.1:{listener.getsockname()[1]}")
        qtbot.keyClick(output.address, Qt.Key.Key_Return)
        assert window.controller.preferences.targets[name] == target
        user.click(output.switch)
        user.until(lambda: output.switch.isChecked() and "Sending" in output.life.text())
        assert listener.recv(9999)
        user.click(output.switch)
        user.until(lambda: not window.controller.state.sending and "For " in output.life.text())


def test_a_bad_address_is_named_and_leaves_the_output_off(window, user):
    user.press("S")
    window.controller.aim("vmc", "<b>:0")
    user.click(switch := window.sidebar.send.outputs["vmc"].switch)
    user.until(lambda: "'<b>:0' is not an address" in window.banner.text())
    assert not switch.isChecked()


def test_mirror_and_smoothing_reach_the_outputs(window, user):
    user.choose("mirror_avatar")
    window.sidebar.send.smoothing.setValue(70)
    style = window.controller.session.live.style
    assert (style.mirror, style.smoothing) == (True, 0.7)


def test_the_resting_face_counts_as_zero_and_belongs_to_the_camera(window, user, webcam, clip):
    user.on_camera()
    user.until(lambda: window.controller.snapshot.number > 20)
    usual, name = max(
        (value, name) for name, value in user.face().blendshapes.items() if value < 0.6 and "eye" not in name
    )
    user.press("B")
    user.until(lambda: user.face().blendshapes[name] < usual / 3 and "resting face" in window.summary.text())
    user.paused_on(clip)
    assert (window.controller.settings.resting_face, user.face().blendshapes[name] > usual / 3) == (None, True)
    user.on_camera()
    assert window.controller.settings.resting_face
    user.choose("unrest")
    assert window.controller.preferences.resting_face is window.controller.settings.resting_face is None


def test_a_hidden_picture_shows_nowhere(window, user, webcam, tmp_path):
    user.on_camera()
    user.press("D", "H")
    user.choose("defaults")
    window.controller.change(details=True, folder=str(tmp_path / "saved"))
    user.press("Ctrl+Shift+S")
    (snapshot,), view = (tmp_path / "saved").iterdir(), window.stage.grid.views[0]
    for pixels in (shown(view), cv2.imread(str(snapshot))):
        assert 0.005 < (pixels.max(axis=2) > 30).mean() < 0.1
    assert [picture.pixels for picture in window.sidebar.details.pictures] == [None] * 3

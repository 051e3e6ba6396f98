"""What a terminal shows of the live outputs, and its key for re-centring."""

import os
import signal
import sys
import threading
from contextlib import suppress

from tracker.cli.common import say
from tracker.outputs.live.group import Live


class Sending:
    def __init__(self, live: Live) -> None:
        self._live, self._errors = live, dict[str, str | None]()
        for name, status in live.status.items():
            say(f"Sending {live.senders[name].sends} ({live.senders[name].title}) to {status.address}")
        if sys.stdin and sys.stdin.isatty():
            say("Look straight ahead and press Enter to re-centre. Ctrl-C stops.")
            if sys.platform != "win32":
                signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # or reading would suspend a run in the background
            threading.Thread(target=self._read_keys, name="keys", daemon=True).start()

    def _read_keys(self) -> None:
        with suppress(OSError):
            while os.read(sys.stdin.fileno(), 256):
                self._live.recentre()

    def report(self) -> None:
        """Say when an output's packets stop getting through, and when they do again."""
        for name, status in self._live.status.items():
            if status.error != self._errors.get(name):
                self._errors[name] = status.error
                say(f"{self._live.senders[name].title} at {status.address}: {status.error or 'sending again'}")

"""Servers on loopback: a motion-JPEG camera that tests can stall, stop and start, and a folder of files."""

import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2

MAX_FRAMES = 1200


class StreamServer:
    def __init__(self, picture, rate=60):
        self.up, self.stalled = True, False
        owner, jpeg = self, cv2.imencode(".jpg", picture)[1].tobytes()
        part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if owner.up else 503)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                for _ in range(MAX_FRAMES):
                    try:
                        if not owner.up:
                            return
                        if not owner.stalled:
                            self.wfile.write(part)
                    except OSError:
                        return
                    time.sleep(1 / rate)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://me:SECRET@127.0.0.1:{self._server.server_port}/video?token=SECRET"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_):
        self.up = False
        self._server.shutdown()
        self._server.server_close()


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """The folder's URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=folder)) as server:
        server.handle_error = lambda *_: None  # a reader may hang up early
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

"""What the outputs cost on a video, and how long a frame takes from its capture to its packets."""

import argparse
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import common
import numpy as np

from tracker.api import Settings, Tracker, as_columns, open_live
from tracker.outputs.registry import FORMATS, SENDERS
from tracker.pipeline.loop import step
from tracker.sources.address import Address
from tracker.sources.base import Source
from tracker.sources.newest import Newest


class Replay(Source):
    """Decoded frames, handed over as a camera's are."""

    live, name = True, "replay"

    def __init__(self, frames):
        self.frames, self.captured = iter(frames), {}

    def read(self):
        time.sleep(1 / self.rate)
        if frame := next(self.frames, None):
            self.captured[id(frame.grey)] = time.perf_counter()
        return frame

    def close(self):
        pass


def drain(listeners):
    for listener in listeners:
        with suppress(BlockingIOError):
            while listener.recv(65536):
                pass


def live_cost(source, frames, targets, listeners):
    """Mean CPU ms, each just after its frame was tracked, so with caches as cold as they are in use."""
    tracker, spent = Tracker(), []
    with open_live(targets) as live:
        for frame in frames:
            result, started = step(tracker, source, frame), time.thread_time()
            live.send(result)
            spent.append(time.thread_time() - started)
            drain(listeners)
    return 1000 * np.mean(spent)


def delays(frames, targets, listeners):
    """Ms from the capture thread's having a frame to the last output's packet being readable."""
    tracker, camera, waited = Tracker(), Replay(frames), []
    with open_live(targets) as live, Newest(camera.name, lambda: camera) as source:
        for frame in source:
            live.send(step(tracker, source, frame))
            drain(listeners)
            waited.append(time.perf_counter() - camera.captured[id(frame.grey)])
    return 1000 * np.array(waited[1:])


def file_cost(name, source, frame, results):
    """CPU ms and bytes, a frame."""
    with tempfile.TemporaryDirectory() as folder:
        writer, started = FORMATS[name](Path(folder), "a", Settings(), source), time.process_time()
        for result in results:
            writer.write(frame, result)
        writer.close(complete=True)
        return 1000 * (time.process_time() - started) / len(results), writer.path.stat().st_size / len(results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", default="demo")
    parser.add_argument("--frames", type=int, default=600)
    parser.add_argument("--repeat", type=int, default=30, help="times that the results are repeated, for a long file")
    options = parser.parse_args()
    common.prepare()
    with Address.parse(options.video).open() as source, ExitStack() as stack:
        frames, tracker = list(islice(source, options.frames)), Tracker()
        listeners = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in SENDERS]
        for listener in listeners:
            listener.bind(("127.0.0.1", 0))
            listener.setblocking(False)
        targets = {name: f":{one.getsockname()[1]}" for name, one in zip(SENDERS, listeners, strict=True)}
        for chosen in [*({name: target} for name, target in targets.items()), targets]:
            print(f"{', '.join(chosen)}: {live_cost(source, frames, chosen, listeners):.3f} ms a frame")
        median, high, worst = np.percentile(delays(frames, targets, listeners), [50, 95, 99])
        print(f"capture to packets: median {median:.2f} ms, 95th percentile {high:.2f}, 99th {worst:.2f}")
        short = [step(tracker, source, frame) for frame in frames]
        long = [replace(one, frame=n + 1, timestamp=n / 30) for n, one in enumerate(short * options.repeat)]
        for results in (short, long):
            for name in ("csv", "openface", "events", "livelink", "glb"):
                cost, size = file_cost(name, source, frames[0], results)
                print(f"{name}, {len(results):,} frames: {cost:.3f} ms and {size:,.0f} bytes a frame")
            started = time.process_time()
            as_columns(results)
            print(f"as_columns: {1000 * (time.process_time() - started) / len(results):.3f} ms a frame")


if __name__ == "__main__":
    main()

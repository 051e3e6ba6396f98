"""The whole `raftrack track` process on a long video: against decoding alone, its start, its memory, and two jobs."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

RAFTRACK = [Path(sys.executable).with_name("raftrack"), "track", "--overwrite"]
DECODE = """
import sys, av
with av.open(sys.argv[1]) as container:
    container.streams.video[0].codec_context.thread_count = 1
    for frame in container.decode(video=0):
        pass
"""


def timed(command, **environment):
    """Wall seconds, CPU seconds and peak MB. Linux only."""
    started = perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    video = parser.parse_args().video
    with tempfile.TemporaryDirectory() as folder:
        track = [*RAFTRACK, "--out-dir", folder]
        first = [*track, video, "--max-frames", "1"]
        print(f"one frame, very first run: {timed(first, NUMBA_CACHE_DIR=f'{folder}/cache')[0]:.1f} s")
        print(f"one frame: {min(timed(first)[0] for _ in range(3)):.2f} s")
        decoding, (_, tracking, memory) = timed([sys.executable, "-c", DECODE, video])[1], timed([*track, video])
        print(f"CPU: {tracking:.1f} s, {tracking / decoding:.2f}× decoding alone; {memory:.0f} MB at most")
        twins = [video, shutil.copy(video, Path(folder, f"twin{video.suffix}"))]
        one, two = (timed([*track, *twins, "--jobs", jobs])[0] for jobs in "12")
        print(f"two jobs: {one / two:.2f}× one")


if __name__ == "__main__":
    main()

"""A video's sound, on the clock of its frames."""

from collections.abc import Generator
from contextlib import suppress

import av
from av.container import InputContainer
from av.filter import Graph

RATE, LAYOUT, SAMPLES = 48_000, "stereo", 1024  # of every frame that is given


def sound_of(container: InputContainer, start: float) -> Generator[av.AudioFrame]:
    """From the moment `start` in the container's time, with silence in any gap. Closes the container at the end."""
    with container:
        stream, graph = container.streams.audio[0], Graph()
        graph.link_nodes(
            graph.add_abuffer(template=stream), graph.add("asetpts", f"PTS-({start})/TB"),
            graph.add("aresample", f"{RATE}:async=1:first_pts=0"), graph.add("aformat", f"fltp:{RATE}:{LAYOUT}"),
            graph.add("asetnsamples", str(SAMPLES)), graph.add("abuffersink"),
        ).configure()  # fmt: skip
        for packet in container.demux(stream):
            with suppress(av.InvalidDataError, av.ArgumentError):  # damage, or a change of format, is a silence
                for frame in [*packet.decode(), *[None] * (not packet.size)]:
                    graph.push(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while isinstance(ready := graph.pull(), av.AudioFrame):
                    yield ready

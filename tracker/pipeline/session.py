"""A source that is watched as it is tracked: played, paused and sought, on a thread of its own.

Public methods may be called from any thread. They only queue work, and the session answers with events.
"""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial, wraps
from pathlib import Path
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Concatenate

from tracker.core.errors import RaftrackError, SourceEndedError, SourceError, explained
from tracker.core.settings import Settings
from tracker.model.aam import Model
from tracker.outputs.bust import warm_up_drawing
from tracker.outputs.files.provenance import Provenance, provenance
from tracker.outputs.files.recorder import Recorder
from tracker.outputs.registry import SENDERS
from tracker.pipeline.attachments import Attachments
from tracker.pipeline.attendance import Attendance
from tracker.pipeline.events import Event, NewSnapshot, Notice, Snapshot, State
from tracker.pipeline.history import History
from tracker.pipeline.lanes import Lanes
from tracker.pipeline.playback import Playback
from tracker.pipeline.review import Reviewer, result_beside
from tracker.pipeline.warmup import Compiler, warm_up
from tracker.sources.address import Address
from tracker.sources.camera import CameraMode
from tracker.tracking.identities import Followed

RECONNECT = 1.0  # seconds between tries at a camera or stream that has gone
SCREEN_FRAME = 1 / 90  # seconds; showing a file's frames faster than this only costs time
QUITTING = 5.0  # seconds that closing waits for a recording to be finished


@dataclass(frozen=True)
class Options:
    settings: Settings = field(default_factory=Settings)
    model: Model | None = None
    compared: tuple[str, ...] = ()
    speed: float = 1.0  # infinite for as fast as possible
    loop: bool = False
    render: bool = False  # draw the model for the details panel


def queued[**P](method: Callable[Concatenate[Session, P], None]) -> Callable[Concatenate[Session, P], None]:
    @wraps(method)
    def later(self: Session, /, *arguments: P.args, **keywords: P.kwargs) -> None:
        self.commands.put(lambda: method(self, *arguments, **keywords))

    return later


class Session:
    def __init__(self, tell: Callable[[Event], None]) -> None:
        self.commands: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self.history, self.attendance = History(), Attendance()
        self._reviewer = Reviewer(tell, self.commands.put, self._start_anew)
        self._tell, self._attachments = tell, Attachments(tell)
        self.live = self._attachments.live  # its `style` and `status` may be used from any thread
        self._options, self._state = Options(), State()
        self._wanted: tuple[Address, CameraMode] | None = None
        self._playback: Playback | None = None
        self._lanes: Lanes | None = None
        self._followed: Followed | None = None  # whom new lanes are to follow
        self._trouble: str | None = None
        self._retry_at, self._shown_at = math.inf, 0.0
        self._running, self._ready, self._stale, self._unshown = True, False, False, False
        self._drawable, self._compiler = False, Compiler()
        self._slot: list[Snapshot] = []
        self._lock, self._lookups = threading.Lock(), ThreadPoolExecutor(1, "look-up")
        self.warming = threading.Thread(target=self._warm_up, name="warm-up", daemon=True)
        self._thread = threading.Thread(target=self._run, name="session", daemon=True)
        self.warming.start()
        self._thread.start()

    def take(self) -> Snapshot | None:
        """The newest snapshot, once."""
        with self._lock:
            return self._slot.pop() if self._slot else None

    def quit(self) -> None:
        self._compiler.stop()
        self._lookups.shutdown(wait=False, cancel_futures=True)
        self.commands.put(lambda: setattr(self, "_running", False))
        self._thread.join(QUITTING)

    @queued
    def open(self, address: Address, mode: CameraMode) -> None:
        self._wanted, self._trouble, self._lanes, self._followed = (address, mode), None, None, None
        self._reviewer.offer(result_beside(address), asked=False)
        self._guarded(self._stop_recording)
        self._connect()

    @queued
    def review(self, path: Path | None) -> None:
        """Show a stored result of the open file, or else go back to tracking it."""
        if path:
            self._reviewer.offer(path, asked=True)
        else:
            self._reviewer.leave()

    @queued
    def configure(self, options: Options) -> None:
        before, self._options, self._unshown = self._options, options, True
        if (options.settings, options.model, options.compared) != (before.settings, before.model, before.compared):
            self._reviewer.leave()
        if (options.model, options.compared) != (before.model, before.compared):
            self._start_anew()
        elif self._lanes and options.settings != before.settings:
            self._lanes.configure(options.settings)
            self._stale = True
        changed = (options.settings, options.model) != (before.settings, before.model)
        if changed and (recorder := self._attachments.recorder) and (made_by := self._provenance()):
            recorder.note_change(made_by)
        if self._playback:
            self._playback.play(self._playback.playing)

    @queued
    def play(self, playing: bool) -> None:
        self.history.pause()
        if self._playback:
            self._playback.play(playing)

    @queued
    def seek(self, number: int) -> None:
        if self._playback and not self._playback.source.live:
            self._playback.go_to(number)

    @queued
    def step(self, frames: int) -> None:
        if (playback := self._playback) and playback.current and not playback.source.live:
            playback.play(False)
            playback.go_to((playback.target or playback.current.number) + frames)

    @queued
    def choose(self, x: float, y: float) -> None:
        if review := self._reviewer.review:
            review.choose(x, y)
            self.history, self._stale = History(), True
        elif self._lanes:
            self._lanes.choose(x, y)
            self._stale = True

    @queued
    def reset(self) -> None:
        self._lanes, self._followed = None, None
        self._reviewer.leave()
        self._start_anew()

    def _start_anew(self) -> None:
        """The ids will be given out again, so nothing that was gathered under them is kept."""
        self._followed, review = self._lanes.followed if self._lanes else self._followed, self._reviewer.review
        self.history, self.attendance = History(), review.attendance if review else Attendance()
        self._lanes, self._stale = None, True

    @queued
    def record(self, folder: Path | None) -> None:
        """Start recording into a folder, or stop."""
        made_by, playback, self._unshown = self._provenance(), self._playback, True
        self._attachments.record(
            Recorder(folder, playback.source, made_by) if folder and playback and made_by else None
        )

    @queued
    def with_attachments(self, change: Callable[[Attachments], None]) -> None:
        change(self._attachments)
        self._unshown = True

    def send(self, name: str, target: str | None) -> None:
        """Start a live output, or stop it. Its host is looked up on another thread, while tracking goes on."""
        self._lookups.submit(self._open_sender, name, target)

    def _open_sender(self, name: str, target: str | None) -> None:
        sender = None
        try:
            sender = None if target is None else SENDERS[name](target)
        except Exception as error:
            self._tell(Notice(explained(error), error=True))
        self.with_attachments(lambda attachments: attachments.send(name, sender))

    def _warm_up(self) -> None:
        self._compiler.wait()
        if self._compiler.stopped:
            return
        try:
            warm_up()
            self.commands.put(self._become_ready)
            warm_up_drawing()
            self.commands.put(lambda: setattr(self, "_drawable", True))
        except Exception as error:
            self._tell(Notice(f"cannot track: {explained(error)}", error=True))

    def _become_ready(self) -> None:
        self._ready = True
        self._process(fresh=True)  # a file has been waiting on its first frame

    def _run(self) -> None:
        while self._running:
            self._guarded(self._turn)
            self._report()
        self._reviewer.leave()
        self._guarded(self._stop_recording)
        self._guarded(self._disconnect)
        self.live.close()

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # a bug too must not freeze the window with a recording open
            if isinstance(error, RaftrackError) and not isinstance(error, SourceError):
                self._tell(Notice(str(error), error=True))
            else:
                self._guarded(partial(self._fail, error))

    def _turn(self) -> None:
        """Run one command, or else take the frame that is due."""
        playback, options = self._playback, self._options
        if playback and playback.current:
            self._reviewer.attend(playback.source, playback.current)
        waiting = not self._ready or self._reviewer.reading
        held = waiting and playback and playback.current and not playback.source.live and playback.target is None
        wait = self._retry_at - perf_counter() if not playback else math.inf if held else playback.wait(options.speed)
        if self._stale and not self._lanes:
            self._process(fresh=False)  # or a file would play on without its first frame
        if wait == math.inf and playback and playback.current and self.commands.empty():
            if self._stale:
                self._process(fresh=False)
            if self._unshown:
                self._publish()
        try:
            command = self.commands.get(wait > 0, wait if 0 < wait < math.inf else None)
        except Empty:
            command = self._advance if playback else self._connect
        command()

    def _connect(self) -> None:
        self._retry_at = math.inf
        self._guarded(self._disconnect)
        if self._wanted:
            self._playback = Playback(*self._wanted)

    def _disconnect(self) -> None:
        playback, self._playback = self._playback, None
        if playback:
            playback.source.close()

    def _stop_recording(self) -> None:
        self._attachments.record(None)

    def _provenance(self) -> Provenance | None:
        options = self._options
        if not (self._wanted and self._playback):
            return None
        return provenance(self._wanted[0], self._playback.source, options.settings, options.model)

    def _fail(self, error: Exception) -> None:
        playback, cause = self._playback, explained(error)
        if playback and playback.current and not playback.source.live and (playback.playing or not playback.ended):
            playback.playing, playback.ended = False, True  # what came before the damage can still be watched
            self._tell(Notice(cause, error=True))
            return
        self._trouble = cause
        self.history.pause()
        self.live.ease_out()
        if self._lanes:
            self._lanes.interrupt()
        if self._wanted and not self._wanted[0].path and not isinstance(error, SourceEndedError):
            self._retry_at = perf_counter() + RECONNECT  # a recording waits for it
        else:
            self._guarded(self._stop_recording)
        self._disconnect()

    def _advance(self) -> None:
        before = self._playback and self._playback.current
        if (playback := self._playback) and (frame := playback.take(self._options.speed, self._options.loop)):
            self._trouble = None
            if frame.damage and not (before and before.damage):
                self._tell(Notice(f"{playback.source.name}: damaged from frame {frame.number}", error=True))
            if playback.jumped and self._lanes:
                self._lanes.interrupt()
            self._process(fresh=True)
            if playback.source.live or perf_counter() - self._shown_at > SCREEN_FRAME:
                self._publish()

    def _process(self, fresh: bool) -> None:
        """Track the current frame; again, with new settings, unless it is `fresh`."""
        self._stale, self._unshown, options = False, True, self._options
        if not (self._ready and (playback := self._playback) and (frame := playback.current)):
            return
        if self._reviewer.attend(source := playback.source, frame):
            return
        if review := self._reviewer.review:
            result = review.show(frame, self.history)
        else:
            self._lanes = self._lanes or Lanes(options.settings, options.model, options.compared, self._followed)
            result = self._lanes.track(source, frame)
            self.attendance.add(result, source.live, related=not source.unrelated)
        self.history.add(result)
        if fresh:
            self.history.arrive()
            self._attachments.write(frame, result)

    def _publish(self) -> None:
        if not (self._playback and (frame := self._playback.current)):
            return
        lanes, recorder, calibration = self._lanes, self._attachments.recorder, self._attachments.calibration
        review = self._reviewer.review
        snapshot = Snapshot(
            frame.colour(),
            frame.number,
            frame.timestamp,
            self._playback.source.length,
            lanes.views(self._options.render) if lanes else review.views if review else (),
            lanes.main if lanes else 0,
            recorder.seconds if recorder else None,
            None if calibration is None else (calibration.instruction, calibration.coverage),
            lanes.followed if lanes else self._followed,
        )
        self._unshown, self._shown_at = False, perf_counter()
        self._report()
        with self._lock:
            waiting, self._slot = bool(self._slot), [snapshot]
        if not waiting:
            self._tell(NewSnapshot())

    def _report(self) -> None:
        playback, attachments = self._playback, self._attachments
        shown = playback if playback and playback.current else None
        state = State(
            shown.source.name if shown else None,
            bool(shown and shown.source.live),
            bool(shown and shown.source.still),
            bool(shown and shown.playing),
            bool(attachments.recorder),
            attachments.calibration is not None,
            tuple(attachments.senders),
            self._trouble,
            self._drawable,
            self._reviewer.stored,
            self._reviewer.reading,
            self._reviewer.review.described if self._reviewer.review else None,
        )
        if state != self._state:
            self._state = state
            self._tell(state)

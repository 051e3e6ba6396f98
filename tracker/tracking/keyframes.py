"""When to run the aligner."""

from tracker.core.observation import Step
from tracker.tracking import tuning


class KeyframePolicy:
    def __init__(self) -> None:
        self._credit, self._since, self._taken = 0.0, 0.0, 0

    def due(self, step: Step, novelty: float, emergency: bool) -> bool:
        """Call once a frame. `novelty` asks for a keyframe from 1 up; an emergency always gets one."""
        interval = step.interval
        if step.steadiness < tuning.DRIFTING:  # a dissolve must not pass unchecked while a debt is repaid
            self._credit = max(self._credit, 0)
        earned = min(tuning.KEYFRAME_SHARE, tuning.KEYFRAME_RATE * interval)
        self._credit, self._since = min(self._credit + earned, tuning.KEYFRAME_SAVINGS), self._since + interval
        wanted = novelty >= 1 or self._taken < tuning.EARLY_KEYFRAMES
        afforded = self._credit >= 1 and self._since >= tuning.KEYFRAME_GAP
        overdue = self._since >= tuning.KEYFRAME_PERIOD * (1 if self._credit >= 0 else 3)
        if not (emergency or (wanted and afforded) or overdue):
            return False
        self._credit, self._since, self._taken = max(self._credit - 1, -tuning.KEYFRAME_DEBT), 0.0, self._taken + 1
        return True

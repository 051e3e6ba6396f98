"""When to run the aligner."""

RATE = 0.19  # keyframes earned a frame: just under one in five
SAVINGS = 4.0  # keyframes that may be saved up for a burst of movement
MAX_DEBT = 10.0  # run up by emergencies, and repaid by going without
BEAT = 20  # frames between keyframes when nothing asks for one
GAP = 3  # frames between keyframes at least, short of an emergency
EARLY = 6  # the first keyframes come as fast as they are earned, to average out the aligner's noise


class Keyframes:
    def __init__(self) -> None:
        self._credit, self._since, self._taken = 0.0, 0, 0

    def due(self, unrest: float, emergency: bool) -> bool:
        """Call once a frame. `unrest` asks for a keyframe from 1 up; an emergency always gets one."""
        self._credit, self._since = min(self._credit + RATE, SAVINGS), self._since + 1
        wanted = unrest >= 1 or self._since >= BEAT or self._taken < EARLY
        if not (emergency or (wanted and self._credit >= 1 and self._since >= GAP) or self._since >= BEAT):
            return False
        self._credit, self._since, self._taken = max(self._credit - 1, -MAX_DEBT), 0, self._taken + 1
        return True

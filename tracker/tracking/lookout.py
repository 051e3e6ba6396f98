"""When to look for faces that are not held, and how hard."""

import math
from itertools import islice

from tracker.core.observation import Alignment, Step
from tracker.detection.finder import Finder
from tracker.detection.search import Search, overlaps
from tracker.detection.tuning import GLANCE, PATIENT, ROUTINE, THOROUGH, Effort
from tracker.model.geometry import scale_of
from tracker.tracking import tuning
from tracker.tracking.roster import Roster


class Lookout:
    """For frames that follow each other."""

    def __init__(self, finder: Finder) -> None:
        self.finder, self._search = finder, Search(finder)
        self._since = math.inf  # seconds since the last periodic search
        self._empty = 0.0  # seconds of this shot in which nobody has been held

    def returning(self, step: Step, roster: Roster, found: list[Alignment]) -> list[Alignment]:
        """`found`, and the faces near where somebody has just been lost."""
        room, found = roster.room(step), list(found)
        for identity in roster.identities.just_lost(tuning.WATCH_TIME)[-room - 1 :]:
            if identity.placement is not None and (room or roster.awaited()):
                face = self.finder.near(step.frame, identity.placement)
                found += [face] if face and not overlaps(face.placement, [one.placement for one in found]) else []
        return found

    def search(self, step: Step, roster: Roster, live: bool) -> list[Alignment]:
        """The faces that this frame's search finds, if one is due."""
        self._since, room = self._since + step.interval, roster.room(step)
        self._empty = 0.0 if roster.held or step.cut else self._empty + step.interval
        if not (
            effort := self._effort_with_room(step, roster, live) if room or step.cut else self._effort_when_full(roster)
        ):
            return []
        # Whoever is awaited need not be the largest face in view.
        awaited = roster.awaited() and bool(roster.identities.chosen or not room)
        least = tuning.MUCH_LARGER * min(map(scale_of, roster.placements)) if effort == GLANCE else 0
        faces = self._search.faces(step.frame, roster.placements, effort, least)
        return list(islice(faces, max(room, 1) + tuning.RUNNERS_UP * awaited))

    def _effort_with_room(self, step: Step, roster: Roster, live: bool) -> Effort | None:
        fresh = step.cut or self._since == math.inf
        idle = live and self._empty > tuning.EAGER_TIME
        if not (fresh or self._since >= (tuning.IDLE_PERIOD if idle else tuning.SEARCH_PERIOD)):
            return ROUTINE if not idle and (not roster.held or self._search.has_movement) else None
        self._since = 0.0
        if not live and step.settings.max_faces > 1:
            return PATIENT
        return THOROUGH if fresh and roster.room(step) else ROUTINE

    def _effort_when_full(self, roster: Roster) -> Effort | None:
        rivals = [identity for identity in roster.held if identity is not roster.identities.chosen]
        if self._since < tuning.FULL_PERIOD or not rivals:
            return None
        self._since = 0.0
        return ROUTINE if roster.awaited() or min(one.best_odds for one in rivals) < tuning.SURE_ODDS else GLANCE

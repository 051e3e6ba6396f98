"""Whom to follow: the people who are held, and who gives way to whom where there is no room for all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from tracker.analysis.analyser import Analyser
from tracker.core.observation import Alignment, Observation, Step
from tracker.detection.finder import Finder
from tracker.detection.search import overlaps, same_face
from tracker.model.aam import Model
from tracker.model.geometry import scale_of
from tracker.networks.closeups import CloseUps
from tracker.networks.embedder import Embedder
from tracker.tracking import tuning
from tracker.tracking.identities import Identities
from tracker.tracking.identity import Identity, Sighting
from tracker.tracking.track import Track


@dataclass(eq=False)
class Person:
    """What has been learned of one identity's face."""

    track: Track
    analyser: Analyser = field(default_factory=Analyser)
    last: Observation = field(init=False)


class Roster:
    def __init__(self, model: Model, embedder: Embedder, closeups: CloseUps) -> None:
        self._model, self._embedder, self._closeups, self.identities = model, embedder, closeups, Identities()
        self.held: dict[Identity, Person] = {}
        self._people: WeakKeyDictionary[Identity, Person] = WeakKeyDictionary()  # for as long as each is remembered

    @property
    def placements(self) -> list[np.ndarray]:
        return [person.last.placement for person in self.held.values()]

    def room(self, step: Step) -> int:
        return step.settings.max_faces - len(self.held)

    def follow(self, step: Step, finder: Finder) -> list[Alignment]:
        """Take every held face on to this frame. Returns the faces that were found in place of somebody."""
        strangers: list[Alignment] = []
        shifts = []
        for place, (identity, person) in enumerate(list(self.held.items())):
            verify = partial(self._verify, step, finder, identity, strangers)
            identity.placement = None if step.cut else identity.placement
            seen = person.track.follow(step, finder, verify) if place < step.settings.max_faces else None
            if seen and (identity.best_odds > tuning.SURE_ODDS or seen.alignment.face > tuning.UNSURE_HELD_ODDS):
                shifts.append((person.last.placement, seen.placement))
                self._saw(identity, seen, step)
            else:
                self.lose(identity, step.settings.max_faces)
        if not self.identities.absent and len(self.held) < 2:
            return strangers
        moved = [after[:, 2] - before[:, 2] for before, after in shifts]
        self.identities.advance(step, np.median(moved, axis=0) if len(moved) > 1 else None)
        if len(self.held) > 1:
            self._part_rivals(step, finder)
        return strangers

    def admit(self, step: Step, faces: Sequence[Alignment], nearby: bool) -> None:
        """Hold those of these faces for which there is room, or which outrank somebody.

        Less was asked of faces found `nearby` somebody's last place, so a stranger among those must be a sure face.
        """
        if not faces:
            return
        sightings = [Sighting(face, self._embedder.embed(face)) for face in faces]
        pairs = zip(sightings, self.identities.match(sightings, len(self.held)), strict=True)
        for sighting, known in sorted(
            pairs, key=lambda pair: (pair[1].rank if pair[1] else np.inf, -pair[0].alignment.width)
        ):
            face = sighting.alignment
            unsure = not known and ((nearby and face.face < tuning.SURE_ODDS) or self._emerging(face))
            if unsure or overlaps(face.placement, self.placements):
                continue
            if self._has_room(step, known):
                self._hold(step, sighting, known)
            elif self.room(step) <= 0 and (weaker := self._outranked(face, known)):
                rank = weaker.rank
                self._displace(weaker, step)
                identity = self._hold(step, sighting, known)
                identity.rank = min(identity.rank, rank)

    def choose(self, step: Step, face: Alignment) -> None:
        """Follow this face before all others from now on."""
        same = [one for one, person in self.held.items() if overlaps(face.placement, [person.last.placement])]
        if not same:
            if self.room(step) <= 0:
                self._displace(max(self.held, key=lambda one: one.rank), step)
            sighting = Sighting(face, self._embedder.embed(face))
            same = [self._hold(step, sighting, self.identities.match([sighting], len(self.held))[0])]
        self.identities.choose(same[0])
        self._put_chosen_first()

    def awaited(self) -> bool:
        """Whether somebody who is absent would take a held person's place on their return."""
        last = max((identity.rank for identity in self.held), default=np.inf)
        return any(identity.rank < last for identity in self.identities.absent)

    def lose(self, identity: Identity, faces: int) -> None:
        del self.held[identity]
        self.identities.lose(identity, faces)

    def _verify(
        self,
        step: Step,
        finder: Finder,
        identity: Identity,
        strangers: list[Alignment],
        alignment: Alignment,
        disturbed: bool,
    ) -> bool:
        if not identity.needs_check(alignment, disturbed):
            return True
        look = self._embedder.embed(alignment)
        if identity.likeness(look) < tuning.SECOND_LOOK:  # its crop was cut where the face was expected, not found
            second = self._embedder.embed(finder.aligner.align(step.frame, alignment.placement))
            look = max(look, second, key=identity.likeness)
        if identity.verify(Sighting(alignment, look), disturbed, step):
            return True
        strangers.append(alignment)
        return False

    def _emerging(self, face: Alignment) -> bool:
        """Whether it may be somebody coming out from behind another, who will be known again in a moment."""
        hidden = face.covered > tuning.CLEAR_ODDS and bool(self.held)
        return hidden and any(identity.nearness(face) for identity in self.identities.absent)

    def _has_room(self, step: Step, known: Identity | None) -> bool:
        """A place is kept for the chosen person, and for a moment for anybody who has just been lost."""
        kept = {*([] if known else self.identities.just_lost(tuning.RESERVE_TIME)), self.identities.chosen}
        return self.room(step) > len(kept - {None, known, *self.held})

    def _outranked(self, face: Alignment, known: Identity | None) -> Identity | None:
        for identity in sorted(self.held, key=lambda one: -one.rank):
            size = face.width / scale_of(self.held[identity].last.placement)
            returning = (
                known
                and known.rank < identity.rank
                and (size > 1 / tuning.MUCH_LARGER or known is self.identities.chosen)
            )
            # A pattern that barely passes for a face must not keep a real one out.
            doubtful = identity.best_odds < tuning.SURE_ODDS < face.face - 1
            if identity is not self.identities.chosen and (returning or doubtful or size > tuning.MUCH_LARGER):
                return identity
        return None

    def _displace(self, identity: Identity, step: Step) -> None:
        self.lose(identity, step.settings.max_faces)
        self.identities.demote(identity)
        identity.placement = None  # so that they are not sought and taken straight back

    def _hold(self, step: Step, sighting: Sighting, known: Identity | None) -> Identity:
        identity = known or self.identities.new(sighting.look)
        if known in self.identities.absent:
            self.identities.absent.remove(identity)
        person = self._people.get(identity) or Person(Track(self._model, self._closeups))
        self.held[identity] = self._people[identity] = person
        identity.found(sighting)
        self._saw(identity, person.track.start(step, sighting.alignment), step)
        self._put_chosen_first()
        return identity

    def _put_chosen_first(self) -> None:
        self.held = dict(sorted(self.held.items(), key=lambda item: item[0] is not self.identities.chosen))

    def _saw(self, identity: Identity, observation: Observation, step: Step) -> None:
        self.held[identity].last = observation
        identity.saw(observation, step.interval)

    def _part_rivals(self, step: Step, finder: Finder) -> None:
        """Of two tracks that have run onto one face, the one that knows it better keeps it."""
        placements, identities = np.array(self.placements), list(self.held)
        for first, second in np.argwhere(np.triu(same_face(placements, placements), 1)):
            pair = identities[first], identities[second]
            if all(identity in self.held for identity in pair):
                look = self._embedder.embed(finder.aligner.align(step.frame, placements[first]))
                self.lose(min(pair, key=lambda identity: identity.likeness(look)), step.settings.max_faces)

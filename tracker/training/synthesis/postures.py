"""The poses and expressions in which heads are rendered: mostly those that the photographs lack."""

import math

import numpy as np
from numpy.random import Generator

from tracker.core.scheme import EXPRESSIONS, unsided
from tracker.training.synthesis.render import Posture

MAX_YAW, MAX_TILT = math.radians(100), math.radians(62)
PROFILE_FROM = math.radians(55)  # a profile's skin is too stretched at the front to be shown turned less
# How often each grimace is added, and its greatest weights. A name without a side stands for both.
GRIMACES: list[tuple[float, dict[str, float]]] = [
    (0.25, {"jawOpen": 0.55, "mouthLowerDown": 0.6, "mouthUpperUp": 0.5}),
    (0.10, {"jawOpen": 1.0, "mouthStretch": 0.5, "mouthUpperUp": 0.6}),
    (0.08, {"mouthFunnel": 0.9, "jawOpen": 0.3}),
    (0.06, {"mouthPucker": 1.0}),
    (0.10, {"mouthSmile": 1.0, "cheekSquint": 0.6, "mouthUpperUp": 0.5, "mouthLowerDown": 0.5}),
    (0.06, {"mouthStretch": 0.9, "mouthLowerDown": 0.9, "mouthFrown": 0.5}),
    (0.05, {"mouthFrown": 1.0, "mouthShrugLower": 0.7, "mouthShrugUpper": 0.4}),
    (0.05, {"mouthRollLower": 0.9, "mouthRollUpper": 0.9, "mouthPress": 0.6, "mouthDimple": 0.6}),
    (0.05, {"noseSneer": 1.0, "mouthUpperUp": 0.8, "browDown": 0.8, "eyeSquint": 0.6}),
    (0.04, {"cheekPuff": 1.0}),
    (0.03, {"jawForward": 1.0}),
    *((0.05, {f"mouth{side}": 1.0, f"jaw{side}": 0.8}) for side in ("Left", "Right")),
    (0.12, {"browInnerUp": 1.0, "browOuterUp": 1.0, "eyeWide": 0.9}),
    (0.08, {"browDown": 1.0, "eyeSquint": 0.8}),
]
ONE_SIDED = 0.15  # the share of grimaces
BLINKING, WINKING, GLANCING = 0.1, 0.05, 0.4  # shares of renders
UNCHANGED = 0.35  # the share of turned heads that keep the photograph's expression
# Of the renders for the close-ups: times the usual chances, and the chances of 0, 1 and 2 single shapes in each half.
GRIMACE_SHARE, GRIMACE_EYES, SINGLE_COUNTS = 0.3, 1.5, (0.12, 0.53, 0.35)
SCREWED, DROOPING = 0.4, 0.08  # the shares of shut eyes that are screwed up, and of open ones that start to close
MOUTH_SHAPES = [name for name in EXPRESSIONS if name.startswith(("mouth", "jaw", "nose", "cheekPuff"))]
MOUTH_SHAPES += ["cheekPuff", "jawOpen", "jawForward", "mouthPucker", "mouthLeft", "mouthRight"]  # twice as often
UPPER_SHAPES = [name for name in EXPRESSIONS if name.startswith(("brow", "cheekSquint", "eyeSquint", "eyeWide"))]


def _named(start: str) -> np.ndarray:
    return np.char.startswith(EXPRESSIONS, start)


def draw_posture(yaw: float, expression: np.ndarray, random: Generator) -> Posture:
    """For a person who was photographed with this yaw and expression."""
    least = PROFILE_FROM if abs(yaw) > PROFILE_FROM else 0.0
    size = random.uniform(least, MAX_YAW) if least or random.random() < 0.7 else abs(random.normal(0, 0.3))
    side = math.copysign(1, yaw) if abs(yaw) > 0.15 else random.choice((-1, 1))
    tilt = random.uniform(-MAX_TILT, MAX_TILT) if random.random() < 0.45 else random.normal(0.05, 0.22)
    tilt *= 1 - 0.45 * math.sin(size) ** 2  # in profile, a nod is a roll
    expression = expression if random.random() < UNCHANGED else _expression(expression, random)
    return Posture(side * size, tilt, expression, 350 * 8 ** random.random())


def draw_grimace(yaw: float, tilt: float, own: np.ndarray, random: Generator) -> Posture:
    """Near the photograph's pose, with shapes that come alone too, so that a network can tell them apart."""
    expression = _expression(own, random, GRIMACE_SHARE, GRIMACE_EYES)
    for names in (MOUTH_SHAPES, UPPER_SHAPES):
        for name in random.choice(names, random.choice(3, p=SINGLE_COUNTS)):
            both = random.random() > 2 * ONE_SIDED and unsided(name)
            chosen = _named(both if both and both not in ("jaw", "mouth") else name)
            expression = np.maximum(expression, chosen * random.uniform(0.25, 1))
    for side in ("Left", "Right"):
        if expression[blink := _named(f"eyeBlink{side}")] == 1:
            expression[_named(f"eyeWide{side}")] = 0
            if random.random() < SCREWED:
                for name in ("eyeSquint", "cheekSquint", "browDown"):
                    expression = np.maximum(expression, _named(name + side) * random.uniform(0.4, 1))
        elif random.random() < DROOPING:
            expression[blink] += random.uniform(0, 1 - expression[blink])
    close, jaw = EXPRESSIONS.index("mouthClose"), EXPRESSIONS.index("jawOpen")
    if expression[close] > own[close]:  # it only undoes what an open jaw does to the lips
        expression[close] *= 0.7
        expression[jaw] = max(expression[jaw], expression[close])
    turn = random.standard_normal(2) * (0.1 if random.random() < 0.55 else (0.5, 0.28))
    return Posture(yaw + turn[0], tilt + turn[1], expression, 350 * 8 ** random.random())


def _expression(own: np.ndarray, random: Generator, grimaces: float = 1.0, eyes: float = 1.0) -> np.ndarray:
    """`grimaces` and `eyes` are times the usual chances of those."""
    expression = own.copy()
    for chance, weights in GRIMACES:
        if random.random() < chance * grimaces:
            strength = random.uniform(0.3, 1) * ~np.char.endswith(
                EXPRESSIONS, random.choice(("Left", "Right")) if random.random() < ONE_SIDED else "neither"
            )
            for name, weight in weights.items():
                expression = np.maximum(expression, _named(name) * strength * weight * random.uniform(0.4, 1))
    if random.random() < GLANCING * eyes:
        across, down = random.normal(0, (0.45, 0.3)).clip(-1, 1)
        crossed = random.uniform(0.3, 0.9) * (random.random() < 0.06)
        for side, inward in (("Right", across + crossed), ("Left", crossed - across)):
            for name, weight in (("In", inward), ("Out", -inward), ("Down", down), ("Up", -down)):
                expression[_named(f"eyeLook{name}{side}")] = min(max(weight, 0), 1)
    luck = random.random() / eyes
    for side in (
        ("Left", "Right") if luck < BLINKING else [random.choice(("Left", "Right"))] * (luck < BLINKING + WINKING)
    ):
        expression[_named(f"eyeBlink{side}")] = 1
        expression[_named(f"eyeWide{side}") | _named(f"eyeLookUp{side}")] = 0
    return expression

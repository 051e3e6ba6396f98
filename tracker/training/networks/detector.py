"""Training the detector, and collecting the clutter that fools it."""

import math
from collections import deque
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from torch.nn.functional import softplus

from tracker.files import write_atomically
from tracker.model.geometry import compose, invert, reduction, similarity
from tracker.tracking.contrast import FACE_WIDTH, STRIDE, WINDOW, local_contrast
from tracker.training.networks.architectures import detector
from tracker.training.networks.optimise import optimise, traced
from tracker.training.networks.precision import roughly
from tracker.training.networks.scenes import Scenes, Spot

SIDE, CELLS = 40, 5  # a view's side, and the windows that fit along it
FACES, EMPTIES = 64, 64
CENTRES = torch.arange(CELLS) * STRIDE + (WINDOW - 1) / 2
SIZE_RANGE = 0.26  # a little over half a pyramid step, on a log scale
REPLAYED = 40  # batches kept to be shown again, mirrored


def train_detector(scenes: Scenes, steps: int, out: Path) -> None:
    network, random = detector(), scenes.random
    fooled: deque[Spot] = deque(maxlen=6000)
    echoes: list[tuple[np.ndarray, np.ndarray]] = []

    def placed(size_range: float) -> np.ndarray:
        width = FACE_WIDTH * math.exp(random.uniform(-size_range, size_range))
        return similarity(width, random.normal(0, 0.22 * size_range / SIZE_RANGE), *random.uniform(15.5, 23.5, 2))

    def spot() -> Spot:
        luck = random.random()
        if luck < 0.4 and len(fooled) > 200:
            return fooled[random.integers(len(fooled))]
        return scenes.part_of_face() if luck > 0.93 else scenes.spot()

    def loss() -> torch.Tensor:
        empties = []
        if len(echoes) > REPLAYED:
            views, faces = echoes.pop(0)
        else:
            places = [placed(SIZE_RANGE) for _ in range(FACES)]
            empties = [(spot(), placed(0.1)) for _ in range(EMPTIES)]
            pictures = [scenes.face(place, SIDE, surround=random.random() < 0.6)[0] for place in places]
            pictures += [scenes.no_face(*empty, SIDE) for empty in empties]
            views = np.array([local_contrast(picture.astype(np.float32)) for picture in pictures])[:, None]
            faces = np.array([(*p[:, 2], math.log(math.hypot(*p[:, 0]) / FACE_WIDTH)) for p in places], np.float32)
            echoes.append((views[..., ::-1].copy(), (faces * (-1, 1, 1) + (SIDE - 1, 0, 0)).astype(np.float32)))
        with roughly():
            maps = network(torch.from_numpy(views)).float()
        # Away from its middle, a badly placed crop may show the face itself.
        judged = torch.ones(EMPTIES, CELLS, CELLS)
        for i, (empty, place) in enumerate(empties):
            logits = maps[FACES + i, 0].detach()
            row, column = divmod(int(logits.argmax()), CELLS)
            if len(empty.still.points):
                judged[i] = 0
                judged[i, 2, 2] = 1
            elif logits[row, column] > -1.5:
                seen = similarity(FACE_WIDTH, 0, float(CENTRES[column]), float(CENTRES[row]))
                fooled.append(Spot(empty.still, compose(empty.placement, compose(invert(place), seen))))
        return _loss(maps, torch.from_numpy(faces), judged)

    optimise(network, loss, steps, out.with_suffix(".checkpoint"), lambda: "")
    write_atomically(out, traced(network, torch.zeros(1, 1, SIDE, SIDE), ["maps"], any_size=True).SerializeToString())


def _loss(maps: torch.Tensor, faces: torch.Tensor, judged: torch.Tensor) -> torch.Tensor:
    x = ((faces[:, 0, None, None] - CENTRES) / STRIDE).expand(-1, CELLS, -1)
    y = ((faces[:, 1, None, None] - CENTRES[:, None]) / STRIDE).expand(-1, -1, CELLS)
    distance = x.abs().maximum(y.abs())
    wanted = torch.stack([x, y, faces[:, 2, None, None].expand_as(x) * 4], 1)
    logits = maps[:FACES, 0]
    missed = softplus(-logits[distance <= 0.55]).mean()
    imagined = (softplus(maps[FACES:, 0]) * judged).sum() / EMPTIES + softplus(logits[distance > 1.6]).mean()
    misplaced = (maps[:FACES, 1:] - wanted).abs().mean(1)[distance < 1.2].mean()
    return missed + 0.5 * imagined + misplaced


def find_lures(scenes: Scenes, model: Path, count: int = 25_000) -> list[Spot]:
    """The spots of the clutter that the detector likes best."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.read_bytes(), options)
    scored = []
    for still in {id(still): still for still in scenes.clutter.items}.values():
        factor = scenes.random.uniform(1, 1.5)
        while min(still.image.shape) / factor > WINDOW + 2:
            level = cv2.resize(still.image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
            logits = session.run(None, {"picture": local_contrast(level.astype(np.float32))[None, None]})[0][0, 0]
            for row, column in np.argwhere((logits > -3) & (logits == cv2.dilate(logits, np.ones((3, 3))))):
                seen = similarity(FACE_WIDTH, 0, *(np.array([column, row]) * STRIDE + (WINDOW - 1) / 2))
                scored.append((logits[row, column], Spot(still, compose(invert(reduction(factor)), seen))))
            factor *= 1.4
    return [spot for _, spot in sorted(scored, key=lambda pair: -pair[0])[:count]]

"""The command that rebuilds the shipped models, on a few photographs and for a few real steps."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import ROOT, SHARED, needs_shared

from tracker.api import load_model
from tracker.core.head import load_head, shipped_head
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES, MIRROR, MIRRORED_AMOUNTS
from tracker.detection.detector import NetworkDetector
from tracker.detection.tiles import pyramid
from tracker.model.geometry import compose, similarity, transform
from tracker.networks import parts
from tracker.networks.aligner import Aligner, shipped_aligner
from tracker.networks.convolution import forward
from tracker.networks.file import load_network


def test_the_models_stay_under_15_mb():
    assert sum(path.stat().st_size for path in (ROOT / "models").rglob("*") if path.is_file()) < 15e6


def test_the_head_is_dense_symmetric_and_moves_as_its_expressions_are_named():
    head = shipped_head()

    def moved(name):
        return head.landmarks.modes[IDENTITY_MODES + EXPRESSIONS.index(name)]

    assert 1000 <= len(head.surface.mean) <= 2000
    assert 0.99 < len(np.unique(head.triangles)) / len(head.surface.mean) <= 1
    np.testing.assert_allclose(head.landmarks.mean[MIRROR] * (-1, 1, 1), head.landmarks.mean, atol=0.1)
    mirrored = head.landmarks.modes[MIRRORED_AMOUNTS][:, MIRROR] * (-1, 1, 1)
    np.testing.assert_allclose(mirrored[:IDENTITY_MODES], head.landmarks.modes[:IDENTITY_MODES], atol=0.2)
    assert moved("jawOpen")[8, 1] > 20  # down
    assert moved("eyeBlinkLeft")[43, 1] > 5 > 0.5 > abs(moved("eyeBlinkLeft")[38, 1])
    assert moved("mouthLeft")[51, 0] > 3  # the subject's left is the image's right
    assert moved("eyeLookInLeft")[69, 0] < -3 < 3 < moved("eyeLookInRight")[68, 0]


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="needs PyTorch; see models/README.md")


@pytest.fixture(scope="module")
def workshop(torch, tmp_path_factory):
    from tracker.training.shipped import main
    from tracker.training.workshop import Workshop

    folder, stills = tmp_path_factory.mktemp("shipped"), SHARED / "data/stills"
    for name, count in (("train/lfpw", 40), ("train/london", 20), ("profile/train", 24), ("fairface/0", 60)):
        (folder / "stills" / name).mkdir(parents=True)
        for file in sorted((stills / name).iterdir())[:count]:
            shutil.copy(file, folder / "stills" / name)
    with np.load(stills / "fairface/0.npz") as table:
        np.savez(
            folder / "stills/fairface/0.npz", **{n: table[n] if n == "shape_names" else table[n][:40] for n in table}
        )
    (folder / "head").symlink_to(SHARED / "data/head")
    main(folder, folder / "work", out=folder / "models", cores=1, length=0)
    return Workshop(folder, folder / "work", folder / "models", length=0)


@needs_shared
def test_one_command_builds_every_shipped_file(workshop, portrait):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if path.name != "README.md"}

    out = workshop.out
    assert files(out) == files(ROOT / "models")
    assert load_model(out / "profile-left.npz").points == len(load_head(out / "head.npz").noise) == 70
    aligner = Aligner(load_network(out / "aligner-large.npz"), load_network(out / "aligner-small.npz"))
    assert np.isfinite(aligner.align(portrait[0], similarity(90, 0, 128, 120)).points).all()
    assert NetworkDetector(load_network(out / "detector.npz")).scan(portrait[0], pyramid(256, 256)[3], threshold=-99)


@needs_shared
def test_fine_tuning_keeps_the_meaning_of_the_shipped_identity_modes(workshop, tmp_path):
    replace(workshop, work=tmp_path, out=tmp_path / "out", fine_tune=True).ship_head()
    learned, shipped = (
        head.landmarks.modes[:8].reshape(8, -1) for head in (load_head(tmp_path / "out/head.npz"), shipped_head())
    )
    assert min(np.corrcoef(*pair)[0, 1] for pair in zip(learned, shipped, strict=True)) > 0.8


@needs_shared
def test_training_learns_and_resumes_exactly(workshop, torch, tmp_path, monkeypatch):
    from tracker.training.networks import aligner, optimise
    from tracker.training.networks.architectures import Aligner, Voting
    from tracker.training.synthesis.crops import Crops

    crops, head, loss, losses = Crops(workshop._first_faces, (20, 96), []), shipped_head(), aligner.aligner_loss, []

    def train(name, stop_after=None):
        def counted(*arguments):
            if len(losses) == stop_after:
                raise KeyboardInterrupt
            losses.append(loss(*arguments))
            return losses[-1]

        monkeypatch.setattr(aligner, "aligner_loss", counted)
        losses.clear()
        torch.manual_seed(0)
        aligner.train_aligner(Aligner(Voting()), crops, head, optimise.Run(tmp_path / name, 12))
        return dict(np.load(tmp_path / name))

    monkeypatch.setattr(optimise, "CHECKPOINT_EVERY", 6)
    monkeypatch.setattr(optimise, "WARM_UP", 1)
    straight = train("straight")
    assert losses[-1] < 0.8 * losses[0]
    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_after=8)
    resumed = train("broken")
    assert len(losses) == 6
    assert any(name.startswith("optimiser/") for name in straight)
    for name, values in straight.items():
        np.testing.assert_array_equal(resumed[name], values, name)


@pytest.mark.parametrize(("size", "width"), [("large", 90), ("small", 16)])
def test_the_float_weights_are_the_shipped_aligners(torch, portrait, size, width):
    from tracker.training.networks import architectures
    from tracker.training.networks.aligner import guess
    from tracker.training.networks.checkpoints import load_weights
    from tracker.training.networks.export import in_a_row

    load_weights(ROOT / f"models/float/aligner-{size}.npz", network := architectures.Aligner(architectures.Voting()))
    frame = cv2.resize(portrait[0], None, fx=width / 90, fy=width / 90, interpolation=cv2.INTER_AREA)
    placement = compose(similarity(width / 90, 0, 0, 0), similarity(90, 0, *portrait[1].mean(axis=0)))
    shipped = shipped_aligner().align(frame, placement, quick=True)
    with torch.no_grad():
        exact = guess(network.eval(), torch.from_numpy(shipped.crop)[None, None])
    points = in_a_row(exact)[0, :140].numpy().reshape(70, 2) + shipped_aligner().lean
    np.testing.assert_allclose(shipped.points, transform(placement, points), atol=0.001 * width)
    np.testing.assert_allclose(shipped.errors, width * exact.log_errors.exp()[0], rtol=0.02)
    np.testing.assert_allclose(shipped.visible, exact.visible.sigmoid()[0], atol=0.01)
    np.testing.assert_allclose([shipped.yaw, shipped.tilt], exact.pose[0, :2], atol=0.003)
    np.testing.assert_allclose([shipped.face, shipped.covered], [exact.face[0], exact.covered[0]], atol=0.1)


@pytest.mark.parametrize("name", ["eye", "mouth", "regressor", "detector", "embedder"])
def test_the_float_weights_are_the_other_shipped_networks(torch, name):
    from tracker.training.networks import builds

    network, shape = {
        "eye": (builds.CloseUp(parts.RIGHT_EYE), (36, 36, 1)),
        "mouth": (builds.CloseUp(parts.MOUTH), (48, 48, 1)),
        "regressor": (builds.regressor(), (1, 1, 140)),
        "detector": (builds.detector(), (40, 60, 1)),
        "embedder": (builds.Embedder(), (96, 96, 1)),
    }[name]
    builds.load_weights(ROOT / f"models/float/{name}.npz", network.eval())
    maps = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    exact = torch.nn.Sequential(*network.children())(torch.from_numpy(maps).permute(2, 0, 1)[None])[0].detach().numpy()
    shipped = forward(load_network(ROOT / f"models/{name}.npz").stacks[0][:], maps).transpose(2, 0, 1)[: len(exact)]
    np.testing.assert_allclose(shipped.ravel(), exact.ravel(), atol=np.abs(exact).max() / 200)


def test_shufflenet_gives_the_same_outputs_as_ours(torch):
    from tracker.training.networks.architectures import Aligner
    from tracker.training.networks.builds import BODIES

    guesses = [Aligner(body())(torch.zeros(2, 1, 96, 96)) for body in BODIES.values()]
    assert [one.shape for one in guesses[0]] == [one.shape for one in guesses[1]]

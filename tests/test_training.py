"""Labels, training, the model file, calibration and the experiment."""

import io
import zipfile
from collections import Counter
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, error, noisy, raftrack, shrink
from PIL import Image

from tracker.api import ModelError, Tracker, fit_image, load_model
from tracker.appearance.build import Recipe
from tracker.core.errors import LabelError, OutputError
from tracker.model import file
from tracker.model.pca import RunningPca
from tracker.outputs.files.folders import pts_text
from tracker.pipeline.calibration import VIEWS, Calibration
from tracker.sources.base import Frame
from tracker.training.aam.build import complete, train_model
from tracker.training.labels.dataset import find_examples
from tracker.training.labels.imglab import read_imglab
from tracker.training.labels.pts import read_pts

PTS = "version: 1\nn_points: 3\n{\n1 2\n3.5 4\n0 0\n}\n"


def labelled(folder, acted, points=slice(None), every=8):
    folder.mkdir(parents=True, exist_ok=True)
    for n, (frame, shape) in enumerate(zip(acted[0][::every], acted[1][::every], strict=True)):
        exif = Image.Exif()
        exif[0x0112] = 6
        if n % 2:
            Image.fromarray(np.rot90(frame)).save(folder / f"{n}.JPG", exif=exif, quality=95)
        else:
            Image.fromarray(frame).save(folder / f"{n}.png")
        (folder / f"{n}.pts").write_text(pts_text(shape[points]))
    return folder


@pytest.mark.parametrize(
    "text",
    [
        PTS,
        PTS.replace("\n", "\r\n"),
        PTS.replace("\n", "\r"),
        "\ufeff" + PTS,
        PTS.replace(" ", "  "),
        PTS.replace(" ", "\t"),
        PTS.replace("\n", " \n\n"),
        "1 2\n3.5e0 4\n0 0",
        PTS.replace("0 0", "nan nan"),
    ],
)
def test_pts_as_they_come(tmp_path, text):
    (tmp_path / "a.pts").write_bytes(text.encode())
    np.testing.assert_array_equal(read_pts(tmp_path / "a.pts"), [[0, 1], [2.5, 3], [np.nan, np.nan]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no points"),
        (PTS.replace("3.5", "3,5"), "line 5"),
        (PTS[:-7], "n_points is 3 but holds 2"),
        ("1 2 3", "line 1"),
    ],
)
def test_a_bad_pts_is_named(tmp_path, text, cause):
    (tmp_path / "a.pts").write_text(text)
    with pytest.raises(LabelError, match=f"a.pts.*{cause}"):
        read_pts(tmp_path / "a.pts")


def test_imglab_parts_sort_by_number_and_may_be_missing(tmp_path):
    boxes = "<box><part name='10' x='5' y='6'/><part name='2' x='1' y='2'/></box>"
    boxes += "<box><part name='02' x='3' y='4'/></box><box/>"
    (tmp_path / "a.xml").write_text(
        f"<dataset><images><image file='in\\é.jpg'>{boxes}</image></images></dataset>", encoding="utf-8"
    )
    (image, first), (_, second) = read_imglab(tmp_path / "a.xml")
    assert (image, first.tolist()) == (tmp_path / "in" / "é.jpg", [[1, 2], [5, 6]])
    np.testing.assert_array_equal(second, [[3, 4], [np.nan, np.nan]])


def test_the_file_at_fault_is_named(tmp_path, acted):
    labelled(tmp_path, acted)
    (tmp_path / "0.pts").write_text(pts_text(acted[1][0][:68]))
    with pytest.raises(LabelError, match=r"0\.pts.*68 points, but most have 70"):
        find_examples([tmp_path])
    (tmp_path / "2.png").unlink()
    with pytest.raises(LabelError, match=r"2\.pts: no image"):
        find_examples([tmp_path])


def test_hidden_points_are_filled_in(acted):
    shapes = acted[1].copy()
    hidden = np.random.default_rng(0).random(shapes.shape[:2]) < 0.1
    shapes[hidden] = np.nan
    filled = complete(shapes)
    np.testing.assert_array_equal(filled[~hidden], acted[1][~hidden])
    assert np.linalg.norm(filled - acted[1], axis=2)[hidden].mean() < 0.3


def test_running_pca_matches_a_whole_one():
    random = np.random.default_rng(0)
    samples, analysis = random.normal(size=(500, 40)) * 0.7 ** np.arange(40) + 5, RunningPca(20)
    for batch in np.array_split(samples, 7):
        analysis.add(batch)
    _, sizes, directions = np.linalg.svd(samples - samples.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(analysis.mean, samples.mean(axis=0))
    np.testing.assert_allclose(
        np.abs(analysis.modes(5)), np.abs(directions[:5] * sizes[:5, None]) / 499**0.5, atol=1e-4
    )
    assert len(analysis.modes(0.95)) == np.searchsorted((sizes**2).cumsum() / (sizes**2).sum(), 0.95) + 1


def test_a_68_point_model_trains_and_tracks(tmp_path, acted):
    folder, model = labelled(tmp_path / "faces", acted, slice(68)), tmp_path / "é.npz"
    done = raftrack(
        "train", folder, "--out", model, "--shape-modes", 0.99, "--appearance-modes", 6, "--picture", tmp_path / "m.png"
    )
    assert (done.returncode, "68 points" in done.stderr) == (0, True)
    assert np.asarray(Image.open(tmp_path / "m.png")).std() > 20
    assert "--overwrite" in raftrack("train", folder, "--out", model).stderr
    tracker = Tracker(model=load_model(model))
    assert (
        error(np.array([tracker.update(frame).faces[0].points for frame in acted[0][:40]]), acted[1][:40]).mean() < 3.5
    )


def test_another_scheme_fits_from_a_start_and_cannot_track(tmp_path, acted):
    scheme = [0, 4, 8, 12, 16, 19, 24, 30, 36, 39, 42, 45, 48, 54, 57]
    model = train_model(find_examples([labelled(tmp_path, acted, scheme)]), Recipe(width=48))
    truth = acted[1][20][scheme]
    fit = fit_image(acted[0][20], truth + np.array([3, -2]), model=model)
    assert np.linalg.norm(fit.points - truth, axis=1).mean() < 0.8
    with pytest.raises(ModelError, match=r"15 points.*fit_image"):
        Tracker(model=model)


def test_a_model_survives_saving_and_a_failed_save_leaves_the_old_one(tmp_path, monkeypatch):
    model = replace(file.shipped_model(), personal=True)
    file.save_model(model, path := tmp_path / "m.npz")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OutputError, match="No space"):
        file.save_model(file.shipped_model("profile-left"), path)
    loaded = load_model(path)
    assert (list(tmp_path.iterdir()), loaded.personal) == ([path], True)
    np.testing.assert_array_equal(loaded.textures, model.textures)
    np.testing.assert_array_equal(loaded.shape_modes, model.shape_modes)


def test_a_version_1_model_opens_fits_and_tracks(acted):
    model = load_model(ROOT / "tests" / "stored" / "model-v1.npz")
    tracker = Tracker(model=model)
    assert error(np.array([tracker.update(frame).faces[0].points for frame in acted[0]]), acted[1]).mean() < 4
    assert (model.points, model.width, len(model.shape_modes), len(model.textures)) == (70, 24, 4, 4)
    assert error(fit_image(acted[0][8], acted[1][8] + 2, model=model, downscale=5).points, acted[1][8]) < 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer raftrack"),
        ({"format": "other"}, "not a raftrack model"),
        ({"triangles": [[0, 1, 900]]}, "out of range"),
        ({"triangles": [[0, 1, -1]]}, "out of range"),
        ({"triangles": [[0, 1, 2**32]]}, "out of range"),
        ({"anchors": [99] * 20}, "out of range"),
        ({"triangles": [[0, 0, 0]]}, "covers nothing"),
        ({"triangles": [[0.5, 1, 2]]}, "damaged"),
        ({"width": 10**6}, "width"),
        ({"textures": np.zeros((2, 3, 3))}, "do not fit"),
        ({"reference": np.full((70, 2), np.nan)}, "out of range"),
        ({"textures": np.array([print], object)}, "damaged"),
    ],
)
def test_a_hostile_model_is_refused(tmp_path, change, cause):
    np.savez(tmp_path / "m.npz", **dict(np.load(ROOT / "models" / "face.npz")) | change)
    with pytest.raises(ModelError, match=cause):
        load_model(tmp_path / "m.npz")


def test_damaged_and_oversized_models_are_refused(tmp_path, monkeypatch):
    content, path, random = (
        (ROOT / "tests" / "stored" / "model-v1.npz").read_bytes(),
        tmp_path / "m.npz",
        np.random.default_rng(0),
    )
    for at in random.integers(0, len(content) - 900, 40):
        path.write_bytes(content[:at] + (random.bytes(200) + content[at + 200 :] if at % 2 else b""))
        with pytest.raises(ModelError, match=r"m\.npz"):
            load_model(path)
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("textures.npy", header.getvalue())
    with pytest.raises(ModelError, match="cut short"):
        load_model(path)
    monkeypatch.setattr(file, "MAX_BYTES", 1000)
    with pytest.raises(ModelError, match="larger than"):
        load_model(ROOT / "models" / "face.npz")


def test_calibrating_close_up_helps_far_away(acted):
    tracker, calibration, random = Tracker(), Calibration(), np.random.default_rng(0)
    assert len(calibration.missing) == 5
    near = [tracker.update(frame) for frame in acted[0]]
    for frame, result in [*zip(acted[0], near, strict=True)] * 2:
        calibration.write(Frame(0, 0.0, frame, None), result)
    assert {"blink", "open mouth"}.isdisjoint(calibration.missing)
    assert "smile" in calibration.missing
    assert len(calibration) <= VIEWS
    frames, truth = zip(
        *(shrink(frame, result.faces[0].points, 8) for frame, result in zip(acted[0], near, strict=True)), strict=True
    )
    frames, trackers = [noisy(frame, random) for frame in frames], (Tracker(model=calibration.model()), Tracker())
    personal, generic = (
        error(np.array([t.update(frame).faces[0].points for frame in frames]), np.array(truth)).mean() for t in trackers
    )
    assert personal < 0.8 * generic


def test_the_calibrate_command(tmp_path):
    assert raftrack("calibrate", "demo", "--out", tmp_path / "me.npz", "--max-frames", 40).returncode == 0
    assert load_model(tmp_path / "me.npz").personal
    Image.new("L", (99, 99)).save(tmp_path / "blank.png")
    refused = raftrack("calibrate", tmp_path / "blank.png", "--out", tmp_path / "none.npz")
    assert (refused.returncode, "too few clear views" in refused.stderr, (tmp_path / "none.npz").exists()) == (
        1,
        True,
        False,
    )


def test_the_experiment_writes_every_study(tmp_path, acted, monkeypatch):
    from tracker.experiment import report, studies

    for name, values in (("WIDTHS", (100,)), ("FACTORS", (5,)), ("START_ERRORS", (5,))):
        monkeypatch.setattr(studies, name, values)
    for person, first in (("a", 0), ("b", 7)):
        labelled(tmp_path / "in" / person, (acted[0][first:], acted[1][first:]), every=30)
    report.write_report(list(studies.Experiment(tmp_path / "in", quick=False).run()), tmp_path / "out")
    table = pd.read_csv(tmp_path / "out" / "results.csv")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == sorted(report.FILES)
    assert ",".join(table.columns) == "study,algorithm,variant,model_width,downscale,start_px,rms_px,rms_sd,fit_ms"
    assert table.study.value_counts().to_dict() == {"width": 8, "downscale": 8, "start": 8, "strangers": 8}
    assert table.start_px.tolist() == [10] * 16 + [5] * 8 + [10] * 8
    assert table.query("study == 'downscale' and variant == 'tuned' and algorithm == 'raf-interp'").rms_px.item() < 3


def test_linked_folders_and_an_xml_beside_pts_files_all_count(tmp_path, acted):
    here = labelled(tmp_path / "set", acted, every=60)
    (here / "linked").symlink_to(labelled(tmp_path / "elsewhere", acted, every=40))
    (here / "loop").symlink_to(here)
    Image.fromarray(acted[0][5]).save(here / "only in the xml.png")
    dataset = Element("dataset")
    for name, points in (
        ("only in the xml.png", acted[1][5]),
        ("0.png", acted[1][0]),
        ("0.png", acted[1][0] + (90, 0)),
    ):
        box = SubElement(SubElement(dataset, "image", file=name), "box")
        for number, (x, y) in enumerate(points.round().tolist()):
            SubElement(box, "part", name=str(number), x=str(x), y=str(y))
    (here / "faces.xml").write_bytes(tostring(dataset))
    (here / "camera.xml").write_text("<settings/>")
    assert Counter(example.label.suffix for example in find_examples([here])) == {".pts": 5, ".xml": 2}


def test_the_picture_cannot_replace_the_model(tmp_path, acted):
    labelled(tmp_path / "set", acted)
    done = raftrack("train", "set", "--out", "x", "--picture", "set/../x", "--overwrite", cwd=tmp_path)
    assert (done.returncode, "both the model and the picture" in done.stderr, (tmp_path / "x").exists()) == (
        1,
        True,
        False,
    )

"""Run one rival on videos, in an environment of its own, and print one JSON line for each video."""

import argparse
import json
import time
from functools import cache
from itertools import islice

import av
import numpy as np


def _task(model, mode):
    from mediapipe.tasks.python import BaseOptions, vision

    options = vision.FaceLandmarkerOptions(
        BaseOptions(model_asset_path=model), vision.RunningMode[mode], output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )  # fmt: skip
    return vision.FaceLandmarker.create_from_options(options)


def landmarker(model):
    import mediapipe as mp

    task = _task(model, "VIDEO")

    def find(rgb, number):
        matrices = task.detect_for_video(mp.Image(mp.ImageFormat.SRGB, rgb), 33 * number).facial_transformation_matrixes
        return matrices[0].tolist() if matrices else None

    return find


@cache
def landmarker_images(model):
    import mediapipe as mp

    task = _task(model, "IMAGE")

    def find(rgb, _):
        shapes = task.detect(mp.Image(mp.ImageFormat.SRGB, rgb)).face_blendshapes
        return {shape.category_name: shape.score for shape in shapes[0]} if shapes else None

    return find


def facemesh(_):
    import mediapipe as mp

    mesh = mp.solutions.face_mesh.FaceMesh()
    return lambda rgb, _: bool(mesh.process(rgb).multi_face_landmarks) or None


def dlib_hog(model):
    import dlib

    detector, predictor = dlib.get_frontal_face_detector(), dlib.shape_predictor(model)
    return lambda rgb, _: bool([predictor(rgb, box) for box in list(detector(rgb, 0))[:1]]) or None


RIVALS = {"landmarker": landmarker, "landmarker-images": landmarker_images, "facemesh": facemesh, "dlib": dlib_hog}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rival", choices=RIVALS)
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--model")
    parser.add_argument("--frames", type=int)
    options = parser.parse_args()
    for video in options.videos:
        find, times, answers = RIVALS[options.rival](options.model), [], []
        with av.open(video) as container:
            for number, frame in enumerate(islice(container.decode(video=0), options.frames)):
                rgb = np.ascontiguousarray(frame.to_ndarray(format="rgb24"))
                started = time.process_time()
                answers.append(find(rgb, number))
                times.append(1000 * (time.process_time() - started))
        print(json.dumps({"cpu_ms": times, "answers": answers}), flush=True)


if __name__ == "__main__":
    main()

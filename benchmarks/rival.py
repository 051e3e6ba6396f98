"""Run one rival on videos, in an environment of its own, and print one JSON line for each video."""

import argparse
import json
import time
from itertools import islice

import av
import numpy as np


def landmarker(model):
    import mediapipe as mp
    from mediapipe.tasks.python import BaseOptions, vision

    options = vision.FaceLandmarkerOptions(
        BaseOptions(model_asset_path=model), vision.RunningMode.VIDEO, output_facial_transformation_matrixes=True
    )
    task = vision.FaceLandmarker.create_from_options(options)

    def find(rgb, number):
        matrices = task.detect_for_video(mp.Image(mp.ImageFormat.SRGB, rgb), 33 * number).facial_transformation_matrixes
        return matrices[0].tolist() if matrices else None

    return find


def facemesh(_):
    import mediapipe as mp

    mesh = mp.solutions.face_mesh.FaceMesh()
    return lambda rgb, _: bool(mesh.process(rgb).multi_face_landmarks) or None


def dlib_hog(model):
    import dlib

    detector, predictor = dlib.get_frontal_face_detector(), dlib.shape_predictor(model)
    return lambda rgb, _: bool([predictor(rgb, box) for box in list(detector(rgb, 0))[:1]]) or None


RIVALS = {"landmarker": landmarker, "facemesh": facemesh, "dlib": dlib_hog}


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

"""Each fitter against its equation in plain numpy, against finite differences, and on a rendered face."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import error
from scipy.ndimage import map_coordinates

from tracker.api import fit_image
from tracker.appearance import tuning
from tracker.appearance.personal import PersonalModel
from tracker.fitting import algebra, solver
from tracker.fitting.blur import blurred
from tracker.fitting.fitters import FITTERS, Workspace
from tracker.fitting.inverse import template_rows, warped_residuals
from tracker.fitting.raf_blur import blur_rows
from tracker.fitting.raf_interp import interp_rows
from tracker.fitting.reduce import reduce_region
from tracker.fitting.rows import pixels_under, set_similarity_columns
from tracker.model.file import shipped_model
from tracker.model.geometry import reduction, similarity, transform
from tracker.model.warp import located
from tracker.training.aam.portrait import render

SIZE, WIDTH = (30, 30), 18.0


class Scene:
    """A model, a start and an image, with the equations written out in float64."""

    def __init__(self, name):
        random, personal = np.random.default_rng(0), PersonalModel(shipped_model(), tuning.STILL, learns=False)
        personal.prepare(FITTERS[name], 12.0)
        self.name, self.basis, self.prior = name, personal.basis, personal.prior
        self.shapes, self.placement = self.basis.modes.shape[2], similarity(WIDTH, 0.1, 14.3, 14.6)
        self.parameters = self.prior.centre + random.normal(0, 0.15, len(self.prior.centre)).astype(np.float32)
        self.parameters[:4] = 0
        self.image = cv2.GaussianBlur(random.normal(0, 4, SIZE).astype(np.float32), (0, 0), 2)

    def shape(self, parameters):
        return self.basis.mean + self.basis.modes.astype(float) @ parameters[: self.shapes]

    def vertices(self, parameters):
        scale, angle, x, y = parameters[:4]
        return transform(
            self.placement, self.shape(parameters) @ np.array([[1 + scale, angle], [-angle, 1 + scale]]) + (x, y)
        )

    def texture(self, parameters):
        return self.basis.textures.astype(float) @ parameters[self.shapes :]

    def pixels(self):
        owner = located(self.vertices(self.parameters), self.basis.triangles, SIZE)[0]
        return np.argwhere(owner >= 0)[:, ::-1], owner[owner >= 0]

    def texels(self):
        return np.argwhere(self.basis.owner >= 0)[:, ::-1], self.basis.owner[self.basis.owner >= 0]

    def warp(self, places, owners, source, target):
        corners = self.basis.triangles[owners]
        homogeneous = np.concatenate([source[corners], np.ones((len(corners), 3, 1))], axis=2)
        return (np.c_[places, np.ones(len(places))][:, None] @ np.linalg.solve(homogeneous, target[corners]))[:, 0]

    def equation_8(self, parameters):
        pixels, owners = self.pixels()
        texels = self.warp(pixels, owners, self.vertices(parameters), self.basis.reference)
        return self.image[pixels[:, 1], pixels[:, 0]] - map_coordinates(
            self.texture(parameters), texels.T[::-1], order=1
        )

    def equation_3(self, parameters):
        texels, owners = self.texels()
        pixels = self.warp(texels, owners, self.basis.reference, self.vertices(parameters))
        return (
            map_coordinates(self.image, pixels.T[::-1], order=1) - self.texture(parameters)[texels[:, 1], texels[:, 0]]
        )

    def blur(self, values):
        """Equations 6 and 7 on one value a texel, for the pixels that the model covers."""
        (texels, owners), vertices = self.texels(), self.vertices(self.parameters)
        areas = [
            np.linalg.det(v[self.basis.triangles[:, 1:]] - v[self.basis.triangles[:, :1]])
            for v in (vertices, self.basis.reference)
        ]
        jacobians = (areas[0] / areas[1]).clip(0)[owners]
        x, y = np.floor(self.warp(texels, owners, self.basis.reference, vertices) + 0.5).astype(int).T
        cover, sums = (np.bincount(y * SIZE[1] + x, jacobians * v, self.image.size) for v in (1, values))
        return sums[cover > 0.6] / cover[cover > 0.6], cover > 0.6

    def equation_5(self, parameters):
        """A change of shape moves the texture under the texels, which are binned as at the start."""
        texels, owners = self.texels()
        pixels = self.warp(texels, owners, self.basis.reference, self.vertices(self.parameters))
        moved = self.warp(pixels, owners, self.vertices(parameters), self.basis.reference)
        blurred, covered = self.blur(map_coordinates(self.texture(parameters), moved.T[::-1], order=1))
        return self.image.ravel()[covered] - blurred

    def template(self, parameters):
        """The inverse compositional increment: -A(W(x; -Δp); λ), on the mean shape."""
        (texels, owners), change, basis = self.texels(), parameters - self.parameters, self.basis
        scale, angle, x, y = change[:4]
        offsets = (
            basis.mean @ np.array([[scale, angle], [-angle, scale]]) + (x, y) + basis.modes @ change[: self.shapes]
        )
        moved = self.warp(texels, owners, basis.reference, basis.reference - basis.texels * offsets)
        return -map_coordinates(self.texture(parameters), moved.T[::-1], order=1)

    def kernel(self):
        """The rows, the residuals and the roots of the weights."""
        system = Workspace().reserve(self.basis.owner.size + self.image.size, len(self.parameters))
        shape, vertices = (
            self.shape(self.parameters).astype(np.float32),
            self.vertices(self.parameters).astype(np.float32),
        )
        jacobian, appearance = self.basis.modes.copy(), self.parameters[self.shapes :]
        set_similarity_columns(jacobian, shape if self.name.startswith("raf") else self.basis.mean)
        if self.name == "raf-interp":
            pixels = pixels_under(vertices, self.basis, *SIZE)
            count = interp_rows(self.image, pixels, shape, jacobian, appearance, self.basis, system)
        elif self.name == "raf-blur":
            count = blur_rows(self.image, vertices, WIDTH, shape, jacobian, appearance, self.basis, system)
        else:
            template_rows(jacobian, appearance, self.basis, system)
            count = warped_residuals(self.image, vertices, appearance, self.basis, system)
        return system.rows[:count], system.residuals[:count], system.roots[:count]


@pytest.mark.parametrize(("name", "equation"), [("raf-interp", 8), ("raf-blur", 5), ("aam-sic", 3), ("aam-po", 3)])
def test_residual_is_the_papers_equation(name, equation):
    scene = Scene(name)
    expected = getattr(scene, f"equation_{equation}")(scene.parameters.astype(float))
    np.testing.assert_allclose(scene.kernel()[1], expected, atol=2e-3)


@pytest.mark.parametrize(
    ("name", "residual"),
    [("raf-interp", "equation_8"), ("raf-blur", "equation_5"), ("aam-sic", "template"), ("aam-po", "template")],
)
def test_rows_are_finite_differences(name, residual):
    scene = Scene(name)
    rows, _, roots = scene.kernel()
    for column in [*range(10), scene.shapes - 1, scene.shapes, scene.shapes + 2, scene.shapes + 9]:
        nudge = 1e-6 * np.eye(len(scene.parameters))[column]
        ahead, behind = (getattr(scene, residual)(scene.parameters + sign * nudge) for sign in (1, -1))
        expected = -roots * (ahead - behind) / 2e-6
        assert np.linalg.norm(rows[:, column] - expected) < 0.02 * np.linalg.norm(expected), column


@pytest.mark.parametrize("name", FITTERS)
def test_one_step_solves_the_normal_equations(name):
    scene, shapes = Scene(name), 32
    if name == "aam-po":  # its rows are those of the mean appearance
        scene.parameters[shapes:] = scene.prior.centre[shapes:]
    scene.image = 10 * scene.image + 100
    placement, parameters, size = scene.placement.copy(), scene.parameters.copy(), len(scene.parameters)
    system, schedule = Workspace().reserve(20_000, size), solver.Schedule(1, 0.0, 1.0, 1e6, 0)
    problem = scene.basis[:], scene.prior[:], schedule[:], system[:]
    solver.solve(FITTERS[name].method, scene.image, problem, False, placement, parameters)
    rows, residuals, roots = (part.astype(float) for part in scene.kernel())
    weight = (WIDTH / scene.basis.texels) ** 2 if name.startswith("aam") else 1
    hessian = weight * rows.T @ rows + scene.prior.precision + np.diag(scene.prior.inertia)
    gradient = weight * rows.T @ (roots * residuals) - scene.prior.precision @ (scene.parameters - scene.prior.centre)
    # Eliminating the appearance is what projecting it out means, here with its prior.
    across = hessian[:shapes, shapes:] @ np.linalg.inv(hessian[shapes:, shapes:])
    step = np.linalg.solve(
        hessian[:shapes, :shapes] - across @ hessian[shapes:, :shapes], gradient[:shapes] - across @ gradient[shapes:]
    )
    np.testing.assert_allclose(parameters[4:shapes] - scene.parameters[4:shapes], step[4:], atol=3e-3)
    np.testing.assert_allclose(placement[:, 2], transform(scene.placement, step[None, 2:4])[0], atol=3e-3)


@pytest.mark.parametrize("tuned", [True, False])
@pytest.mark.parametrize("name", FITTERS)
def test_recovers_a_rendered_face(name, tuned):
    model, placement = shipped_model(), similarity(128, 0.1, 120, 125)
    if name == "aam-po":  # it overshoots on a face with over twice the mean's contrast, and pictures are scaled to 1
        model = replace(model, textures=2 * model.textures)
    shape = model.mesh.reference + np.tensordot([0.6, -0.7, 0.5, 0.8], model.shape_modes[:4], 1)
    unusual = tuned or name != "aam-po"  # without priors, project-out needs a face near the mean appearance
    texture = np.tensordot(np.float32([1, *unusual * np.array([0.3, -0.3, 0.4])]), model.textures[:4], 1)
    face, covered = render(model, transform(placement, model.mesh.vertices(shape)), texture, (256, 256))
    image = np.where(covered, 120 + 40 * face, 120).clip(0, 255).astype(np.uint8)
    truth, start = transform(placement, shape), transform(similarity(131, 0.08, 122, 123), model.mesh.reference)
    fit = fit_image(image, start, model=model, algorithm=name, downscale=4, tuned=tuned)
    assert error(start, truth) > 6
    assert error(fit.points, truth) < (1.5 if tuned else 3)
    assert fit.iterations == 40


@pytest.mark.parametrize(("size", "sigma"), [((40, 33), 0.8), ((3, 50), 2.3), ((9, 1), 0.2)])
def test_blurring_matches_opencv(size, sigma):
    picture, side = np.random.default_rng(0).random(size, np.float32), 2 * int(np.ceil(2.5 * sigma)) + 1
    expected = cv2.GaussianBlur(picture, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(blurred(picture, sigma), expected, atol=1e-5)


def test_algebra_matches_numpy():
    random = np.random.default_rng(0)
    rows, weights = random.normal(size=(301, 48)).astype(np.float32), random.normal(size=301).astype(np.float32)
    product, vector = np.empty((48, 48), np.float32), np.empty(48, np.float32)
    algebra.gram(rows, 299, product)
    np.testing.assert_allclose(np.triu(product), np.triu(rows[:299].T @ rows[:299]), atol=1e-3)
    algebra.weighted_sum(rows, 299, weights, vector)
    assert algebra.cholesky(product)
    algebra.back_substitute(product, vector)
    np.testing.assert_allclose(vector, np.linalg.lstsq(rows[:299], weights[:299])[0], atol=1e-5)


@pytest.mark.parametrize("factor", [1, 2, 5, 6])
def test_reducing_is_area_averaging_with_the_edge_repeated(factor):
    frame = np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8)
    padded = np.pad(frame, 60, "edge")[55 : 55 + 9 * factor, 53 : 53 + 8 * factor]
    expected = padded.reshape(9, factor, 8, factor).mean(axis=(1, 3))
    np.testing.assert_allclose(reduce_region(frame, -7, -5, 8, 9, factor), expected, atol=1e-3)


@pytest.mark.parametrize("factor", [7, 8, 15, 30])
def test_a_reduced_pixel_is_centred_where_the_geometry_says(factor):
    rows = np.tile(np.arange(240, dtype=np.uint8)[:, None], 240)
    for ramp, axis in ((rows, 1), (rows.T.copy(), 0)):
        reduced = reduce_region(ramp, 3, 3, 4, 4, factor)
        centre = np.full((1, 2), float(reduced[2, 2]))
        assert transform(reduction(factor, 3, 3), centre)[0, axis] == pytest.approx(2, abs=1e-4)

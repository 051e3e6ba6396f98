"""The experiment's table, CSV and plots. No picture of a face is ever written."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from tracker.core.files import write_atomically
from tracker.experiment.studies import VARIANTS, Row
from tracker.fitting.fitters import FITTERS

FILES = ("results.csv", "table1.md", "figure2.png", "downscale.png", "start.png", "strangers.png")
STYLES = dict(zip(FITTERS, [("#0072B2", "^"), ("#009E73", "o"), ("#D55E00", "s"), ("#CC79A7", "D")], strict=True))
TITLES = {"paper": "as printed", "tuned": "tuned"}
CONVERGED = 7.5  # px at full size: half a pixel of the paper's reduced image
COLUMNS: dict[str, Callable[[Row], object]] = {
    "study": lambda row: row.condition.study,
    "algorithm": lambda row: row.algorithm,
    "variant": lambda row: row.variant,
    "model_width": lambda row: row.condition.model_width,
    "downscale": lambda row: row.condition.downscale,
    "start_px": lambda row: f"{row.start_px:.1f}",
    "rms_px": lambda row: f"{row.errors.mean():.3f}",
    "rms_sd": lambda row: f"{row.errors.mean(axis=1).std(ddof=1):.3f}",
    "fit_ms": lambda row: "" if np.isnan(row.fit_ms) else f"{row.fit_ms:.3f}",
}


def write_report(rows: list[Row], folder: Path) -> str:
    """Write every file that the rows allow, and return Table 1."""
    lines = [",".join(COLUMNS), *(",".join(str(value(row)) for value in COLUMNS.values()) for row in rows)]
    write_atomically(folder / "results.csv", "\n".join([*lines, ""]).encode())
    widths = _study(rows, "width")
    write_atomically(folder / "table1.md", (table := _table(widths)).encode())
    _save(_curves(widths, lambda row: row.condition.model_width, "model width (px)"), folder / "figure2.png")
    if factors := _study(rows, "downscale"):
        _save(_curves(factors, lambda row: row.condition.downscale, "downscale factor"), folder / "downscale.png")
    if starts := _study(rows, "start"):
        _save(_curves(starts, lambda row: row.start_px, "starting error (px)", convergence=True), folder / "start.png")
    if strangers := _study(rows, "strangers"):
        known = [row for row in widths if row.condition.model_width == strangers[0].condition.model_width]
        _save(_strangers(known, strangers), folder / "strangers.png")
    return table


def _study(rows: list[Row], name: str) -> list[Row]:
    return [row for row in rows if row.condition.study == name]


def _series(rows: list[Row], algorithm: str, variant: str) -> list[Row]:
    return [row for row in rows if (row.algorithm, row.variant) == (algorithm, variant)]


def _table(rows: list[Row]) -> str:
    lines = [
        "| algorithm | variant | RMS error (px), ± s.d. over images | 40 iterations (ms), ± s.d. over model widths |",
        "|---|---|---|---|",
    ]
    for variant in VARIANTS:
        for algorithm in FITTERS:
            series = _series(rows, algorithm, variant)
            errors, times = (
                np.mean([row.errors.mean(axis=1) for row in series], axis=0),
                np.array([row.fit_ms for row in series]),
            )
            error, time = f"{errors.mean():.2f} ± {errors.std(ddof=1):.2f}", f"{times.mean():.2f} ± {times.std():.2f}"
            lines.append(f"| {algorithm} | {TITLES[variant]} | {error} | {time} |")
    return "\n".join([*lines, ""])


def _error_axis(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.set_yticks([t for t in (2, 3, 5, 10, 20, 30, 50, 100) if axes.get_ylim()[0] <= t <= axes.get_ylim()[1]])
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel("RMS error at full size (px)")


def _curves(rows: list[Row], place: Callable[[Row], float], label: str, convergence: bool = False) -> Figure:
    figure = Figure((9, 6.5 if convergence else 3.8), layout="constrained")
    grid = figure.subplots(1 + convergence, 2, sharey="row", sharex=True, squeeze=False)
    for column, variant in zip(grid.T, VARIANTS, strict=True):
        for algorithm, (colour, marker) in STYLES.items():
            series = _series(rows, algorithm, variant)
            places, errors = list(map(place, series)), np.array([row.errors.mean(axis=1) for row in series])
            column[0].plot(places, errors.mean(axis=1), color=colour, marker=marker, label=algorithm)
            column[0].fill_between(
                places, *np.percentile(errors, [25, 75], axis=1), color=colour, alpha=0.15, linewidth=0
            )
            if convergence:
                column[1].plot(places, [(row.errors < CONVERGED).mean() for row in series], color=colour, marker=marker)
        column[0].set_title(TITLES[variant])
        column[-1].set_xlabel(label)
        for axes in column:
            axes.grid(alpha=0.3)
    _error_axis(grid[0, 0])
    if convergence:
        grid[1, 0].set_ylabel(f"share of fits under {CONVERGED} px")
    grid[0, 1].legend(title="mean, and quartiles over images", fontsize="small", title_fontsize="small")
    return figure


def _strangers(known: list[Row], strangers: list[Row]) -> Figure:
    figure = Figure((9, 3.8), layout="constrained")
    pair = figure.subplots(1, 2, sharey=True)
    for axes, variant in zip(pair, VARIANTS, strict=True):
        for shift, rows, name, colour in (
            (-0.18, known, "people in the training set", "#56B4E9"),
            (0.18, strangers, "strangers", "#E69F00"),
        ):
            errors = [_series(rows, algorithm, variant)[0].errors.mean(axis=1) for algorithm in FITTERS]
            axes.boxplot(
                errors,
                positions=np.arange(len(errors)) + shift,
                widths=0.3,
                patch_artist=True,
                label=name,
                boxprops={"facecolor": colour},
                medianprops={"color": "black"},
            )
        axes.set_xticks(range(len(FITTERS)), list(FITTERS))
        axes.set_title(TITLES[variant])
        axes.grid(alpha=0.3, axis="y")
    _error_axis(pair[0])
    pair[1].legend(fontsize="small")
    return figure


def _save(figure: Figure, path: Path) -> None:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    write_atomically(path, buffer.getvalue())

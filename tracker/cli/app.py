"""The commands, gathered."""

from collections.abc import Callable
from importlib.metadata import version

import cv2
import typer

from tracker.cli import models, track, window

COMMANDS: list[Callable[..., None]] = [window.window, track.track, models.train, models.calibrate, models.experiment]

app = typer.Typer(
    help="A real-time face tracker. With no command, `raftrack [SOURCE]` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in COMMANDS:
    app.command()(_command)


def run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        typer.echo(f"raftrack {version('raftrack')}")
        return
    cv2.setNumThreads(1)  # its workers would only spin on pictures this small
    named = arguments and arguments[0] in ["-h", "--help", *(command.__name__ for command in COMMANDS)]
    app(arguments if named else ["window", *arguments], prog_name="raftrack")

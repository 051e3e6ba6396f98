"""`raftrack [SOURCE]`."""

from typing import Annotated

import typer

from tracker.cli import common


def window(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=common.SOURCE_HELP)] = None,
    algorithm: common.Algorithm = None,
    model: common.ModelFile = None,
) -> None:
    """Open the window on SOURCE, or else on the last or first camera."""
    from tracker.gui.launch import launch

    common.settings_from(algorithm=algorithm)
    raise typer.Exit(launch(source, algorithm, common.model_from(model)))

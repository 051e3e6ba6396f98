"""`--NAME` and `--NAME-to HOST:PORT` for each live output in the registry, and the options that they share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from tracker.cli.common import as_mistake
from tracker.core.errors import RaftrackError
from tracker.outputs.motion import VMC_SHAPES, Style
from tracker.outputs.registry import SENDERS, open_live

STYLE_OPTIONS = {
    "mirror": Annotated[bool, typer.Option("--mirror", help="Send your reflection: left and right change places.")],
    "smoothing": Annotated[float, typer.Option(metavar="S", help="Of what is sent, from 0 for none to 1.")],
    "vmc_shapes": Annotated[str, typer.Option(metavar="KIND", help=f"{', '.join(VMC_SHAPES)}: those that VMC gets.")],
}


def with_live_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `live` parameter by those options. It gets the outputs that are on, or None."""

    def run(**options: Any) -> None:
        chosen = {name: (options.pop(name), options.pop(f"{name}_to")) for name in SENDERS}
        targets = {name: target or "" for name, (on, target) in chosen.items() if on or target}
        with as_mistake():
            style = Style(**{name: options.pop(name) for name in STYLE_OPTIONS})
        if style != Style() and not targets:
            raise RaftrackError("--mirror, --smoothing and --vmc-shapes change only what is sent live, as by --vmc")
        with open_live(targets, style) as live:
            command(**options, live=live if targets else None)

    parameters = [one for one in inspect.signature(command).parameters.values() if one.name != "live"]
    for name, sender in SENDERS.items():
        switch = typer.Option(f"--{name}", help=f"Send {sender.sends} to {sender.listeners} on this computer.")
        address = typer.Option(metavar="HOST:PORT", help=f"Send it to this address, not to {sender.default_target()}.")
        parameters += [
            _parameter(name, Annotated[bool, switch], False),
            _parameter(f"{name}_to", Annotated[str | None, address], None),
        ]
    parameters += [_parameter(name, option, getattr(Style(), name)) for name, option in STYLE_OPTIONS.items()]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def _parameter(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

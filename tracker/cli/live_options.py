"""`--NAME` and `--NAME-to HOST:PORT`, for each live output in the registry."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from tracker.outputs.registry import SENDERS


def with_live_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `targets` parameter by those options. It gets the address of each output that is on."""

    def run(**options: Any) -> None:
        chosen = {name: (options.pop(name), options.pop(f"{name}_to")) for name in SENDERS}
        command(**options, targets={name: target or "" for name, (on, target) in chosen.items() if on or target})

    parameters = [one for one in inspect.signature(command).parameters.values() if one.name != "targets"]
    for name, sender in SENDERS.items():
        switch = typer.Option(f"--{name}", help=f"Send {sender.sends} to {sender.title} on this computer.")
        address = typer.Option(metavar="HOST:PORT", help="Send it to this address.")
        parameters += [
            _parameter(name, Annotated[bool, switch], False),
            _parameter(f"{name}_to", Annotated[str | None, address], None),
        ]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def _parameter(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

"""The errors that users can cause and mend. Each message is one line that names the cause."""


class RaftrackError(Exception):
    """Base of every error that raftrack raises on purpose."""


class SourceError(RaftrackError):
    """A video, image, camera or stream cannot be read."""


class SourceEndedError(SourceError):
    """A live source has come to its end, and there is no use in trying it again."""


class ModelError(RaftrackError):
    """A model cannot be built, loaded or used."""


class LabelError(RaftrackError):
    """Labelled images are missing or malformed."""


class OutputError(RaftrackError):
    """A result cannot be written."""


def explained(error: BaseException) -> str:
    """One line for any fault, a bug's too, so that no thread or worker ends in silence."""
    return str(error) if isinstance(error, RaftrackError) else f"internal error: {error!r}"

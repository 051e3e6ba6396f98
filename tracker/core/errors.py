"""The errors that users can cause and mend. Each message is one line that names the cause."""


class RaftrackError(Exception):
    """Base of every error that raftrack raises on purpose."""


class SourceError(RaftrackError):
    """A video, image, camera or stream cannot be read."""


class ModelError(RaftrackError):
    """A model cannot be built, loaded or used."""


class LabelError(RaftrackError):
    """Labelled images are missing or malformed."""


class OutputError(RaftrackError):
    """A result cannot be written."""

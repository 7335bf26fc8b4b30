"""Errors whose message is written for the user and names the cause."""


class MixatlasError(ValueError):
    """The data or the options cannot be used as given."""


class ReadError(MixatlasError):
    """A file cannot be read, or can be read in more than one way."""


class LimitError(MixatlasError):
    """The input is past a stated limit."""


class ColumnError(MixatlasError):
    """A column is absent or unusable."""


class TargetError(MixatlasError):
    """The target is absent or has nothing to tell rows apart by."""

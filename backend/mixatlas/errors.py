"""Errors whose message is written for the user and names the cause."""


class MixatlasError(ValueError):
    """The data or the options cannot be used as given.

    It is a ``ValueError``, and the base of every error that a user can put right. Its message names
    the cause, and can be shown as it is.

    Examples
    --------
    >>> from mixatlas import analyze, examples
    >>> try:
    ...     analyze(examples.drink(), target="Clas")
    ... except MixatlasError as error:
    ...     "Did you mean 'Class'?" in str(error)
    True
    """


class ReadError(MixatlasError):
    """A file cannot be read, or can be read in more than one way."""


class LimitError(MixatlasError):
    """The input is past a stated limit."""


class ColumnError(MixatlasError):
    """A column is absent or unusable."""


class TargetError(MixatlasError):
    """The target is absent or has nothing to tell rows apart by."""

"""The errors that fastseg raises about what it is given."""


class FastsegError(Exception):
    """Base of every error about input. Its message is one line that names the cause."""


class InputError(FastsegError, ValueError):
    """A file, corpus or array cannot be used as it is."""


class InputTypeError(FastsegError, TypeError):
    """A value is of a type that the call does not take."""


class ModelError(InputError):
    """A model file is missing, damaged or from a later release."""


class UsageError(FastsegError, ValueError):
    """Options are out of range or contradict each other."""

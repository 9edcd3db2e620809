"""The errors and warnings that linkagekit raises."""

from sklearn.exceptions import NotFittedError as _SklearnNotFittedError

__all__ = [
    "FileFormatError",
    "InputError",
    "LinkagekitError",
    "LinkagekitWarning",
    "MissingColumnError",
    "MissingExtraError",
    "NotFittedError",
    "TooManyPairsError",
]


class LinkagekitError(Exception):
    """The base of every error that linkagekit raises on purpose."""


class InputError(LinkagekitError, ValueError):
    """A table or an argument can't be used as given."""


class MissingColumnError(InputError, KeyError):
    """A table lacks a column that was asked for."""

    def __str__(self) -> str:
        # KeyError would put the message in quotes.
        return Exception.__str__(self)


class TooManyPairsError(InputError):
    """A blocker would make more candidate pairs than its limit allows."""


class FileFormatError(InputError):
    """A file is damaged, ambiguous, too large, of another kind or from a newer release."""


class MissingExtraError(LinkagekitError, ImportError):
    """An optional dependency is not installed."""


class NotFittedError(LinkagekitError, _SklearnNotFittedError):  # type: ignore[misc]
    """An object was used before ``fit``."""


class LinkagekitWarning(UserWarning):
    """The work went on, but the result may not be what was asked for."""

"""The errors and warnings that linkagekit raises."""

from sklearn.exceptions import NotFittedError as _SklearnNotFittedError

__all__ = [
    "BusyError",
    "DataWarning",
    "DoubtfulFitWarning",
    "FileFormatError",
    "GuessWarning",
    "InputError",
    "LinkagekitError",
    "LinkagekitWarning",
    "MissingColumnError",
    "MissingExtraError",
    "ModelWarning",
    "NotFittedError",
    "SettingWarning",
    "ShortfallWarning",
    "TooManyPairsError",
    "UndefinedMeasureWarning",
    "VersionWarning",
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


class BusyError(LinkagekitError, TimeoutError):
    """Another writer held an entity index for longer than the timeout. Nothing was changed."""


class MissingExtraError(LinkagekitError, ImportError):
    """An optional dependency is not installed."""


class NotFittedError(LinkagekitError, _SklearnNotFittedError):  # type: ignore[misc]
    """An object was used before ``fit``."""


class LinkagekitWarning(UserWarning):
    """The work went on, but the result may not be what was asked for.

    Every warning belongs to a subclass, so that one kind can be filtered or made an error.
    """


class GuessWarning(LinkagekitWarning):
    """Ambiguous input was read in one way, such as an encoding. An option confirms the guess."""


class DataWarning(LinkagekitWarning):
    """Some values, columns, pairs or answers look wrong, or were left out."""


class ModelWarning(LinkagekitWarning):
    """A fit, or its links or clusters, may be wrong."""


class DoubtfulFitWarning(ModelWarning):
    """A linker's check of itself suggests that it has missed many matches, or made many up."""


class SettingWarning(LinkagekitWarning):
    """A setting, or a part's earlier fit, does not apply here and was not used."""


class ShortfallWarning(LinkagekitWarning):
    """Less was reached than was asked for: of damage, overlap, training pairs or a guarantee."""


class UndefinedMeasureWarning(LinkagekitWarning):
    """A measure is NaN, as nothing bears on it."""


class VersionWarning(LinkagekitWarning):
    """Stored work was made with another release of a library."""

"""The classes that a model file may hold, each under a name that never changes."""

from collections.abc import Callable
from typing import TypeVar

C = TypeVar("C", bound=type)

CLASSES: dict[str, type] = {}
NAMES: dict[type, str] = {}


def storable(name: str) -> Callable[[C], C]:
    """Let a class be saved in model files as ``name``, such as ``"blockers.Exact"``.

    An instance is saved as its attributes and restored without calling its constructor.
    Attributes that start with an underscore are left out, so a cache needs a default on the
    class. A constructor argument that an older file lacks gets its default. If the class has a
    ``_check_loaded()`` method, loading calls it, and any error marks the file as damaged.
    Subclasses need a name of their own.
    """

    def register(cls: C) -> C:
        known = CLASSES.get(name, cls)
        if (known.__module__, known.__qualname__) != (cls.__module__, cls.__qualname__):
            raise RuntimeError(f"{known.__qualname__} is already stored as {name!r}.")
        CLASSES[name], NAMES[cls] = cls, name
        return cls

    return register

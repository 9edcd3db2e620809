"""Codecs for our registered classes, and for users' own classes and functions."""

import contextlib
import copyreg
import dataclasses
import enum
import functools
import importlib
import inspect
import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from sklearn import feature_selection, metrics

from linkagekit._storage._codec import Codec, Node
from linkagekit._storage._registry import CLASSES, NAMES
from linkagekit.errors import FileFormatError

# Harmless types and functions that estimators keep as settings. These need no trust.
_KNOWN = {
    **{kind.__name__: kind for kind in (bool, int, float, str, list, tuple, set, dict, object)},
    **{
        f"{module.__name__}.{name}": getattr(module, name)
        for module, names in {
            np: "bool_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 "
            "abs exp expm1 log log1p sqrt square nan_to_num mean median",
            feature_selection: "chi2 f_classif mutual_info_classif",
            metrics: "accuracy_score average_precision_score balanced_accuracy_score "
            "brier_score_loss f1_score fbeta_score log_loss matthews_corrcoef precision_score "
            "recall_score roc_auc_score",
        }.items()
        for name in names.split()
    },
}
_KNOWN_NAMES = {id(value): name for name, value in _KNOWN.items()}
_LIBRARIES = ("builtins", "linkagekit", "numpy", "pandas", "scipy", "sklearn")


def full_name(definition: Any) -> str:
    return f"{getattr(definition, '__module__', None)}:{definition.__qualname__}"


def _encode_part(part: Any, writer: Any) -> Node:
    state = object.__getstate__(part)  # with slots, a pair of dicts
    groups: Any = state if isinstance(state, tuple) else [state]
    attributes = {name: value for group in groups for name, value in (group or {}).items()}
    if isinstance(part, tuple):
        attributes = part._asdict()  # type: ignore[attr-defined]
    return {
        "class": NAMES[type(part)],
        "attributes": {
            name: writer.encode(attributes[name], f".{name}")
            for name in sorted(attributes)
            if not name.startswith("_")
        },
    }


def _decode_part(node: Node, reader: Any) -> Any:
    cls = _registered(node["class"])
    if issubclass(cls, tuple):
        return cls(**{name: reader.decode(value) for name, value in node["attributes"].items()})
    part: Any = reader.keep(node, object.__new__(cls))
    for name, value in node["attributes"].items():
        if name.startswith("_"):
            raise ValueError(f"a {cls.__name__} has the private attribute {name!r}")
        object.__setattr__(part, name, reader.decode(value))
    _fill_defaults(part, node["attributes"])
    if hasattr(cls, "_check_loaded"):
        part._check_loaded()
    return part


def _registered(name: str) -> type:
    package = name.partition(".")[0]
    if name not in CLASSES and package in _subpackages():
        importlib.import_module(f"linkagekit.{package}")  # classes register on import
    if name not in CLASSES:
        raise FileFormatError(
            f"it holds a {name!r}, which this release does not have. It probably comes from a "
            "newer one: upgrade linkagekit."
        )
    return CLASSES[name]


@functools.cache
def _subpackages() -> set[str]:
    return {info.name for info in pkgutil.iter_modules([Path(__file__).parents[1]]) if info.ispkg}


def _fill_defaults(part: Any, stored: Node) -> None:
    """Give a file from before an option existed that option's default."""
    cls = type(part)
    fields = getattr(cls, "__dataclass_fields__", {})
    for name, parameter in inspect.signature(cls).parameters.items():
        if name in stored or isinstance(getattr(cls, name, None), property):
            continue
        if name in fields and fields[name].default_factory is not dataclasses.MISSING:
            object.__setattr__(part, name, fields[name].default_factory())
        elif parameter.default is not parameter.empty:
            object.__setattr__(part, name, parameter.default)
        elif name in fields and not name.startswith("_"):
            raise ValueError(f"a {cls.__name__} lacks its {name}")


def _is_definition(value: Any) -> bool:
    owner = getattr(value, "__self__", None) if inspect.isroutine(value) else None
    if owner is not None and not isinstance(owner, ModuleType):
        return False  # a bound method has state of its own
    return id(value) in _KNOWN_NAMES or isinstance(value, type) or inspect.isroutine(value)


def _encode_definition(value: Any, writer: Any) -> Node:
    if id(value) in _KNOWN_NAMES:
        return {"known": _KNOWN_NAMES[id(value)]}
    if isinstance(value, type) and value in NAMES:
        return {"class": NAMES[value]}
    name = full_name(value)
    if "<lambda>" in name or ("<locals>" in name and getattr(value, "__closure__", None)):
        writer.refuse(
            f"{name} is a lambda or a closure, and code is never stored",
            "Define it with def at the top of a module, and pass it to load in trusted=[...].",
        )
    writer.custom.add(name)
    return {"custom": name}


def _decode_definition(node: Node, reader: Any) -> Any:
    if "known" in node:
        return _KNOWN[node["known"]]
    return _registered(node["class"]) if "class" in node else reader.custom[node["custom"]]


def _is_custom(value: Any) -> bool:
    """Tell whether a value is a user's, and is wholly described by its attributes."""
    cls: Any = type(value)
    if cls.__module__.partition(".")[0] in _LIBRARIES:
        return False
    if isinstance(value, enum.Enum) or (isinstance(value, tuple) and hasattr(cls, "_make")):
        return True
    with contextlib.suppress(Exception):  # files, locks and the like raise what they please
        build, arguments, _, *items = value.__reduce_ex__(2)
        plain = build is vars(copyreg)["__newobj__"] and arguments == (cls,)
        return plain and all(item is None for item in items)
    return False


def _encode_custom(value: Any, writer: Any) -> Node:
    name = full_name(type(value))
    writer.custom.add(name)
    if isinstance(value, enum.Enum):
        return {"class": name, "member": writer.encode(value.value)}
    if isinstance(value, tuple):
        return {"class": name, "items": writer.encode(tuple(value))}
    state = value.__getstate__()
    if type(state) is dict and all(type(key) is str for key in state):
        attributes = {key: writer.encode(item, f".{key}") for key, item in state.items()}
        return {"class": name, "attributes": attributes}
    return {"class": name, "state": writer.encode(state)}


def _decode_custom(node: Node, reader: Any) -> Any:
    cls = reader.custom[node["class"]]
    if issubclass(cls, enum.Enum):
        return cls(reader.decode(node["member"]))
    if issubclass(cls, tuple):
        return cls(*reader.decode(node["items"]))
    value = reader.keep(node, cls.__new__(cls))
    if "attributes" in node:
        state = {name: reader.decode(item) for name, item in node["attributes"].items()}
    else:
        state = reader.decode(node["state"])
    if state is not None and hasattr(cls, "__setstate__"):
        value.__setstate__(state)
    else:
        for group in state if isinstance(state, tuple) else [state]:
            for name, item in (group or {}).items():
                object.__setattr__(value, name, item)  # also reaches frozen dataclasses
    if hasattr(cls, "_check_loaded"):  # inherited from one of ours
        value._check_loaded()
    return value


CODECS = [
    Codec("part", lambda v: type(v) in NAMES, _encode_part, _decode_part, shared=True, cyclic=True),
    Codec("definition", _is_definition, _encode_definition, _decode_definition),
    Codec("custom", _is_custom, _encode_custom, _decode_custom, shared=True, cyclic=True),
]

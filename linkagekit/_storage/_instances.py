"""Codecs for users' own classes and functions."""

import contextlib
import copyreg
import enum
import inspect
from types import ModuleType
from typing import Any

import numpy as np
from sklearn import feature_selection, metrics

from linkagekit._storage import _version_1
from linkagekit._storage._codec import Codec, Node
from linkagekit._storage._parts import build, registered
from linkagekit._storage._registry import SCHEMAS, schema_of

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


def _is_definition(value: Any) -> bool:
    owner = getattr(value, "__self__", None) if inspect.isroutine(value) else None
    if owner is not None and not isinstance(owner, ModuleType):
        return False  # a bound method has state of its own
    return id(value) in _KNOWN_NAMES or isinstance(value, type) or inspect.isroutine(value)


def _encode_definition(value: Any, writer: Any) -> Node:
    if id(value) in _KNOWN_NAMES:
        return {"known": _KNOWN_NAMES[id(value)]}
    if isinstance(value, type) and value in SCHEMAS:
        return {"class": SCHEMAS[value].name}
    name = full_name(value)
    if "<lambda>" in name or ("<locals>" in name and getattr(value, "__closure__", None)):
        writer.refuse(
            f"{name} is a lambda or a closure, and code is never stored",
            "Define it with def at the top of a module, and pass it to load in trusted=[...].",
        )
    writer.custom[name] = value
    return {"custom": name}


def _decode_definition(node: Node, reader: Any) -> Any:
    if "known" in node:
        return _KNOWN[node["known"]]
    return registered(node["class"]) if "class" in node else reader.custom[node["custom"]]


def _is_custom(value: Any) -> bool:
    """Tell whether a value is a user's, and is wholly described by its attributes."""
    cls: Any = type(value)
    if cls.__module__.partition(".")[0] in _LIBRARIES:
        return False
    if isinstance(value, enum.Enum) or (isinstance(value, tuple) and hasattr(cls, "_make")):
        return True
    with contextlib.suppress(Exception):  # files, locks and the like raise what they please
        make, arguments, _, *items = value.__reduce_ex__(2)
        plain = make is vars(copyreg)["__newobj__"] and arguments == (cls,)
        return plain and all(item is None for item in items)
    return False


def _encode_custom(value: Any, writer: Any) -> Node:
    name = full_name(type(value))
    writer.custom[name] = type(value)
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
        if reader.container == 1 and (schema := schema_of(cls)):  # a subclass of one of ours
            state = _version_1.upgrade(schema.name, state, build)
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
    Codec("definition", _is_definition, _encode_definition, _decode_definition),
    Codec("custom", _is_custom, _encode_custom, _decode_custom, shared=True, cyclic=True),
]

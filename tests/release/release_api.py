"""Describe the public API, and find what would break code written for an earlier description.

griffe compares two source trees, and an sdist has only one; its dump of this package is 2.5 MB.
"""

import argparse
import contextlib
import dis
import inspect
import re
import runpy
import sys
from inspect import Parameter
from unittest import mock

# Users are handed these, and can't make them: the arguments are private objects.
_NOT_CALLED = ("Linkage", "Deduplication")
_DUNDERS = ("__call__", "__getitem__", "__iter__", "__len__")
_PEERS = ("duckdb", "splink", "splink.comparison_library")
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def exports(package, prefix=""):
    for name in package.__all__:
        value = getattr(package, name)
        yield prefix + name, value
        if inspect.ismodule(value):
            yield from exports(value, f"{prefix}{name}.")


def parameters(function, skip=0):
    """List the parameters as Python writes them, less annotations and private ones."""
    found = list(inspect.signature(function).parameters.values())[skip:]
    found = [p.replace(annotation=p.empty) for p in found if not p.name.startswith("_")]
    words = [str(p) for p in found]
    kinds = [p.kind for p in found]
    if Parameter.KEYWORD_ONLY in kinds and Parameter.VAR_POSITIONAL not in kinds:
        words.insert(kinds.index(Parameter.KEYWORD_ONLY), "*")
    if Parameter.POSITIONAL_ONLY in kinds:
        words.insert(kinds.count(Parameter.POSITIONAL_ONLY), "/")
    return words


def _is_ours(thing):
    return getattr(thing, "__module__", "").partition(".")[0] == "linkagekit"


def _bases(cls, public):
    for base in cls.__mro__[1:-1]:
        package = base.__module__.partition(".")[0]
        if base in public:
            yield public[base]
        # The mixins in sklearn.utils come and go with its releases.
        elif package in ("builtins", "sklearn") and ".utils." not in base.__module__:
            yield f"{package}.{base.__name__}"


def _attributes(cls, documented_only):
    """Name what instances are given: fields, and attributes that methods set."""
    for owner in filter(_is_ours, cls.__mro__):
        yield from inspect.get_annotations(owner)
        if documented_only:
            section = inspect.cleandoc(owner.__doc__ or "").partition("Attributes\n----------\n")[2]
            for line in re.findall(r"^\w+(?:, \w+)*(?= :|$)", section.split("\n\n")[0], re.M):
                yield from line.split(", ")
        else:
            for method in filter(inspect.isfunction, vars(owner).values()):
                steps = dis.get_instructions(inspect.unwrap(method))
                yield from (step.argval for step in steps if step.opname == "STORE_ATTR")


def _members(cls, documented_only):
    members = {name: {"is": "attribute"} for name in _attributes(cls, documented_only)}
    for name in dir(cls):
        value = inspect.getattr_static(cls, name)
        if issubclass(cls, Exception) or re.fullmatch(r"set_\w+_request", name):
            continue  # Python's own, and scikit-learn's generated ones
        if isinstance(value, classmethod | staticmethod):
            members[name] = {"is": "class method", "parameters": parameters(getattr(cls, name))}
        elif inspect.isfunction(value) and not value.__module__.startswith("sklearn"):
            members[name] = {"is": "method", "parameters": parameters(value, skip=1)}
        else:  # another library's signatures are not ours to hold
            members[name] = {"is": "attribute"}
    return {k: v for k, v in sorted(members.items()) if k[0] != "_" or k in _DUNDERS}


def describe(package, documented_only=False):
    """Map each public name to what callers rely on. Where it is defined plays no part."""
    found = dict(exports(package))
    public = {
        value: name for name, value in found.items() if "." in name and inspect.isclass(value)
    }
    api = {}
    for name, value in found.items():
        if inspect.isclass(value):
            api[name] = {"is": "class", "bases": sorted(_bases(value, public))}
            protocol = getattr(value, "_is_protocol", False)
            if not (protocol or issubclass(value, Exception) or value.__name__ in _NOT_CALLED):
                api[name]["parameters"] = parameters(value)
            api |= {f"{name}.{k}": v for k, v in _members(value, documented_only).items()}
        elif callable(value):
            api[name] = {"is": "function", "parameters": parameters(value)}
        else:
            api[name] = {"is": "attribute"}
    return api


@contextlib.contextmanager
def _without_peers():
    """Stand in for the peers that an example imports, as no extra installs them."""
    names = [name for name in _PEERS if name not in sys.modules]
    sys.modules.update({name: mock.MagicMock() for name in names})
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]


def describe_script(path):
    """Run a script as far as parse_args, and describe its arguments."""
    stop = mock.patch.object(
        argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit
    )
    with stop as parse_args, contextlib.suppress(SystemExit), _without_peers():
        runpy.run_path(str(path), run_name="__main__")
    api, place = {}, 0
    for action in parse_args.call_args.args[0]._actions:
        place += not action.option_strings
        for flag in action.option_strings or [f"argument {place}"]:
            api[f"{path.name} {flag}"] = {
                "is": "flag",
                "nargs": action.nargs,
                "type": getattr(action.type, "__name__", None),
                "default": repr(action.default),
                "required": action.required and action.nargs != "*",
            }
    return api


def _read(words):
    """Turn what `parameters` wrote back into each name's kind and default."""
    kind = Parameter.POSITIONAL_ONLY if "/" in words else Parameter.POSITIONAL_OR_KEYWORD
    found = {}
    for word in words:
        if word.startswith("**"):
            found["**"] = Parameter.VAR_KEYWORD, ""
        elif word.startswith("*"):
            kind = Parameter.KEYWORD_ONLY
            if word != "*":
                found["*"] = Parameter.VAR_POSITIONAL, ""
        elif word == "/":
            kind = Parameter.POSITIONAL_OR_KEYWORD
        else:
            name, _, default = word.partition("=")
            found[name] = kind, default
    return found


def _broken_calls(old, new):
    for place, (name, (kind, default)) in enumerate(old.items()):
        if name not in new:
            yield f"{name} is gone"
        elif new[name][0] not in (kind, Parameter.POSITIONAL_OR_KEYWORD):
            yield f"{name} is now {new[name][0].description}"
        elif kind in (*_POSITIONAL, Parameter.VAR_POSITIONAL) and list(new).index(name) != place:
            yield f"{name} has moved"
        elif default and new[name][1] != default:
            yield f"{name} no longer defaults to {default}"
    for name, (kind, default) in new.items():
        if name not in old and not default and kind not in _VARIADIC:
            yield f"{name} is new and required"


def breaks(old, new):
    """List what `new` takes from `old`. Additions break nothing."""
    found = []
    for name, was in old.items():
        if (now := new.get(name)) is None:
            found.append(f"{name} is gone")
            continue
        faults = [
            f"no longer derives from {base}"
            for base in was.get("bases", ())
            if base not in now.get("bases", ())
        ]
        if "parameters" in was:
            faults += _broken_calls(_read(was["parameters"]), _read(now.get("parameters", [])))
        if was["is"] != "attribute":
            rest = [key for key in was if key not in ("bases", "parameters")]
            faults += [f"{k} was {was[k]}, now {now.get(k)}" for k in rest if now.get(k) != was[k]]
        found += [f"{name}: {fault}" for fault in faults]
    return found

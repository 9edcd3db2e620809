"""A digest of data, settings and parts that is the same in every process."""

import functools
import hashlib
import sys
import types
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from linkagekit.records._normalise import distinct_texts

_EFFORT = ("n_jobs", "progress", "verbose")
_PLAIN = str | bytes | int | float | complex | None


def _is_installed(thing: Any) -> bool:
    """Library code is known by its name; the user's own, by what it does."""
    package = str(getattr(thing, "__module__", None) or "builtins").partition(".")[0]
    location = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in ("linkagekit", *sys.stdlib_module_names) or "-packages" in location


def _function(function: types.FunctionType, seen: set[int]) -> Iterator[str]:
    code, known = function.__code__, function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    used = {name: known[name] for name in code.co_names if name in known}
    yield from _tokens([code, function.__defaults__, function.__kwdefaults__, cells, used], seen)


def _tokens(thing: Any, seen: set[int]) -> Iterator[str]:
    if isinstance(thing, np.generic):
        thing = thing.item()
    if isinstance(thing, _PLAIN):
        yield repr(thing)
    elif id(thing) in seen:
        yield "..."
    else:
        yield from _contents(thing, seen | {id(thing)})


def _contents(thing: Any, seen: set[int]) -> Iterator[str]:
    if isinstance(thing, pd.DataFrame):
        yield from _tokens([thing.index, *(column for _, column in thing.items())], seen)
    elif isinstance(thing, pd.Series | pd.Index):
        codes, texts = distinct_texts(pd.Series(thing.to_numpy()))
        hashes = pd.util.hash_array(np.array([*texts, ""], dtype=object))[codes]
        yield from (repr(thing.name), hashlib.sha256(hashes.tobytes()).hexdigest())
    elif isinstance(thing, np.ndarray):
        yield from _tokens([thing.shape, pd.Series(thing.ravel())], seen)
    elif isinstance(thing, Mapping):
        yield from _tokens([item for item in thing.items() if item[0] not in _EFFORT], seen)
    elif isinstance(thing, set | frozenset):
        yield from sorted("".join(_tokens(member, seen)) for member in thing)
    elif isinstance(thing, list | tuple):
        yield f"[{len(thing)}"
        for member in thing:
            yield from _tokens(member, seen)
    elif isinstance(thing, types.CodeType):
        yield from _tokens([thing.co_code, thing.co_consts, thing.co_names], seen)
    elif isinstance(thing, types.ModuleType):
        yield thing.__name__
    elif isinstance(thing, functools.partial):
        yield from _tokens([thing.func, thing.args, thing.keywords], seen)
    elif isinstance(thing, types.MethodType):
        yield from _tokens([thing.__func__, thing.__self__], seen)
    elif isinstance(thing, type | types.FunctionType):
        yield thing.__qualname__
        if isinstance(thing, type) and not _is_installed(thing):
            own = {k: v for k, v in vars(thing).items() if not k.startswith(("__", "_abc"))}
            yield from _tokens([own, vars(thing).get("__call__"), thing.__bases__], seen)
        elif isinstance(thing, types.FunctionType) and not _is_installed(thing):
            yield from _function(thing, seen)
    else:
        state = thing.get_params(deep=False) if hasattr(thing, "get_params") else None
        state = getattr(thing, "__dict__", None) if state is None else state
        yield from _tokens(
            [type(thing), repr(thing).partition(" at 0x")[0] if state is None else state], seen
        )


def fingerprint(thing: Any) -> str:
    return hashlib.sha256("\0".join(_tokens(thing, set())).encode(errors="replace")).hexdigest()

"""How one kind of value is written and read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

Node: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Codec:
    """A kind of node. Its name and fields are part of the file format, so they never change."""

    name: str
    accepts: Callable[[Any], bool]
    encode: Callable[[Any, Any], Node]  # takes the value and the Writer
    decode: Callable[[Node, Any], Any]  # takes the node and the Reader
    shared: bool = False  # a value met twice is stored once
    cyclic: bool = False  # decode keeps the value before its contents, so it may contain itself


def exactly(*kinds: type) -> Callable[[Any], bool]:
    """Accept no subclass, which would silently come back as its base."""
    return lambda value: type(value) in kinds


def by_parts(
    name: str, kind: type, split: Callable[[Any], Any], join: Callable[..., Any], **options: bool
) -> Codec:
    """Make a codec for a value that is rebuilt from a few other storable values."""
    return Codec(
        name,
        exactly(kind),
        lambda value, writer: {"parts": [writer.encode(part) for part in split(value)]},
        lambda node, reader: join(*map(reader.decode, node["parts"])),
        **options,
    )

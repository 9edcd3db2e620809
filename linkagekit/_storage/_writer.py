"""Turn an object graph into JSON nodes and one run of bytes."""

import json
import math
from typing import Any, NoReturn

from linkagekit._storage._codec import Node
from linkagekit._storage._codecs import find_codec
from linkagekit._storage._instances import full_name
from linkagekit._support import DerivedName
from linkagekit.errors import InputError

_MAX_DEPTH = 60  # so that whatever is saved loads within Python's recursion limit


class Writer:
    """Encode values. A node is a JSON scalar, or a dict whose ``type`` names its codec."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.custom: dict[str, Any] = {}
        # Holding each value keeps its id from being reused.
        self._seen: dict[int, tuple[int, Any]] = {}
        self._unfinished: set[int] = set()
        self._trail: list[str] = []

    def document(self, obj: Any) -> Node:
        try:
            root = self.encode(obj, type(obj).__name__)
        except RecursionError:
            self.refuse("it contains itself", "Remove the loop.")
        return {"custom": sorted(self.custom), "root": root}

    def encode(self, value: Any, step: str = "") -> Any:
        """Encode a value; ``step`` leads to it from its owner, for error messages."""
        value = str(value) if isinstance(value, DerivedName) else value
        kind = type(value)
        if value is None or kind in (str, bool, int) or (kind is float and math.isfinite(value)):
            return value
        self._trail.append(step)
        if len(self._trail) > _MAX_DEPTH:
            self.refuse(f"it is nested more than {_MAX_DEPTH} deep", "Flatten it.")
        node = self._node(value)
        self._trail.pop()
        return node

    def _node(self, value: Any) -> Node:
        if id(value) in self._unfinished:
            self.refuse("it contains itself", "Remove the loop.")
        if id(value) in self._seen:
            return {"type": "ref", "id": self._seen[id(value)][0]}
        codec = find_codec(value)
        if codec is None:
            self.refuse(
                f"a {full_name(type(value))} can't be stored",
                "Replace it with plain data, or with a simple class that holds plain data.",
            )
        node: Node = {"type": codec.name}
        if codec.shared:
            node["id"] = len(self._seen)
            self._seen[id(value)] = node["id"], value
            if not codec.cyclic:
                self._unfinished.add(id(value))
        node |= codec.encode(value, self)
        self._unfinished.discard(id(value))
        return node

    def in_order(self, values: Any) -> list[Any]:
        """Order a set's items by their content, because hashes differ between processes."""
        if all(type(value) is str for value in values):
            return sorted(values)

        def content(value: Any) -> tuple[str, bytearray]:
            writer = Writer()
            writer._trail = self._trail.copy()
            return json.dumps(writer.encode(value)), writer.data

        return sorted(values, key=content)

    def put(self, content: bytes) -> list[int]:
        """Append bytes to the data; return their offset and length."""
        self.data += content
        return [len(self.data) - len(content), len(content)]

    def refuse(self, cause: str, remedy: str) -> NoReturn:
        raise InputError(f"Can't save {''.join(self._trail)[:300]}: {cause}. {remedy}") from None

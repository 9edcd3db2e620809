"""Codecs for NumPy's values and SciPy's sparse matrices."""

import json
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from linkagekit._storage._codec import Codec, Node, by_parts, exactly

_DTYPE = re.compile(r"[<>|][biufcSUMm]\d{1,9}(\[\w+\])?")
_MISSING = (None, np.nan, pd.NA, pd.NaT)  # coded -1, -2, -3 and -4 among strings
_MISSING_CODES = {type(marker): -1 - place for place, marker in enumerate(_MISSING)}
_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "SFC64")


def encode_array(array: NDArray[Any], writer: Any) -> Node:
    node: Node = {"shape": list(array.shape)}
    if array.dtype.names:
        # Field by field, because the padding between fields is arbitrary memory.
        fields = {name: encode_array(array[name], writer) for name in array.dtype.names}
        return node | {"fields": fields, "aligned": array.dtype.isalignedstruct}
    if array.dtype.kind in "OT":
        return node | _encode_objects(array.ravel().tolist(), writer)
    if not _DTYPE.fullmatch(array.dtype.str):
        writer.refuse(f"an array of {array.dtype} can't be stored", "Convert it with astype.")
    order: Any = "F" if np.isfortran(array) else "C"  # the layout affects rounding in products
    data = writer.put(array.tobytes(order))
    return node | {"dtype": array.dtype.str, "order": order, "data": data}


def decode_array(node: Node, reader: Any) -> NDArray[Any]:
    shape = tuple(node["shape"])
    if "fields" in node:
        fields = {name: decode_array(field, reader) for name, field in node["fields"].items()}
        if not fields or any(field.shape[: len(shape)] != shape for field in fields.values()):
            raise ValueError("an array's fields differ in length")
        layout = [(name, field.dtype, field.shape[len(shape) :]) for name, field in fields.items()]
        array = np.zeros(shape, np.dtype(layout, align=bool(node["aligned"])))
        for name, field in fields.items():
            array[name] = field
        return array
    if "dtype" not in node:
        return _decode_objects(node, reader).reshape(shape)
    if not _DTYPE.fullmatch(node["dtype"]):
        raise ValueError("an array's type is unknown")
    flat = np.frombuffer(reader.take(node["data"]), node["dtype"])
    if flat.dtype.kind == "U" and (flat.view(flat.dtype.str[0] + "u4") > 0x10FFFF).any():
        raise ValueError("an array's text is not Unicode")
    return flat.copy().reshape(shape, order=node["order"])


def _encode_objects(items: list[Any], writer: Any) -> Node:
    kinds = set(map(type, items)) - {str}
    if not kinds <= _MISSING_CODES.keys() or (
        float in kinds and any(type(item) is float and item == item for item in items)
    ):
        return {"items": [writer.encode(item) for item in items]}
    # Not pandas.factorize, which merges the missing markers and cuts strings at a NUL.
    distinct: dict[str, int] = {}
    codes = [
        distinct.setdefault(item, len(distinct))
        if type(item) is str
        else _MISSING_CODES[type(item)]
        for item in items
    ]
    text = json.dumps(list(distinct), separators=(",", ":"), ensure_ascii=False)
    node: Node = {"strings": writer.put(text.encode("utf-8", "surrogatepass"))}
    if len(distinct) < len(items):
        smallest = np.min_scalar_type(-len(distinct) - len(_MISSING))
        node["codes"] = encode_array(np.array(codes, dtype=smallest), writer)
    return node


def _decode_objects(node: Node, reader: Any) -> NDArray[Any]:
    if "items" in node:
        return np.fromiter(map(reader.decode, node["items"]), dtype=object)
    strings = json.loads(str(reader.take(node["strings"]), "utf-8", "surrogatepass"))
    if type(strings) is not list or set(map(type, strings)) - {str}:
        raise ValueError("an array of text holds something else")
    if "codes" not in node:
        return np.array(strings, dtype=object)
    values = np.array([*strings, *reversed(_MISSING)], dtype=object)
    return values.take(decode_array(node["codes"], reader))


def _encode_sparse(matrix: Any, writer: Any) -> Node:
    packed = matrix if matrix.format == "csc" else matrix.tocsr()
    return {
        "layout": matrix.format,
        "matrix": sparse.isspmatrix(matrix),
        "shape": [int(length) for length in matrix.shape],
        "arrays": [encode_array(a, writer) for a in (packed.data, packed.indices, packed.indptr)],
    }


def _decode_sparse(node: Node, reader: Any) -> Any:
    layout = "csc" if node["layout"] == "csc" else "csr"
    build = getattr(sparse, f"{layout}_{'matrix' if node['matrix'] else 'array'}")
    data, indices, starts = (decode_array(array, reader) for array in node["arrays"])
    if indices.dtype.kind != "i" or starts.dtype.kind != "i" or (starts[1:] < starts[:-1]).any():
        raise ValueError("a sparse matrix's indices are out of order")
    matrix = build((data, indices, starts), shape=tuple(node["shape"]))
    matrix.check_format(full_check=True)
    if node["layout"] not in ("csr", "csc", "coo", "lil", "dok", "dia", "bsr"):
        raise ValueError("a sparse matrix's layout is unknown")
    return matrix.asformat(node["layout"])


def _bit_generator(state: dict[str, Any]) -> Any:
    if state["bit_generator"] not in _GENERATORS or not 0 <= state["state"].get("pos", 0) <= 624:
        raise ValueError("a random generator's state is impossible")
    return getattr(np.random, state["bit_generator"])(0)


def _encode_generator(generator: Any, writer: Any) -> Node:
    legacy = isinstance(generator, np.random.RandomState)
    state = generator.get_state(legacy=False) if legacy else generator.bit_generator.state
    if state["bit_generator"] not in _GENERATORS:
        writer.refuse(f"a {state['bit_generator']} generator can't be stored", "Use a seed.")
    return {"legacy": legacy, "state": writer.encode(state)}


def _decode_generator(node: Node, reader: Any) -> Any:
    state = reader.decode(node["state"])
    bits = _bit_generator(state)
    if node["legacy"]:
        legacy = np.random.RandomState(bits)
        legacy.set_state(state)
        return legacy
    bits.state = state
    return np.random.Generator(bits)


CODECS = [
    Codec("array", exactly(np.ndarray, np.memmap), encode_array, decode_array, shared=True),
    Codec(
        "scalar",
        lambda value: isinstance(value, np.generic),
        lambda value, writer: encode_array(np.asarray(value), writer),
        lambda node, reader: decode_array(node, reader).reshape(())[()],
    ),
    Codec(
        "dtype",
        lambda value: isinstance(value, np.dtype),
        lambda value, writer: encode_array(np.empty(0, value), writer),
        lambda node, reader: decode_array(node, reader).dtype,
    ),
    by_parts(
        "masked array",
        np.ma.MaskedArray,
        lambda value: [value.filled(np.zeros((), value.dtype)), np.ma.getmaskarray(value)],
        np.ma.MaskedArray,
    ),
    Codec("sparse", sparse.issparse, _encode_sparse, _decode_sparse, shared=True),
    Codec(
        "generator",
        exactly(np.random.Generator, np.random.RandomState),
        _encode_generator,
        _decode_generator,
        shared=True,
    ),
]

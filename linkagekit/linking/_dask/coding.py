"""Normalised columns as Arrow dictionaries, so that no stage hashes each row's text again.

A partition has dictionaries of its own. Rows that leave it are decoded, or those would go along.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._support import Ints, Strings, import_extra


def _arrow(column: pd.Series) -> Any:
    return column.array.__arrow_array__()


def _numbers(indices: Any) -> Ints:
    numbers: Ints = indices.fill_null(-1).to_numpy()
    return numbers


def encoded(codes: Ints, values: Strings) -> Any:
    """Make a column from each row's code. The ``values`` may repeat, and end in None."""
    arrow = import_extra("pyarrow", "dask")
    distinct = arrow.array(values, arrow.large_string()).dictionary_encode()
    codes = _numbers(distinct.indices)[codes]
    column = arrow.DictionaryArray.from_arrays(
        arrow.array(codes, mask=codes < 0), distinct.dictionary, safe=False
    )
    return pd.arrays.ArrowExtensionArray(column)


def as_text(values: Any) -> Any:
    return pd.arrays.ArrowStringArray(values)


def decoded(frame: pd.DataFrame) -> pd.DataFrame:
    arrow, columns = import_extra("pyarrow", "dask"), {}
    for name, column in frame.items():
        coded = arrow.types.is_dictionary(getattr(column.dtype, "pyarrow_dtype", arrow.null()))
        columns[name] = (
            as_text(_arrow(column).cast(arrow.large_string())) if coded else column.array
        )
    return pd.DataFrame(columns, copy=False)


def shared_codes(columns: Sequence[pd.Series]) -> tuple[Ints, Any]:
    """Code some columns end to end, decoded or not; -1 is missing. Also give each code's text."""
    arrow = import_extra("pyarrow", "dask")
    parts = [chunk.dictionary_encode() for own in columns for chunk in _arrow(own).chunks]
    if len(parts) == 1:
        return _numbers(parts[0].indices), as_text(parts[0].dictionary)
    none = arrow.array([], arrow.large_string())
    texts = arrow.concat_arrays([none, *(part.dictionary.cast(none.type) for part in parts)])
    distinct, ends = texts.dictionary_encode(), np.cumsum([len(own.dictionary) for own in parts])
    recoded = zip(parts, np.split(_numbers(distinct.indices), ends), strict=False)
    codes = [np.append(new, np.int32(-1))[_numbers(part.indices)] for part, new in recoded]
    return np.concatenate([np.zeros(0, np.int32), *codes]), as_text(distinct.dictionary)

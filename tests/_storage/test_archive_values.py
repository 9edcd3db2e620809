"""Whatever is saved comes back equal, and of the same type."""

import datetime as dt
import re
from collections import Counter, OrderedDict, defaultdict
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from linkagekit.errors import InputError

scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary()
    | st.dates()
    | st.datetimes()
    | st.timedeltas()
)
keys = scalars | st.tuples(scalars, scalars) | st.frozensets(scalars, max_size=3)
graphs = st.recursive(
    scalars | st.sets(keys, max_size=4),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=12,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(graphs)
def test_any_nesting_of_containers(reloaded, value):
    assert reloaded(value) == value


@pytest.mark.parametrize(
    "value",
    [
        [True, 1, 1.0, "1", -0.0, float("nan"), float("-inf"), 2**80, 1j, "\ud83d\ude00\0"],
        {1: "a", "1": "b", (1, None): "c", "type": "ref"},
        [Counter("aab"), OrderedDict(b=1, a=2), defaultdict(list, a=[1])],
        [MappingProxyType({"a": 1}), SimpleNamespace(a=1), range(2, 9, 3), slice(None, 2)],
        [Decimal("1.10"), Path("a/b"), re.compile("a+", re.I), dt.datetime(1, 1, 1, tzinfo=dt.UTC)],
        [np.float32(0.1), np.int8(3), np.True_, np.str_(""), np.datetime64("1650-01-01")],
        [np.dtype("float32"), np.dtype(object), np.float64, pd.NA, pd.NaT, pd.Interval(0, 1)],
        [pd.Timestamp("2020-01-01 12:00", tz="Europe/Paris"), pd.Timedelta(3, "D")],
    ],
)
def test_values_keep_their_types(reloaded, value):
    assert repr(reloaded(value)) == repr(value)


@pytest.mark.parametrize(
    "array",
    [
        np.arange(6).reshape(2, 3).T,
        np.arange(9.0)[::2],
        np.array(3, ">i2"),
        np.empty((0, 4), bool),
        np.array(["é", "李李"]),
        np.array(["1650-01-01", "NaT"], "M8[D]"),
        np.array([(1, [2.0, 3.0])], [("a", "i1"), ("b", "f8", (2,))]),
        np.array(["a\0b", "a\0c", None, "", np.nan, pd.NA, pd.NaT, "", "\ud800"], object),
        np.array([["a", "b"], ["c", "d"]], object),
        np.array([1, "1", 1.5, (1, 2), None], object),
        np.array([], object),
    ],
)
def test_arrays(reloaded, array):
    loaded = reloaded(array)
    assert (loaded.dtype, loaded.shape) == (array.dtype, array.shape)
    assert repr(loaded.tolist()) == repr(array.tolist())
    assert loaded.flags.writeable


def test_strings_take_little_more_than_their_text(reloaded, path):
    names = np.array([f"name{number}" for number in range(100_000)] + [None], object)
    assert reloaded(names).tolist() == names.tolist()
    assert path.stat().st_size < 5 * len(names)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("build", [sparse.csr_matrix, sparse.csr_array])
def test_sparse_matrices(reloaded, build, layout):
    matrix = build(np.eye(3, 4, 1, dtype=np.float32)).asformat(layout)
    loaded = reloaded(matrix)
    assert type(loaded) is type(matrix)
    np.testing.assert_array_equal(loaded.toarray(), matrix.toarray(), strict=True)


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_generators_carry_on_where_they_were(reloaded, make):
    generator = make(0)
    generator.normal()
    assert reloaded(generator).normal(size=3).tolist() == generator.normal(size=3).tolist()


def test_every_kind_of_column(reloaded, columns):
    for frame in (columns, columns.iloc[:0], columns[[]], columns.iloc[:, [0, 0]]):
        pd.testing.assert_frame_equal(reloaded(frame), frame, check_index_type=True)
    for _, column in columns.items():
        pd.testing.assert_series_equal(reloaded(column), column)
        index = pd.Index(column, dtype=column.dtype)
        pd.testing.assert_index_equal(reloaded(index), index, exact=True)


def test_text_in_every_dtype(reloaded, as_dtype):
    frame = as_dtype(pd.DataFrame({"name": ["NA", None, "José"]}))
    frame.attrs["source"] = "register"
    pd.testing.assert_frame_equal(reloaded(frame), frame)
    assert reloaded(frame).attrs == frame.attrs


def test_arrow_columns(reloaded):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"a": ["x", None], "b": [1, None]}).convert_dtypes(dtype_backend="pyarrow")
    pd.testing.assert_frame_equal(reloaded(frame), frame)


def test_scores_on_pairs(reloaded):
    pairs = pd.MultiIndex.from_arrays([["b", "a", None], [2, 2, 1]], names=["left", "right"])
    scores = pd.Series([0.5, np.nan, 1], pairs, name=("score", 1))
    pd.testing.assert_series_equal(reloaded(scores), scores)
    pd.testing.assert_frame_equal(reloaded(scores.to_frame().T), scores.to_frame().T)


def test_shared_values_stay_shared_and_loops_close(reloaded):
    array = np.arange(3)
    graph = {"first": array, "second": (array,)}
    graph["all"] = [graph]
    loaded = reloaded(graph)
    assert loaded["first"] is loaded["second"][0]
    assert loaded["all"][0] is loaded


def test_what_cannot_be_stored_is_refused_before_anything_is_written(reloaded, path):
    loop, deep = np.empty(1, object), []
    loop[0] = loop
    for _ in range(100):
        deep = [deep]
    periods = pd.Series(pd.period_range("2020", periods=2, freq="D"))
    for value, cause in [(loop, "contains itself"), (deep, "nested"), (periods, "period")]:
        with pytest.raises(InputError, match=cause):
            reloaded(value)
    assert list(path.parent.iterdir()) == []

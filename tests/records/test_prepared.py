import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkagekit._pairs.blocks import joint_codes
from linkagekit._pairs.sets import keys_in
from linkagekit.records import Coded, PreparedTable, Tables

QUICK = settings(max_examples=50, derandomize=True, deadline=None)


@pytest.mark.parametrize("copied", [0, 10])
def test_rows_that_are_taken_keep_their_ids_values_and_codes(copied, monkeypatch):
    monkeypatch.setattr("linkagekit.records._prepared._COPIED_ROWS", copied)
    frame = pd.DataFrame({"surname": ["Li", "Wu", None, "Ng"]}, index=list("abcd"))
    table = PreparedTable.of(frame)
    table.column("surname", "surname")
    taken = table.take(np.array([3, 0, 2]))
    expected = frame.iloc[[3, 0, 2]].copy()
    frame["surname"], frame.index = "Changed", list("wxyz")
    codes, values = taken.column("surname", "surname")
    assert values[codes].tolist() == ["ng", "li", None]
    assert Tables(taken).pairs(np.array([0]), np.array([1])).tolist() == [("d", "a")]
    pd.testing.assert_frame_equal(taken.frame, expected)


@QUICK
@pytest.mark.parametrize("size", [3, 1000, 2**31 - 1])
@given(rows=st.lists(st.tuples(*[st.sampled_from([-1, 0, 1, 2])] * 3), max_size=40))
def test_rows_share_a_joint_code_only_if_they_share_every_key(size, rows):
    keys = np.array(rows, np.int32).reshape(-1, 3)
    keys[keys == 2] = size - 1
    parts = [Coded(own[:5], own[5:], range(size)) for own in keys.T]
    codes, whole = np.concatenate(joint_codes(parts)), (keys >= 0).all(axis=1)
    assert ((codes >= 0) == whole).all()
    keys, codes = keys[whole], codes[whole]
    assert ((codes[:, None] == codes) == (keys[:, None] == keys).all(axis=2)).all()


@QUICK
@given(*[st.lists(st.integers(-3, 9), max_size=12)] * 2)
def test_keys_are_found_as_numpy_finds_them(keys, others):
    keys, others = np.array(keys, np.int64), np.array(others, np.int64)
    assert (keys_in(keys, others) == np.isin(keys, others)).all()

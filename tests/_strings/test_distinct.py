from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkagekit._strings import distinct


@pytest.mark.parametrize("hashing", [hash, lambda text: len(text or "ab")])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(texts=st.lists(st.none() | st.text("abé", max_size=2), min_size=1, max_size=12))
def test_texts_are_numbered_as_pandas_does_even_if_their_hashes_collide(hashing, texts):
    texts = np.array(texts, object)
    with mock.patch.multiple(distinct, create=True, _MANY=1, hash=hashing):
        codes, values = distinct.number_texts(texts)
    expected = pd.factorize(texts)
    assert (codes.tolist(), values.tolist()) == (expected[0].tolist(), [*expected[1], None])

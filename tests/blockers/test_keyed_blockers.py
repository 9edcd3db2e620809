from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkagekit.blockers import AllPairs, Exact, Prefix, SortedNeighbourhood, Soundex, Union
from linkagekit.errors import InputError, MissingColumnError, TooManyPairsError

values = st.sampled_from(["ab", "ac", "b", "c", "d", None])
tables = st.lists(st.tuples(values, values), max_size=9).map(
    lambda rows: pd.DataFrame(rows, columns=["x", "y"], dtype=object).rename(lambda n: 50 - n)
)


def brute_force(left, right, keep):
    rows = list(left.itertuples())
    pairs = combinations(rows, 2) if right is None else product(rows, right.itertuples())
    return sorted((a.Index, b.Index) for a, b in pairs if keep(a, b))


def same(a, b):
    return a is not None and a == b


@pytest.mark.parametrize(
    ("blocker", "keep"),
    [
        (Exact("x"), lambda a, b: same(a.x, b.x)),
        (Exact("x", "y"), lambda a, b: same(a.x, b.x) and same(a.y, b.y)),
        (Exact(Prefix("x", 1)), lambda a, b: a.x and b.x and a.x[0] == b.x[0]),
        (Exact(lambda table: table["y"]), lambda a, b: same(a.y, b.y)),
        (Union(Exact("x"), [Exact("y")]), lambda a, b: same(a.x, b.x) or same(a.y, b.y)),
        (AllPairs(), lambda a, b: True),
    ],
)
@given(left=tables, right=st.none() | tables)
def test_pairs_counts_and_chunks_equal_brute_force(blocker, keep, left, right):
    expected = brute_force(left, right, keep)
    pairs = blocker.pairs(left, right)
    assert sorted(pairs) == expected
    assert pairs.names == (["first", "second"] if right is None else ["left", "right"])
    assert blocker.count(left, right) == len(expected)
    assert [pair for chunk in blocker.chunks(left, right, size=3) for pair in chunk] == list(pairs)


@given(left=tables, right=st.none() | tables, window=st.sampled_from([1, 3, 5]))
def test_sorted_neighbourhood_equals_brute_force(left, right, window):
    order = sorted({*left.x.dropna(), *([] if right is None else right.x.dropna())})

    def close(a, b):
        return a.x and b.x and abs(order.index(a.x) - order.index(b.x)) <= window // 2

    blocker = SortedNeighbourhood("x", window=window)
    assert sorted(blocker.pairs(left, right)) == brute_force(left, right, close)
    assert blocker.count(left, right) == len(brute_force(left, right, close))


def test_sorted_neighbourhood_orders_numbers_by_size():
    table = pd.DataFrame({"age": ["9", "100", "10"]})
    assert sorted(SortedNeighbourhood("age").pairs(table)) == [(0, 2), (1, 2)]


def test_missing_values_never_block():
    table = pd.DataFrame({"surname": ["", " ", None, np.nan, pd.NA, pd.NaT] * 2})
    for key in ("surname", Soundex("surname"), Prefix("surname", 2)):
        assert Exact(key).pairs(table).empty


def test_dtypes_case_and_unicode_form_do_not_matter(as_dtype):
    left = as_dtype(pd.DataFrame({"surname": ["Jos\u00e9", "SMITH"], "year": ["1980", "1975"]}))
    right = pd.DataFrame({"surname": [" smith ", "Jose\u0301"], "year": [1975.0, 1980.0]})
    assert Exact("surname", "year").pairs(left, right).tolist() == [(0, 1), (1, 0)]


@pytest.mark.parametrize("blocker", [Exact("town"), Union(Exact("street"), Exact("town"))])
def test_a_runaway_block_is_named_before_it_is_made(blocker):
    table = pd.DataFrame({"town": ["Leeds"] * 100_000, "street": None})
    with pytest.raises(TooManyPairsError, match="'leeds' alone makes 4,999,950,000"):
        blocker.pairs(table)
    assert blocker.count(table) == 4_999_950_000


def test_the_limit_can_be_set():
    table = pd.DataFrame({"town": ["Leeds"] * 4})
    assert len(Exact("town", max_pairs=6).pairs(table)) == 6
    for blocker in (Exact("town", max_pairs=5), Union(Exact("town", max_pairs=5))):
        with pytest.raises(TooManyPairsError, match="limit is 5"):
            blocker.pairs(table)


def test_a_users_blocker_joins_a_union_in_either_order():
    class Backwards:
        def pairs(self, left, right=None):
            return pd.MultiIndex.from_tuples([("b", "a"), ("c", "a"), ("c", "c")])

    table = pd.DataFrame({"town": ["x", "x", "y"]}, index=list("abc"))
    assert Union(Exact("town"), Backwards()).pairs(table).tolist() == [("a", "b"), ("a", "c")]


def test_bad_input_is_named():
    table = pd.DataFrame({"last_name": ["a", "b", "c"]})
    with pytest.raises(MissingColumnError, match="'surname' in the right table.*'last_name'"):
        Exact("surname").pairs(table.rename(columns={"last_name": "surname"}), table)
    with pytest.raises(InputError, match="id 1 occurs more than once in the left table"):
        Exact("last_name").pairs(table.set_axis([1, 1, 2]), table)
    with pytest.raises(InputError, match="odd"):
        SortedNeighbourhood("last_name", window=2).pairs(table)
    with pytest.raises(InputError, match="one by one"):
        Exact(["last_name"]).pairs(table)
    with pytest.raises(InputError, match="not a blocker"):
        Union("last_name")

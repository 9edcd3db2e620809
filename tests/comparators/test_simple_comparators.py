import jellyfish
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from linkagekit import comparators as c
from linkagekit.errors import InputError, MissingColumnError

words = st.text("abcdeh", min_size=1, max_size=9)
names = st.text("abcdhwlmnrstpfzy", min_size=1, max_size=9)


def side_by_side(comparator, left, right):
    left, right = pd.DataFrame({"x": left}), pd.DataFrame({"x": right})
    return comparator.compare(left, right, pd.MultiIndex.from_arrays([left.index, right.index]))


@given(st.lists(st.tuples(words, words), min_size=1, max_size=20))
def test_string_measures_equal_jellyfish(pairs):
    a, b = map(list, zip(*pairs, strict=True))
    edits = [jellyfish.damerau_levenshtein_distance(*pair) for pair in pairs]
    alike = [jellyfish.jaro_winkler_similarity(*pair) for pair in pairs]
    assert c.damerau_levenshtein(a, b).tolist() == edits
    assert c.jaro_winkler(a, b) == pytest.approx(alike)
    features = side_by_side(c.Combined(c.DamerauLevenshtein("x"), c.JaroWinkler("x")), a, b)
    assert features["x_edits"].tolist() == edits
    assert features["x_jaro_winkler"].tolist() == pytest.approx(alike)


@given(names, names)
def test_soundex_equals_jellyfish(a, b):
    codes = [jellyfish.soundex(a), jellyfish.soundex(b)]
    assert c.soundex([a, b]) == codes
    edits = jellyfish.damerau_levenshtein_distance(*codes)
    assert side_by_side(c.Soundex("x"), [a], [b]).iloc[0, 0] == edits


def test_published_values():
    assert c.damerau_levenshtein("CA", "ABC") == 2
    assert c.jaro_winkler("abcxyz", "bcaxyz") == pytest.approx(0.944, abs=5e-4)
    coded = c.soundex(["Ashcraft", "Pfister", "Tymczak", "Émile", "Øster", " Smith", "李"])
    assert coded == ["A261", "P236", "T522", "E540", "O236", "S530", None]
    with pytest.raises(InputError, match="prefix_weight"):
        c.jaro_winkler("a", "b", prefix_weight=0.5)


@pytest.mark.parametrize("missing", ["", " ", None, np.nan, pd.NA, pd.NaT])
@pytest.mark.parametrize(
    "comparator",
    [
        c.Exact("x"),
        c.DamerauLevenshtein("x"),
        c.JaroWinkler("x"),
        c.Soundex("x"),
        c.Number("x"),
        c.Function("x", lambda a, b: 1),
        c.Levels(),
    ],
)
def test_missing_is_neither_agreement_nor_disagreement(comparator, missing):
    left = pd.Series([missing, missing, "7"], dtype=object)
    right = pd.Series([missing, "7", "7"], dtype=object)
    features = side_by_side(comparator, left, right).filter(regex="^(?!.*_group_)")
    assert features.iloc[:2].isna().all(axis=None)


def test_date_features():
    left, right = ["1980-03-04", "1837----", None], ["1981-04-03", "1837-01-02", "1990-01-01"]
    features = side_by_side(c.Date("x"), left, right)
    nan = np.nan
    expected = [
        [3, 1, 1, 1, 1, 1980, 1981],
        [4, 0, nan, nan, nan, 1837, 1837],
        [nan, nan, nan, nan, nan, nan, 1990],
    ]
    np.testing.assert_array_equal(features, expected)
    assert side_by_side(c.Date("x"), ["1980-03-03"], ["1980-03-03"]).x_day_month_swapped.item() == 0


def test_numbers_whatever_their_dtype():
    assert side_by_side(c.Number("x"), [1980.0], ["1977"]).iloc[0, 0] == 3
    assert side_by_side(c.Number("x", signed=True), ["2,5"], [1]).iloc[0, 0] == -1.5
    with pytest.raises(InputError, match="no numbers"):
        side_by_side(c.Number("x"), ["a"], ["b"])


def test_frequency_is_a_z_score_in_each_table():
    left, right = ["a", "a", "a", "b", None], ["a", "b", "b", "c", "c"]
    features = side_by_side(c.Frequency("x"), left, right)
    for values, side in ((left, "left"), (right, "right")):
        counts = pd.Series(values).map(pd.Series(values).value_counts())
        expected = (counts - counts.mean()) / counts.std(ddof=0)
        np.testing.assert_allclose(features[f"x_frequency_{side}"], expected)


def test_swap_needs_two_different_values():
    left = pd.DataFrame({"a": ["Lee", "Li", "Lee"], "b": ["Kim", "Li", "Kim"]})
    right = pd.DataFrame({"a": ["Kim", "Li", "Kim"], "b": ["Lee", "Li", "Wu"]})
    pairs = pd.MultiIndex.from_arrays([range(3), range(3)])
    assert c.Swap("a", "b").compare(left, right, pairs).iloc[:, 0].tolist() == [1, 0, 0]


def test_pairs_are_read_by_id_whatever_their_codes():
    table = pd.DataFrame({"x": ["aa", "ab", "bb"]}, index=[30, 10, 20])
    pairs = pd.MultiIndex.from_tuples([(20, 30), (10, 30)]).sort_values()
    features = c.DamerauLevenshtein("x").compare(table, None, pairs)
    assert_frame_equal(features, pd.DataFrame({"x_edits": [1.0, 2.0]}, index=pairs))


def test_bad_comparators_are_named():
    class Short:
        def compare(self, left, right, pairs):
            return pd.DataFrame({"f": []})

    with pytest.raises(InputError, match="Two features are named 'x_equal'"):
        side_by_side(c.Combined(c.Exact("x"), c.Exact("x")), ["a"], ["a"])
    with pytest.raises(InputError, match="a row for each pair"):
        side_by_side(c.Combined(Short()), ["a"], ["a"])
    with pytest.raises(MissingColumnError, match="No column 'xx' in the left table.*'x'"):
        side_by_side(c.Exact("xx"), ["a"], ["a"])

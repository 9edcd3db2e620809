import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkagekit._files.spreadsheet import guarded, unguarded
from linkagekit.errors import InputError, MissingColumnError
from linkagekit.review import Band, ReviewSet, _review_set

ALL = Band(-np.inf, np.inf)
TABLE = pd.DataFrame({"name": list("abcdefgh")})


def test_most_doubtful_first_with_rivals_together(review):
    assert review.table["score"].tolist() == [0.52, 0.15, 0.6, 0.8, 0.99]
    assert review.table["reason"].tolist() == ["band", "band", "sample", "band", "sample"]
    assert review.table.iloc[0, :4].tolist() == ["<b>x</b>", "<b>y</b>", "1980-01-31", "1980-01-13"]
    assert review.table.loc[("3-4", 4), "born (left)"] == ""
    assert repr(review) == "<ReviewSet: 5 pairs, 3 'band', 2 'sample'>"


@given(st.dictionaries(st.tuples(*[st.integers(0, 7)] * 2), st.floats(0, 1), min_size=1))
def test_order_against_brute_force(scores):
    pairs = ReviewSet(pd.Series(scores), TABLE, TABLE, columns=["name"], band=ALL).pairs.tolist()
    assert sorted(pairs) == sorted(scores)
    cuts = [
        at
        for at in range(len(pairs) + 1)
        if not any(a[0] == b[0] or a[1] == b[1] for a in pairs[:at] for b in pairs[at:])
    ]
    certainty = [abs(scores[pair] - 0.5) for pair in pairs]
    assert all(certainty[at] == min(certainty[at:]) for at in cuts[:-1])
    lefts = [left for at, (left, _) in enumerate(pairs) if not at or pairs[at - 1][0] != left]
    assert len(lefts) == len(set(lefts))
    again = ReviewSet(pd.Series(scores)[::-1], TABLE, TABLE, columns=["name"], band=ALL)
    assert again.pairs.tolist() == pairs


def test_weights_are_most_doubtful_in_the_middle_of_the_band():
    scores = pd.Series({(0, 0): 1.0, (1, 1): 5.5, (2, 2): 8.0})
    review = ReviewSet(scores, TABLE, TABLE, columns=["name"], band=Band(0, 10))
    assert review.table["score"].tolist() == [5.5, 8.0, 1.0]


def test_one_table_takes_pairs_either_way_round():
    scores = pd.Series({(0, 1): 0.5, (2, 3): 0.95})
    pairs = {
        "active": pd.MultiIndex.from_tuples([(1, 0), (3, 2), (6, 7)]),
        "sample": pd.Series({(1, 0): True, (4, 5): False}),
    }
    review = ReviewSet(scores, TABLE, columns=["name"], band=Band(0.1, 0.9), pairs=pairs)
    assert review.pairs.names == ["first", "second"]
    assert review.table["reason"].to_dict() == {
        (0, 1): "sample",
        (2, 3): "active",
        (6, 7): "active",
    }
    np.testing.assert_array_equal(review.table["score"], [0.5, 0.95, np.nan])


def test_any_dtype_shows_the_same_and_is_left_unchanged(job, as_dtype):
    scores, left, right = job
    typed = as_dtype(left)
    before = typed.copy()
    shown = [
        ReviewSet(scores, t, right, columns=left.columns, band=ALL).table for t in (left, typed)
    ]
    pd.testing.assert_frame_equal(*shown)
    pd.testing.assert_frame_equal(typed, before)


def test_a_column_of_one_table_is_shown_on_its_side(job):
    scores, left, right = job
    table = ReviewSet(
        scores, left, right.assign(town="Ely"), columns=[(None, "town")], band=ALL
    ).table
    assert table.iloc[0, :2].tolist() == ["", "Ely"]


@pytest.mark.parametrize("suffix", [".csv", ".html"])
def test_only_what_was_asked_for_is_written(review, tmp_path, suffix):
    review.write(tmp_path / f"all{suffix}")
    review.write(tmp_path / f"blind{suffix}", show_scores=False, show_ids=False)
    full, blind = ((tmp_path / (name + suffix)).read_text("utf-8") for name in ("all", "blind"))
    assert "secret" not in full + blind
    for text in ("0.52", "sample", "12345678901234567890"):
        assert text in full
        assert text not in blind


def test_csv_holds_no_formula(job, tmp_path):
    scores, left, right = job
    tables = [table.assign(**{"=2": "@SUM(1)", "height": -1.5}) for table in (left, right)]
    review = ReviewSet(scores, *tables, columns=["name", "=2", "height"], pairs={"+why": scores})
    review.write(tmp_path / "review.csv", reviewer="-me")
    with open(tmp_path / "review.csv", encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'=2 (left)", "'@SUM(1)", "'+why", "'-me", "José Díaz"} <= cells
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-1.5"}


@given(st.text("'=+-@1.a"))
def test_the_guard_can_be_undone(text):
    assert unguarded(guarded(text)) == text


def test_excel_cells_are_text_and_differences_are_shaded(job, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    scores, left, right = job
    left = left.assign(born="a\x01b")
    ReviewSet(scores, left, right, columns=["name", "born"], band=ALL).write(tmp_path / "r.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "r.xlsx").active
    cells = {cell.value: cell for row in sheet for cell in row}
    for text in ("=1+1", "#N/A", "<b>x</b>", "007", "02134", "a\ufffdb"):
        assert cells[text].data_type == "s"
    assert (cells["<b>x</b>"].style, cells["=1+1"].style) == ("different", "value")
    assert sheet.data_validations.dataValidation[0].formula1 == '"match,non-match,unsure"'


def test_a_sheet_with_answers_is_not_overwritten(review, fill, tmp_path):
    review.write(tmp_path / "review.csv")
    path = fill(review, ["m"])
    before = path.read_bytes()
    with pytest.raises(InputError, match="may hold decisions"):
        review.write(path)
    assert path.read_bytes() == before


def test_a_sheet_with_only_notes_is_not_overwritten(review, tmp_path):
    review.write(path := tmp_path / "review.csv")
    pd.read_csv(path).assign(note="ask the registry").to_csv(path, index=False)
    with pytest.raises(InputError, match="or notes"):
        review.write(path)


def test_a_large_set_is_written_in_parts(review, tmp_path, monkeypatch):
    monkeypatch.setattr(_review_set, "MAX_PAIRS", 3)
    with pytest.raises(InputError, match="up to 3 pairs"):
        review.write(tmp_path / "review.csv")
    review[3:].write(tmp_path / "review.csv")
    assert pd.read_csv(tmp_path / "review.csv")["number"].tolist() == [4, 5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"columns": "name"}, "must list the columns"),
        ({"band": None}, "Say which pairs"),
        ({"band": (0.1, 0.9)}, "must be a Band"),
        ({"pairs": pd.MultiIndex.from_tuples([("007", 7)])}, "why each was chosen"),
        ({"pairs": {"mine": pd.MultiIndex.from_tuples([("7", 7)])}}, "not in the left table"),
        ({"right": None}, "Give the right table"),
        ({"scores": [0.5]}, "Series on pairs"),
    ],
)
def test_bad_arguments(job, change, message):
    arguments = dict(zip(["scores", "left", "right"], job, strict=True), columns=["name"], band=ALL)
    with pytest.raises(InputError, match=message):
        ReviewSet(**arguments | change)


def test_bad_names(job, review, tmp_path):
    with pytest.raises(MissingColumnError, match="Did you mean 'name'"):
        ReviewSet(*job, columns=["nmae"], band=ALL)
    with pytest.raises(InputError, match="End it in"):
        review.write(tmp_path / "review.xls")

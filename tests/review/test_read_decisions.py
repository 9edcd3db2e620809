import datetime
import os
import random
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from linkagekit.errors import FileFormatError, InputError, LinkagekitError, LinkagekitWarning
from linkagekit.review import Band, ReviewSet, draw_sample, fit_thresholds, read_decisions

FIXTURES = Path(__file__).parents[1] / "fixtures"
ROUNDS = int(os.environ.get("LINKAGEKIT_FUZZ_ROUNDS", "100"))
ANSWERS = ["match", "non-match", "unsure", "match"]
LABELS = {
    ("007", 7): "match",
    ("007", 5): "non-match",
    ("1e5", 100000): "unsure",
    ("12345678901234567890", 2**53 + 1): "match",
}


def text_frame(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("name", ["review-v1.csv", "review-v1.xlsx", "review-page-v1.csv"])
def test_files_of_version_1(name):
    if name.endswith("xlsx"):
        pytest.importorskip("openpyxl")
    decisions = read_decisions(FIXTURES / name)
    assert decisions.labels.to_dict() == LABELS
    assert decisions.labels.index.names == ["left", "right"]
    assert decisions.reasons.index.equals(decisions.labels.index)
    assert decisions.reasons.tolist() == ["band", "band", "sample", "band"]
    assert set(decisions.answers["reviewer"]) == {"first"}
    assert decisions.pending.tolist() == [("3-4", 4)]


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", " 7", "7.0"],
        ["1e5", "NA", "", "李\n'\",\ud800"],
        [1, "1", 2.5, "2.5"],
        [2**53, 2**53 + 1, -1, 0],
        [2**70, 2**70 + 1, 1, 2],
        [0.1, 1e5, 1 / 3, 2.0],
        [datetime.date(2020, 1, day) for day in range(1, 5)],
        pd.date_range("2020-01-02 03:04:05.678", periods=4),
        pd.date_range("2020-03-27", periods=4, tz="Europe/London"),
        [uuid.UUID(int=n) for n in range(4)],
        pd.CategoricalIndex(list("dcba")),
        pd.Index([1, 2, 3, 4], dtype="Int64"),
    ],
    ids=range(12),
)
def test_ids_come_back_exactly(ids, fill):
    if isinstance(ids, list):
        ids = pd.Index(ids, dtype=object)
    table = pd.DataFrame({"name": list("abcd")}, index=ids)
    pairs = pd.MultiIndex(levels=[ids, ids], codes=[range(4), range(3, -1, -1)])
    scores = pd.Series([0.5, 0.6, 0.7, 0.8], pairs)
    review = ReviewSet(scores, table, table, columns=["name"], pairs={"007": pairs})
    path = fill(review, ANSWERS)
    for decisions in (read_decisions(path), read_decisions(path, review=review)):
        assert decisions.labels.index.tolist() == pairs.tolist()
        assert table.index.get_indexer(decisions.labels.index.get_level_values(0)).tolist() == [
            *range(4)
        ]
        assert set(decisions.reasons) == {"007"}


def test_ids_that_no_sheet_can_carry_are_refused(tmp_path):
    table = pd.DataFrame({"name": ["a", "b"]}, index=[b"a", b"b"])
    scores = pd.Series({(b"a", b"b"): 0.5})
    with pytest.raises(InputError, match="astype"):
        ReviewSet(scores, table, columns=["name"], band=Band(0, 1)).write(tmp_path / "r.csv")


RESAVED = {
    "retyped": lambda sheet, path: sheet.assign(
        **{"left id": "7", "right id": "9.0072E+15", "number": sheet["number"].astype(float)}
    ).to_csv(path, index=False),
    "sorted": lambda sheet, path: sheet.sort_values("decision").iloc[:, ::-1].to_csv(path),
    "two columns": lambda sheet, path: sheet[["pair", "decision"]][:4].to_csv(path, index=False),
    "semicolons": lambda sheet, path: sheet.to_csv(path, sep=";", encoding="cp1252", index=False),
    "unicode text": lambda sheet, path: sheet.to_csv(path, sep="\t", encoding="utf-16"),
    "capitals": lambda sheet, path: path.write_text(sheet.to_csv().upper(), "utf-8"),
    "title": lambda sheet, path: path.write_text("My review\n\n" + sheet.to_csv(), "utf-8"),
    "tally": lambda sheet, path: path.write_text(
        sheet.to_csv(index=False) + "Done:,4" + "," * (sheet.shape[1] - 2), "utf-8"
    ),
    "from R": lambda sheet, path: sheet.replace("", "NA").to_csv(path, index=False),
    "excel": lambda sheet, path: sheet.to_excel(path.with_suffix(".xlsx"), index=False),
}


@pytest.mark.filterwarnings("ignore:.*to confirm:linkagekit.errors.LinkagekitWarning")
@pytest.mark.parametrize("form", RESAVED)
def test_saved_again(review, fill, form):
    path = fill(review, ANSWERS)
    if form == "excel":
        pytest.importorskip("openpyxl")
    RESAVED[form](text_frame(path), path)
    decisions = read_decisions(
        path.with_suffix(".xlsx") if form == "excel" else path, review=review
    )
    assert decisions.labels.to_dict() == LABELS
    assert decisions.pending.tolist() == [("3-4", 4)]
    assert set(decisions.answers["reviewer"]) == {"review"}


def test_excel_filled_in_place(review, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    review.write(tmp_path / "review.xlsx", show_scores=False)
    book = openpyxl.load_workbook(tmp_path / "review.xlsx")
    for row, answer in enumerate([True, 0, "?", "Match"], 2):
        book.active.cell(row, 2, answer)
    book.save(tmp_path / "review.xlsx")
    decisions = read_decisions(tmp_path / "review.xlsx")
    assert decisions.labels.to_dict() == LABELS
    assert decisions.reasons.tolist() == ["band", "band", "sample", "band"]


@pytest.mark.parametrize("answers", [["Y", "Non match", "not sure", " M "], [1, "no", "U", "TRUE"]])
def test_other_spellings(review, fill, answers):
    assert read_decisions(fill(review, answers)).labels.to_dict() == LABELS


@pytest.mark.parametrize("answer", ["x", "match?", "-1", "mtach", "0.5"])
def test_an_unclear_answer_is_refused(review, fill, answer):
    with pytest.raises(FileFormatError, match="decision in row 3"):
        read_decisions(fill(review, ["m", answer]))


def test_sorting_only_some_columns_is_caught(review, fill):
    path = fill(review, ANSWERS)
    sheet = text_frame(path)
    sheet.iloc[:, :6] = sheet.iloc[::-1, :6].to_numpy()
    sheet.to_csv(path, index=False)
    with pytest.raises(FileFormatError, match="only some columns are sorted"):
        read_decisions(path)


def test_sorting_between_number_and_pair_is_caught_by_the_ids(review, fill):
    path = fill(review, ANSWERS)
    sheet = text_frame(path)
    sheet.iloc[:, 1:-1] = sheet.iloc[::-1, 1:-1].to_numpy()
    sheet.to_csv(path, index=False)
    with pytest.raises(FileFormatError, match="Row 2 .* ids of the pair in row 6"):
        read_decisions(path)


def test_an_id_retyped_into_another_is_no_sign_of_sorting(fill):
    table = pd.DataFrame({"name": list("abc")}, index=["007", "7", "x"])
    scores = pd.Series({("007", "x"): 0.5, ("7", "x"): 0.6})
    path = fill(ReviewSet(scores, table, columns=["name"], band=Band(0, 1)), "mn")
    text_frame(path).assign(**{"left id": "7"}).to_csv(path, index=False)
    assert read_decisions(path).labels.to_dict() == {("007", "x"): "match", ("7", "x"): "non-match"}


def test_a_pivot_table_before_the_review_sheet(tmp_path):
    book = pytest.importorskip("openpyxl").load_workbook(FIXTURES / "review-v1.xlsx")
    pivot = book.create_sheet("Pivot", 0)
    for row in (["decision", "count"], ["match", 2]):
        pivot.append(row)
    book.save(tmp_path / "review.xlsx")
    with pytest.warns(LinkagekitWarning, match="'Review' .* not \\['Pivot'"):
        assert read_decisions(tmp_path / "review.xlsx").labels.to_dict() == LABELS


def test_unknown_pairs_are_reported_and_left_out(review, fill):
    path = fill(review, ANSWERS)
    sheet = text_frame(path)
    sheet.loc[0, "pair"] = sheet.loc[0, "pair"][:-3]
    sheet.to_csv(path, index=False)
    with pytest.warns(LinkagekitWarning, match="2 of the answers were left out, first in row 2"):
        decisions = read_decisions(path, review=review[:3])
    assert decisions.labels.to_dict() == {("007", 5): "non-match", ("1e5", 100000): "unsure"}
    assert decisions.unknown["row"].tolist() == [2, 5]
    assert "not in the review set" in decisions.unknown["problem"][1]
    assert decisions.pending.tolist() == [("007", 7)]


def test_conflicts_become_unsure(review, fill):
    files = {"one": fill(review, "mnum", "a.csv"), "two": fill(review, "nnmuu", "b.csv")}
    with pytest.warns(LinkagekitWarning, match="both a match and a non-match"):
        decisions = read_decisions(files)
    assert decisions.labels.tolist() == ["unsure", "non-match", "match", "match", "unsure"]
    assert decisions.conflicts.index.tolist() == [("007", 7)] * 2
    assert decisions.conflicts["reviewer"].tolist() == ["one", "two"]
    assert repr(decisions) == (
        "<Decisions: 2 match, 1 non-match, 2 unsure (1 in conflict); 0 pending, 0 unknown>"
    )


@pytest.mark.filterwarnings("ignore:.*both a match")
def test_agreement_against_scikit_learn(fill):
    table = pd.DataFrame({"name": range(60)})
    scores = pd.Series(0.5, pd.MultiIndex.from_arrays([table.index] * 2))
    review = ReviewSet(scores, table, table, columns=["name"], band=Band(0, 1))
    rng = np.random.default_rng(0)
    one = rng.choice(list("mnu"), 60, p=[0.6, 0.3, 0.1])
    two = np.where(rng.random(60) < 0.6, one, rng.choice(list("mnu"), 60))[:50]
    decisions = read_decisions([fill(review, one, "one.csv"), fill(review, two, "two.csv")])
    expected = [50, np.mean(one[:50] == two), cohen_kappa_score(one[:50], two)]
    assert decisions.agreement.loc["one", "two"].tolist() == pytest.approx(expected)


def test_reviewers(review, fill, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    alike = [fill(review, "m", f"{folder}/review.csv") for folder in "ab"]
    signed, later = fill(review, "mn", "signed.csv"), fill(review, "mnu", "later.csv", "=me")
    text_frame(signed).assign(reviewer=["", "=me", "", "", ""]).to_csv(signed, index=False)
    decisions = read_decisions([*alike, signed, later])
    assert decisions.answers["reviewer"].tolist() == [*map(str, alike), "=me", "=me", "=me"]
    assert decisions.agreement["kappa"].isna().tolist() == [True] * 3


def test_one_pair_in_two_rounds_and_either_way_round(fill):
    table, files = pd.DataFrame({"name": ["a", "b"]}), []
    for pair, reason in [((0, 1), "active"), ((1, 0), "sample")]:
        scores = pd.Series({pair: 0.5})
        review = ReviewSet(scores, table, columns=["name"], pairs={reason: scores})
        files.append(fill(review, "m", f"{reason}.csv"))
    decisions = read_decisions(files)
    assert decisions.reasons.to_dict() == {(0, 1): "sample"}
    assert decisions.labels.index.names == ["first", "second"]
    with pytest.raises(InputError, match="different jobs"):
        read_decisions([*files, FIXTURES / "review-v1.csv"])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("band", [Band(0.5, 0.5), Band(0.1, 0.9)])
def test_nothing_to_review_or_nothing_answered(job, tmp_path, band, suffix):
    if suffix == ".xlsx":
        pytest.importorskip("openpyxl")
    review = ReviewSet(*job, columns=["name"], band=band)
    review.write(tmp_path / f"review{suffix}")
    for sent in (None, review):
        with pytest.warns(LinkagekitWarning, match="holds no decisions"):
            decisions = read_decisions(tmp_path / f"review{suffix}", review=sent)
        assert decisions.pending.tolist() == review.pairs.tolist()
        assert decisions.labels.index.nlevels == 2
        assert decisions.labels.empty
        assert decisions.agreement.empty
        assert decisions.conflicts.empty


def test_the_wrong_file(review, fill, tmp_path):
    review.write(tmp_path / "page.html")
    with pytest.raises(FileFormatError, match="Save decisions"):
        read_decisions(tmp_path / "page.html")
    path = fill(review, ANSWERS)
    path.write_text(path.read_text("utf-8").replace("lk1-", "lk3-"), "utf-8")
    with pytest.raises(FileFormatError, match="version 3"):
        read_decisions(path)
    text_frame(path).drop(columns="pair").to_csv(path, index=False)
    with pytest.raises(FileFormatError, match="no column 'pair'"):
        read_decisions(path)
    with pytest.raises(InputError, match="no files"):
        read_decisions(tmp_path.glob("*.xlsx"))


@pytest.mark.filterwarnings("ignore::linkagekit.errors.LinkagekitWarning")
@pytest.mark.parametrize("name", ["review-v1.csv", "review-v1.xlsx", "review-page-v1.csv"])
def test_damage_gives_our_errors_or_fewer_labels_but_never_wrong_ones(name, tmp_path):
    if name.endswith("xlsx"):
        pytest.importorskip("openpyxl")
    pieces = [bytes([c]) for c in b'",;\t\r\n\0 \xe9a7-'] + [b""]
    rng, path, outcomes = random.Random(name), tmp_path / "damaged", set()
    for _ in range(ROUNDS):
        data = bytearray((FIXTURES / name).read_bytes())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data) + 1)
            data[at : None if rng.random() < 0.1 else at + rng.randint(0, 3)] = rng.choice(pieces)
        path.write_bytes(data)
        try:
            labels = read_decisions(path).labels.to_dict()
        except LinkagekitError:
            outcomes.add("refused")
        else:
            assert labels.items() <= LABELS.items()
            outcomes.add("read")
    assert "refused" in outcomes


def test_an_unfinished_sample_is_not_taken_for_a_uniform_one(job, fill):
    scores = job[0]
    sample = draw_sample(scores, 4, seed=0)
    review = ReviewSet(*job, columns=["name"], pairs={"sample": sample})
    half = read_decisions(fill(review, ["m", "m"]))
    with pytest.raises(InputError, match="2 of the sampled pairs have no answer"):
        fit_thresholds(scores, half, ppv=0.5, confidence=0.5)
    with pytest.warns(LinkagekitWarning, match="no answer yet"):
        fit_thresholds(scores, half, ppv=0.5)
    assert fit_thresholds(scores, half, ppv=0.1, design=sample).upper < 1


def test_pending_pairs_outside_the_sample_do_not_matter(job, review, fill):
    answers = np.where(review.table["reason"] == "sample", "m", "")
    decisions = read_decisions(fill(review, answers), sheet="only for workbooks")
    assert len(decisions.pending)
    assert fit_thresholds(job[0], decisions, ppv=0.9).upper <= 0.99

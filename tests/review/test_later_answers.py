"""Which answer counts: a reviewer's latest, and a third reviewer's over a conflict."""

import itertools
from pathlib import Path

import pandas as pd
import pytest

from linkagekit.errors import DataWarning, FileFormatError, InputError
from linkagekit.review import read_decisions

FIXTURES = Path(__file__).parents[1] / "fixtures"
NOW = 1_800_000_000_000
CONFLICTS = pytest.mark.filterwarnings("ignore:.*both a match and a non-match")


@pytest.fixture
def stamped(review, fill):
    """Save one answer on the first pair, as the page would."""

    def stamped(name, answer, time, reviewer="Ann", session="a", note="", noted=0):
        path = fill(review, [answer], name, reviewer)
        sheet = pd.read_csv(path, dtype=str)[:1]
        sheet.assign(note=note, stamp=f"lk2-{time}-{noted}-1-0-{session}").to_csv(path, index=False)
        return path

    return stamped


@CONFLICTS
def test_files_of_version_2():
    page = read_decisions(FIXTURES / "review-page-v2.csv")
    assert page.labels.tolist() == ["non-match", "non-match", "unsure", "match"]
    assert page.notes["note"].to_dict() == {("3-4", 4): 'née "Lee"; ask'}
    assert page.pending.tolist() == [("3-4", 4)]
    files = [FIXTURES / f"review-{name}.csv" for name in ("v1", "page-v2", "v2")]
    assert read_decisions(files[:2]).labels["007", 7] == "unsure"
    assert read_decisions(files).labels["007", 7] == "match"


def test_the_latest_counts_in_any_order_and_from_any_computer(stamped):
    files = [stamped(f"{k}.csv", a, NOW + k, session=f"s{k}") for k, a in enumerate("mnu")]
    for order in itertools.permutations(files):
        assert read_decisions(order).labels.tolist() == ["unsure"]


def test_a_later_answer_replaces_only_the_same_reviewer_s(stamped):
    files = [stamped("a.csv", "m", NOW), stamped("b.csv", "u", NOW + 1, "Bo", "b")]
    assert read_decisions(files).labels.tolist() == ["match"]
    assert read_decisions({"Ann": files}).labels.tolist() == ["unsure"]


@pytest.mark.filterwarnings("ignore:.*holds no decisions")
def test_an_answer_can_be_taken_back_but_a_note_takes_nothing_back(stamped):
    old = FIXTURES / "review-page-v1.csv"
    noted = read_decisions([old, stamped("a.csv", "", 0, "first", note="ask", noted=NOW)])
    assert (noted.labels["007", 7], noted.notes["note"].tolist()) == ("match", ["ask"])
    assert ("007", 7) in read_decisions([old, stamped("b.csv", "", NOW, "first")]).pending


def test_sheets_have_no_order_so_a_change_to_unsure_draws_a_warning(review, fill):
    files = [fill(review, answer, f"{answer}.csv", "Ann") for answer in "mu"]
    with pytest.warns(DataWarning, match="row 2 of .*u.csv.* which came later"):
        assert read_decisions(files).labels.tolist() == ["match"]


def test_nor_can_an_undo_on_the_page_be_known_to_follow_a_sheet(review, fill, stamped):
    files = [fill(review, "m", "sheet.csv", "Ann"), stamped("page.csv", "", NOW)]
    with pytest.warns(DataWarning, match="holds no decisions|which came later") as caught:
        assert read_decisions(files).labels.tolist() == ["match"]
    assert "which came later" in str(caught[-1].message)


def test_a_name_is_the_same_in_either_unicode_form(stamped):
    files = [stamped("a.csv", "m", NOW, "Zo\xeb"), stamped("b.csv", "u", NOW + 1, "Zoe\u0308", "b")]
    assert read_decisions(files).answers["reviewer"].tolist() == ["Zo\xeb"]


def test_a_stamp_of_the_reviewer_s_own_is_ignored_and_a_newer_one_refused(stamped):
    path = stamped("a.csv", "m", NOW)
    path.write_text(path.read_text("utf-8").replace("lk2-", "lk3-"), "utf-8")
    with pytest.raises(FileFormatError, match="version 3"):
        read_decisions(path)
    pd.read_csv(path).assign(stamp="Monday").to_csv(path, index=False)
    assert read_decisions(path).labels.tolist() == ["match"]


@CONFLICTS
def test_a_third_reviewer_settles_conflicts(review, fill):
    files = [fill(review, "mmmmu", "ann.csv"), fill(review, "nmnnm", "bo.csv")]
    before = read_decisions(files)
    disputed = review.conflicts(before)
    assert disputed.pairs.equals(review.pairs[[0, 2, 3]])
    assert set(disputed.table["earlier answers"]) == {"ann: match; bo: non-match"}

    files.append(fill(disputed, "nmu", "cy.csv"))
    assert pd.read_csv(files[-1])["number"].tolist() == [1, 3, 4]
    for order, sent in itertools.product([files, files[::-1]], [None, review]):
        after = read_decisions(order, review=sent)
        labels = after.labels[review.pairs]
        assert labels.tolist() == ["non-match", "match", "match", "unsure", "match"]
        assert after.reasons[review.pairs].tolist() == review.table["reason"].tolist()
        assert after.conflicts.index.unique().equals(review.pairs[[3]])
        pd.testing.assert_frame_equal(after.agreement, before.agreement)


@CONFLICTS
def test_one_of_the_two_may_settle_and_settlers_may_need_settling(review, fill):
    files = [fill(review, "m", "ann.csv"), fill(review, "n", "bo.csv")]
    second = review.conflicts(read_decisions(files))
    files.append(fill(second, "n", "again.csv", "ann"))
    assert read_decisions(files).labels.tolist() == ["non-match"]
    files.append(fill(second, "m", "cy.csv"))
    third = review.conflicts(read_decisions(files))
    assert read_decisions([fill(third, "m", "di.csv"), *files]).labels.tolist() == ["match"]


@CONFLICTS
def test_earlier_answers_can_be_hidden(review, fill, tmp_path):
    decisions = read_decisions([fill(review, "m", "annabel.csv"), fill(review, "n", "bo.csv")])
    for name, shown in itertools.product(["third.csv", "third.html"], [True, False]):
        review.conflicts(decisions).write(tmp_path / name, show_scores=shown)
        assert ("annabel" in (tmp_path / name).read_text("utf-8")) == shown


def test_no_conflicts_and_the_wrong_decisions(review, fill, tmp_path):
    decisions = read_decisions(fill(review, "m"))
    none = review.conflicts(decisions)
    assert len(none) == 0
    none.write(tmp_path / "none.html")
    with pytest.raises(InputError, match="None of these decisions"):
        review[2:].conflicts(decisions)
    with pytest.raises(InputError, match="what read_decisions"):
        review.conflicts(decisions.labels)

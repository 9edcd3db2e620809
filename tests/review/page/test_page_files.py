"""Saving and loading, and the answers that come back from pairs and clusters."""

import itertools
import random
from pathlib import Path

import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.errors import DataWarning, InputError
from linkagekit.review import Band, ClusterSet, ReviewSet, read_decisions

FIXTURES = Path(__file__).parents[2] / "fixtures"
MINE, THEIRS = "They are mine", "I am taking over"
CONFLICTS = pytest.mark.filterwarnings("ignore:.*both a match and a non-match")


def said(*files, column="decision"):
    """Each reviewer's answers or notes, by the pair's left id."""
    decisions = read_decisions(*files)
    rows = decisions.notes if column == "note" else decisions.answers
    assert not rows.set_index("reviewer", append=True).index.has_duplicates
    return {who: own[column].droplevel(1).to_dict() for who, own in rows.groupby("reviewer")}


@pytest.mark.parametrize("names", [("", ""), ("Jon", "John"), ("", "John")])
def test_later_answers_and_names_replace_earlier_ones(show, numbered, names):
    clerk = show(numbered(4))
    clerk.sign(names[0])
    clerk.press("m", "m", "n")
    early = clerk.save()
    clerk.sign(names[1], *[MINE] * (names[0] != names[1]))
    clerk.press("z", "ArrowLeft", "n", "ArrowLeft", "ArrowLeft", "u")
    late = clerk.save()
    for files in ([early, late], [late, early]):
        decisions = read_decisions(files)
        assert decisions.labels.to_dict() == {(1, 1): "unsure", (2, 2): "non-match"}
        assert decisions.pending.tolist() == [(3, 3), (4, 4)]
        [reviewer] = set(decisions.answers["reviewer"])
        assert reviewer == names[1] or not names[1]


@CONFLICTS
def test_random_work_of_three_against_a_plain_record_of_it(show, numbered, tmp_path):
    clerk, rng = show(numbered(6)), random.Random(0)
    meanings = {"m": "match", "n": "non-match", "u": "unsure"}
    answers, notes, files = {}, {}, []
    for save in range(9):
        who, history = ["Ann", "Bo", "Cy"][save % 3], []
        own, noted = answers.get(who, {}), notes.setdefault(who, {})
        steps = [[rng.randrange(6), rng.choice([*"mnuzz", "", f"note {save}"])] for _ in range(15)]
        for at, key in steps:
            if key in meanings:
                history.append(own)
                own = own | {at + 1: meanings[key]}
            elif key != "z":
                noted[at + 1] = key
            elif history:
                own = history.pop()
        answers[who] = own
        clerk.sign(who, *[THEIRS] * (save in (1, 2)))
        text = clerk.page.evaluate(
            """(steps) => {
            for (const [at, key] of steps) {
                go(at);
                key in KEYS ? KEYS[key]() : recordNote(at, key);
            }
            return decisionsAsCsv();
        }""",
            steps,
        )
        files.append(tmp_path / f"{save}.csv")
        files[-1].write_bytes(text.encode())
        assert said(rng.sample(files, len(files))) == {k: v for k, v in answers.items() if v}
        if save % 4 == 3:
            clerk.page.reload()
    notes = {who: {at: note for at, note in own.items() if note} for who, own in notes.items()}
    assert said(rng.sample(files, len(files)), column="note") == notes
    clerk.start_again()
    for path in (files[5], files[8], files[2]):
        clerk.load(path, *[MINE] * (path is files[5]))
    path = clerk.save()
    assert (said(path), said(path, column="note")) == (answers, notes)


@CONFLICTS
def test_a_new_reviewer_at_the_same_browser(show, numbered):
    clerk = show(numbered(3))
    clerk.press("m")
    first = clerk.save()
    clerk.sign("Bo")
    clerk.press("Enter", "n", "Escape")  # no stray key answers the question, or the pair
    assert (clerk["#reviewer"].input_value(), clerk.text("#count")) == ("", "1 of 3 answered")
    clerk.sign("Bo", THEIRS)
    clerk.press("ArrowLeft", "n")
    clerk.sign("")
    assert clerk["#reviewer"].input_value() == "Bo"
    assert said([first, clerk.save()]) == {first.stem: {1: "match"}, "Bo": {1: "non-match"}}


@CONFLICTS
def test_my_file_at_a_colleague_s_browser(show, numbered):
    clerk = show(numbered(4))
    clerk.sign("Bo")
    clerk.press("n")
    path = clerk.save()
    for name, choices in [("Ann", []), ("", [THEIRS]), ("", [MINE])]:
        clerk.start_again()
        clerk.sign(name)
        clerk.press("ArrowRight", "m", "ArrowLeft", "ArrowLeft", "m")
        before = clerk.save()
        clerk.load(path, MINE, *choices)
        clerk.press("u")
        theirs = {1: "match", 2: "match"}
        assert said([path, before, clerk.save()]) == (
            {"Bo": theirs | {3: "unsure"}}
            if MINE in choices
            else {name or before.stem: theirs, "Bo": {1: "non-match", 3: "unsure"}}
        )


def test_the_same_pairs_in_another_order(show, job, review):
    scores, *tables = job
    clerk = show(review)
    clerk.press("m", "n", "u", "m")
    expected = read_decisions(path := clerk.save()).labels.to_dict()
    columns, other = ["name", "born"], scores[review.pairs].rank(ascending=False) / 10
    other = ReviewSet(other[::-1], *tables, columns=columns, pairs={"again": other.index})
    assert not other.pairs.equals(review.pairs)
    clerk = show(other)
    assert read_decisions(clerk.save()).labels.to_dict() == expected
    clerk.press("z")
    assert len(read_decisions([path, clerk.save()]).labels) == 3

    clerk = show(ReviewSet(1 - scores[1:], *tables, columns=columns, band=Band(0, 1)))
    assert "Left out 1 answer" in clerk.load(path, MINE)
    del expected["007", 7]
    assert read_decisions(clerk.save()).labels.to_dict() == expected


def test_a_refused_download_is_not_called_saved(show, review):
    clerk = show(review, computer="locked")
    clerk.press("m")
    assert "not yet in a file" in clerk.text("#saved")
    with clerk.page.expect_download() as download:
        clerk.press("s")
    assert download.value.failure()
    assert "saved" not in clerk["#scroller"].inner_text().lower()
    assert f"{download.value.suggested_filename}. Check that" in clerk.text("#message")


def test_each_set_saves_under_its_own_name(show, review):
    names = [show(part, "round 2.html").save().name for part in (review[:2], review[2:])]
    assert all(name.startswith("decisions-round-2-") for name in names)
    assert len({name.rsplit("-", 2)[0] for name in names}) == 2  # even without the time


def test_going_on_at_another_computer_whose_clock_is_behind(show, numbered):
    office = show(numbered(4))
    office.sign("Ann")
    office.press("m", "n", "c")
    office.type('-a "b", é')
    office.press("Enter")
    first = office.save()

    home = show(numbered(4), computer=1, script="Date.now = () => 1e12")
    assert "2 new answers" in home.load(first, MINE)
    assert (home["#reviewer"].input_value(), home.text("#position")) == ("Ann", "Pair no. 3")
    home.press("m", "g", "1", "Enter", "u")
    assert "On 1 pair, the answer that was already here" in home.load(first)
    second = home.save()
    decisions = read_decisions([second, first]).answers.sort_index()
    assert decisions["decision"].tolist() == ["unsure", "non-match", "match"]
    assert decisions["note"].tolist() == ["", '-a "b", é', ""]

    assert "2 new answers" in office.load(second)
    assert office.save().read_bytes() == second.read_bytes()


def test_taking_over_keeps_each_reviewer_s_work_apart(show, numbered):
    ann, bo = (show(numbered(4), computer=k, reviewer="Ann") for k in (0, 1))
    ann.press("u", "c", *"twins", "Enter", "m")
    bo.press("g", "4", "Enter", "n")  # before noticing whose name is on the page
    bo.load(first := ann.save(), THEIRS, MINE)
    bo.type("Bo")
    bo.press("Enter")
    bo.choose(MINE)
    bo.press("g", "1", "Enter", "m", "c", *"rang", "Enter")
    second = bo.save()
    bo.press("z")
    assert (bo.text("#answer"), bo.text("#others")) == ("unsure (Ann)", "Ann: unsure, “twins”")
    files = [first, bo.save(), second]
    hers, his = {1: "unsure", 2: "match"}, {4: "non-match"}
    assert said(files) == said(files[1]) == {"Ann": hers, "Bo": his}
    assert said(files, column="note") == {"Ann": {1: "twins"}, "Bo": {1: "rang"}}
    assert said({"A": first, "B": files[1:]}) == {"A": hers, "B": his}
    assert said({"B": files[1:]}) == {"Ann": hers, "B": his}
    with pytest.raises(InputError, match="saved by the same reviewer"):
        read_decisions({"B": second, "C": files[1]})


def test_loading_files_as_people_save_them(show, review, tmp_path):
    clerk, path = show(review), tmp_path / "resaved.csv"
    expected = read_decisions(FIXTURES / "review-page-v2.csv")
    sheet = pd.read_csv(FIXTURES / "review-page-v2.csv", dtype=str)
    short = sheet.replace({"match": "Yes", "non-match": "No match"}).rename(columns=str.upper)
    forms = [
        sheet[::-1].to_csv(sep=";").encode("cp1252"),
        sheet.replace({"match": "\uff2d", "unsure": "not\xa0sure"})
        .to_csv(sep="\t", index=False)
        .encode("utf-16"),
        ("My review\n\n" + short.to_csv(na_rep="NA") + "\n,,,\n").encode(),
    ]
    for form in forms:
        path.write_bytes(form)
        clerk.load(path, MINE)
        loaded = read_decisions(clerk.save())
        assert loaded.labels.equals(expected.labels)
        assert loaded.notes[["reviewer", "note"]].equals(expected.notes[["reviewer", "note"]])
        clerk.start_again()
    for name in ("review-v1.csv", "review-page-v1.csv"):
        clerk.load(FIXTURES / name, MINE)
        assert read_decisions(clerk.save()).labels.equals(read_decisions(FIXTURES / name).labels)
        clerk.start_again()


def test_the_wrong_file_loads_nothing(show, review, numbered, fill, tmp_path):
    clerk, path = show(review), tmp_path / "wrong.csv"
    good = (FIXTURES / "review-page-v2.csv").read_bytes()
    for data, message in [
        (fill(numbered(2), "mm").read_bytes(), "another review"),
        ((FIXTURES / "review-v1.xlsx").read_bytes(), "Save it as CSV"),
        (b"", "no columns named"),
        (good.replace(b'"non-match"', b'"mtach"'), "“mtach”"),
        (good.replace(b'"1"', b'"9"'), "some columns are sorted"),
        (good.replace(b"lk2-", b"lk3-"), "newer page"),
    ]:
        path.write_bytes(data)
        assert message in clerk.load(path)
    assert clerk.text("#count") == "0 of 5 answered"


def test_a_third_reviewer_settles_conflicts_on_the_page(show, review, fill):
    files = [fill(review, "mnm", "ann.csv"), fill(review, "mnn", "bo.csv")]
    with pytest.warns(DataWarning, match="third reviewer"):
        clerk = show(review.conflicts(read_decisions(files)), reviewer="Cy")
    assert clerk.text("#position") == "Pair no. 3"
    assert "ann: match; bo: non-match" in clerk.text("#dispute")
    clerk.press("n")
    assert read_decisions([clerk.save(), *files]).labels.tolist()[2] == "non-match"


def test_the_linker_honours_a_split(show):
    people = lk.datasets.population(60, seed=0)[0].drop(columns="entity")
    records = people.iloc[[0] * 6 + [1] * 3 + [2] * 2 + [*range(3, 60)]].reset_index(drop=True)
    before = lk.dedupe(records, progress=False).clusters
    assert before[:11].nunique() == 3
    review = ClusterSet(before[:11], records, columns=records.columns)
    clerk = show(review)
    assert clerk["#members .row"].count() == 6
    clerk.press("n")  # nothing is split yet
    assert clerk.text("#count") == "0 of 3 answered"
    clerk.press("ArrowDown", "2", "ArrowDown", "0")
    clerk.page.reload()
    clerk["#members .row"].nth(4).get_by_role("button", name="2").click()
    clerk.press("ArrowDown", "?", "n")
    assert clerk.text("#recorded") == "No. 1: unsure"
    clerk.press("z", *["ArrowDown"] * 5, "1", "n", "m", "n")
    path = clerk.save()

    decisions = read_decisions(path, review=review)
    after = lk.dedupe(records, decisions=decisions, progress=False).clusters
    assert pd.factorize(after[:11])[0].tolist() == [0, 1, 2, 0, 1, 0, 3, 3, 3, 4, 5]
    other = show(review, computer=1)
    other.load(path, MINE)
    other.press("g", "1", "Enter")
    shown = other["#members [aria-pressed=true]"].all_text_contents()
    assert shown == ["1", "2", "Alone", "1", "2", "1"]
    assert read_decisions(other.save()).labels.equals(decisions.labels)

    other.press("g", "3", "Enter", "1", "ArrowDown", "?", "m")
    assert "would discard the groups" in other.text("#message")
    other.press("n", "g", "2", "Enter", "2", "ArrowLeft")
    assert other["#done"].is_hidden()
    assert "1 other cluster are not recorded" in other.text("#drafts")
    labels = read_decisions(other.save()).labels.tolist()
    assert "lacks the groups that you marked in 1 cluster" in other.text("#message")
    assert labels[-4:] == ["match", "match", "match", "unsure"]
    other.choose("Go there")
    other.press("Escape")
    assert other["#done"].is_visible()


def test_every_grouping_survives_a_file(show):
    table = pd.DataFrame({"name": list("abcd")})
    clerk = show(ClusterSet(pd.Series(0, table.index), table, columns=["name"]))
    groupings = list(itertools.product([-1, 0, 1, 2], repeat=4))
    found = clerk.page.evaluate(
        "all => all.map(groups => pairLabels(0, answerFrom(0, pairLabels(0, groups))))",
        [list(groups) for groups in groupings],
    )
    for groups, labels in zip(groupings, found, strict=True):
        assert labels == [
            "unsure" if -1 in (a, b) else "match" if a == b != 0 else "non-match"
            for a, b in itertools.combinations(groups, 2)
        ]
    broken = ["match", "match", "match", "non-match", "match", "match"]
    assert clerk.page.evaluate("labels => answerFrom(0, labels)", broken) is None

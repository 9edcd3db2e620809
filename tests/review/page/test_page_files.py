"""Saving and loading, and the answers that come back from pairs and clusters."""

import itertools
import random
from pathlib import Path

import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.errors import DataWarning
from linkagekit.review import ClusterSet, read_decisions

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.mark.parametrize("names", [("", ""), ("Jon", "John"), ("", "John")])
def test_later_answers_and_names_replace_earlier_ones(show, numbered, names):
    clerk = show(numbered(4))
    clerk.sign(names[0])
    clerk.press("m", "m", "n")
    early = clerk.save()
    clerk.sign(names[1])
    clerk.press("z", "ArrowLeft", "n", "ArrowLeft", "ArrowLeft", "u")
    late = clerk.save()
    for files in ([early, late], [late, early]):
        decisions = read_decisions(files)
        assert decisions.labels.to_dict() == {(1, 1): "unsure", (2, 2): "non-match"}
        assert decisions.pending.tolist() == [(3, 3), (4, 4)]
        [reviewer] = set(decisions.answers["reviewer"])
        assert reviewer == names[1] or not names[1]


@pytest.mark.filterwarnings("ignore:.*holds no decisions")
def test_random_work_against_a_plain_record_of_it(show, numbered, tmp_path):
    clerk, rng = show(numbered(12)), random.Random(0)
    meanings = {"m": "match", "n": "non-match", "u": "unsure"}
    answers, history, files = {}, [], []
    for save in range(8):
        steps = [[rng.randrange(12), rng.choice("mnuzzc")] for _ in range(15)]
        for at, key in steps:
            if key in meanings:
                history.append(answers)
                answers = answers | {(at + 1, at + 1): meanings[key]}
            elif key == "z" and history:
                answers = history.pop()
        text = clerk.page.evaluate(
            """([steps, name]) => {
            for (const [at, key] of steps) {
                go(at);
                key === "c" ? store.note(at, name) : KEYS[key]();
            }
            store.rename(name);
            return decisionsAsCsv();
        }""",
            [steps, f"name {save}"],
        )
        files.append(tmp_path / f"{save}.csv")
        files[-1].write_bytes(text.encode())
        decisions = read_decisions(rng.sample(files, len(files)))
        assert decisions.labels.to_dict() == answers
        assert set(decisions.answers["reviewer"]) <= {f"name {save}"}
        if save % 3 == 2:
            clerk.page.reload()


def test_a_new_reviewer_at_the_same_browser(show, numbered):
    clerk = show(numbered(3), reviewer="Ann")
    clerk.press("m")
    clerk["#reviewer"].fill("Bo")
    clerk.press("Enter")
    between = clerk.save()
    clerk.sign("Ann")
    clerk["#reviewer"].fill("Bo")
    clerk.page.get_by_role("button", name="taking over from Ann").click()
    clerk.press("n")
    assert read_decisions([between, clerk.save()]).answers["reviewer"].tolist() == ["Ann", "Bo"]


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
    assert "2 new answers" in home.load(first, "They are mine")
    assert (home["#reviewer"].input_value(), home.text("#position")) == ("Ann", "Pair no. 3")
    home.press("m", "g", "1", "Enter", "u")
    assert "On 1 pair, the answer that was already here" in home.load(first)
    second = home.save()
    decisions = read_decisions([second, first]).answers.sort_index()
    assert decisions["decision"].tolist() == ["unsure", "non-match", "match"]
    assert decisions["note"].tolist() == ["", '-a "b", é', ""]

    assert "2 new answers" in office.load(second)
    assert office.save().read_bytes() == second.read_bytes()


def test_taking_over_keeps_each_answer_with_its_reviewer(show, numbered):
    ann, bo = (show(numbered(4), computer=k, reviewer="Ann") for k in (0, 1))
    ann.press("m", "m")
    bo.load(ann.save(), "I am taking over")
    bo.type("Bo")
    bo.press("Enter", "n")
    ann.press("m")
    assert "another person's, and was kept" in bo.load(ann.save())
    answers = read_decisions(bo.save()).answers
    assert answers["reviewer"].tolist() == ["Ann", "Ann", "Bo"]
    assert answers["decision"].tolist() == ["match", "match", "non-match"]


def test_loading_files_as_people_save_them(show, review, tmp_path):
    clerk, path = show(review), tmp_path / "resaved.csv"
    expected = read_decisions(FIXTURES / "review-page-v2.csv")
    sheet = pd.read_csv(FIXTURES / "review-page-v2.csv", dtype=str)
    short = sheet.replace({"match": "Yes", "non-match": "No match"}).rename(columns=str.upper)
    forms = [
        sheet[::-1].to_csv(sep=";").encode("cp1252"),
        sheet.to_csv(sep="\t", index=False).encode("utf-16"),
        ("My review\n\n" + short.to_csv(na_rep="NA") + "\n,,,\n").encode(),
    ]
    clerk.page.on("dialog", accept := lambda dialog: dialog.accept())
    for form in forms:
        path.write_bytes(form)
        clerk.load(path, "They are mine")
        loaded = read_decisions(clerk.save())
        assert loaded.labels.equals(expected.labels)
        assert loaded.notes[["reviewer", "note"]].equals(expected.notes[["reviewer", "note"]])
        clerk.page.evaluate("reset()")
    for name in ("review-v1.csv", "review-page-v1.csv"):
        clerk.load(FIXTURES / name, "They are mine")
        assert read_decisions(clerk.save()).labels.equals(read_decisions(FIXTURES / name).labels)
        clerk.page.evaluate("reset()")
    clerk.page.remove_listener("dialog", accept)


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
    other.load(path, "They are mine")
    other.press("g", "1", "Enter")
    shown = other["#members [aria-pressed=true]"].all_text_contents()
    assert shown == ["1", "2", "Alone", "1", "2", "1"]
    assert other.save().read_bytes() == path.read_bytes()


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

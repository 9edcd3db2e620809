"""Answering: one answer for each deliberate action, and none lost."""

import json
from pathlib import Path

import pytest

from linkagekit.errors import DataWarning
from linkagekit.review import Band, ReviewSet, read_decisions

expect = pytest.importorskip("playwright.sync_api").expect
FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_from_first_key_to_merged_links(show, review, job):
    clerk = show(review)
    expect(clerk[".value"]).to_have_text(["<b>x</b>", "<b>y</b>", "1980-01-31", "1980-01-13"])
    expect(clerk["#fields mark"]).to_have_text(["x", "y", "31", "13"])
    expect(clerk["#rival-list bdi"]).to_have_text(["#N/A", "02134"])
    expect(clerk["main b"]).to_have_count(0)

    clerk.press("m", "m", "z", "n")
    expect(clerk[".value"].first).to_have_text("=1+1")
    clerk.press("Shift+C")
    clerk.type('=2+2, "must" run')  # holds letters that would otherwise be answers
    clerk.press("Enter", "M")

    clerk.page.reload()
    expect(clerk["#count"]).to_have_text("3 of 5 answered")
    expect(clerk["#position"]).to_have_text("Pair no. 4")
    clerk.press("z")
    expect(clerk["#count"]).to_have_text("2 of 5 answered")
    clerk.press("m", "u")
    clerk.sign("=Zoë <b>", "They are mine")
    assert read_decisions(clerk.save()).pending.tolist() == [("3-4", 4)]

    clerk["#non-match"].click()
    expect(clerk["#done"]).to_be_visible()
    path = clerk.save()
    assert '"=' not in path.read_text("utf-8")
    decisions = read_decisions(path, review=review)
    assert decisions.labels.tolist() == ["match", "non-match", "match", "unsure", "non-match"]
    assert set(decisions.answers["reviewer"]) == {"=Zoë <b>"}
    assert decisions.answers["note"].tolist() == ["", "", '=2+2, "must" run', "", ""]
    links = decisions.links(job[0], band=Band(0.1, 0.9))
    assert links.to_dict() == {("007", 7): 1, ("1e5", 100000): 1}


def hold(clerk, key):
    for _ in range(4):
        clerk.page.keyboard.down(key)
    clerk.page.keyboard.up(key)


def test_one_answer_for_each_deliberate_action(show, numbered):
    clerk = show(numbered(30))
    clerk["#match"].dblclick()
    assert clerk.text("#recorded") == "No. 1: match"
    clerk.press("Space", "Enter")
    assert clerk.text("#count") == "1 of 30 answered"
    clerk["#non-match"].click()
    assert clerk.text("#recorded") == "No. 2: non-match"
    hold(clerk, "u")
    clerk.press("Control+m")
    assert clerk.text("#recorded") == "No. 3: unsure"
    clerk["#match"].focus()  # as by Tab
    for key in ("Enter", "Space"):
        hold(clerk, key)
    assert clerk.text("#count") == "5 of 30 answered"
    clerk["#undo"].dblclick()
    assert clerk.text("#recorded") == "Took back the answer on no. 5"
    hold(clerk, "c")
    assert clerk["#note"].input_value() == ""
    clerk["#filter"].focus()
    clerk.press("u")  # chooses "Unanswered"
    assert clerk.text("#count") == "4 of 30 answered"
    clerk["#filter"].select_option("all")
    clerk["#jump"].focus()
    clerk["#filter"].click()
    clerk.press("Escape", "m")
    assert (clerk.text("#recorded"), clerk["#filter"].input_value()) == ("No. 5: match", "all")


def test_a_double_tap_answers_once(show, numbered):
    clerk = show(numbered(5))
    clerk.page.evaluate(
        """for (const _ of [1, 2]) {
            $("match").dispatchEvent(new PointerEvent("pointerdown", {pointerType: "touch"}));
            $("match").dispatchEvent(new MouseEvent("click", {detail: 1}));
        }"""
    )
    assert clerk.text("#count") == "1 of 5 answered"


def test_undo_restores_an_earlier_answer_and_all_can_be_erased(show, review):
    clerk = show(review)
    clerk.press("m", "ArrowLeft", "n", "Control+z")
    assert (clerk.text("#count"), clerk.text("#answer")) == ("1 of 5 answered", "match")
    clerk.page.once("dialog", lambda dialog: dialog.accept())
    clerk["#reset"].click()
    clerk.page.reload()
    assert clerk.text("#count") == "0 of 5 answered"


def test_a_note_goes_to_the_pair_just_answered_and_needs_no_answer(show, numbered):
    clerk = show(numbered(5))
    for keys, note in [(["m", "c"], "twins"), (["ArrowRight", "c"], "ask")]:
        clerk.press(*keys)
        clerk.type(note)
        clerk.press("Enter")
    decisions = read_decisions(clerk.save())
    assert decisions.notes["note"].to_dict() == {(1, 1): "twins", (3, 3): "ask"}
    assert decisions.notes["decision"].tolist() == ["match", ""]
    assert decisions.labels.to_dict() == {(1, 1): "match"}


def test_tabs_share_answers_but_other_pages_do_not(show, review):
    first, second = show(review), show(review)
    first.press("m")
    expect(second["#count"]).to_have_text("1 of 5 answered")
    second.press("ArrowRight", "n")
    expect(first["#count"]).to_have_text("2 of 5 answered")
    other = show(review, "other.html", reviewer="other", show_scores=False)
    assert (other.text("#count"), other.text("#about")) == ("0 of 5 answered", "")


def test_a_browser_that_stores_nothing_says_so_and_still_saves(show, review):
    clerk = show(review, script="Storage.prototype.setItem = () => { throw new Error('full'); }")
    expect(clerk["#no-storage"]).to_be_visible()
    clerk.press("n", "m")
    assert read_decisions(clerk.save()).labels.tolist() == ["non-match", "match"]


def test_a_store_that_is_cleared_under_the_page_is_filled_again(show, numbered):
    clerk = show(numbered(600))
    clerk.press("m", "g", "5", "9", "0", "Enter")
    clerk.page.evaluate("localStorage.clear()")
    clerk.press("n")
    clerk.page.reload()
    assert clerk.text("#count") == "2 of 600 answered"


def test_work_on_a_page_of_version_1_goes_on(show, review):
    clerk = show((FIXTURES / "review-page-v1.html").read_bytes())
    clerk.sign("Ann")
    clerk.press("m", "m")
    early = clerk.save()
    clerk.press("ArrowLeft", "u", "n", "c")
    clerk.type("ask")

    clerk = show(review)
    assert (clerk.text("#count"), clerk.text("#position")) == ("3 of 5 answered", "Pair no. 4")
    assert clerk["#note"].input_value() == "ask"
    clerk.press("z")
    clerk.page.reload()
    decisions = read_decisions([clerk.save(), early])
    assert decisions.labels.tolist() == ["match", "unsure"]
    assert set(decisions.answers["reviewer"]) == {"Ann"}
    clerk.sign("Anne", "They are mine")
    assert read_decisions([clerk.save(), early]).answers["reviewer"].tolist() == ["Anne"] * 2


def test_unsigned_work_of_version_1_goes_on(show, review):
    clerk = show((FIXTURES / "review-page-v1.html").read_bytes())
    clerk.press("m")
    earlier = clerk.save()
    clerk.press("m")
    last = clerk.save()

    clerk = show(review)
    clerk.press("g", "1", "Enter", "u")
    adopted = clerk.save()
    clerk.start_again()
    clerk.load(last, "They are mine")
    clerk.press("g", "1", "Enter", "u")
    loaded = clerk.save()
    for path in (adopted, loaded):
        assert read_decisions([path, last]).answers["decision"].tolist() == ["unsure", "match"]
    with pytest.warns(DataWarning, match="may be an earlier save"):
        read_decisions([loaded, earlier])
    clerk.start_again()
    clerk.load(last, "I am taking over")
    clerk.sign("Bo")
    clerk.press("n")
    reviewers = read_decisions([last, clerk.save()]).answers["reviewer"]
    assert reviewers.tolist() == [last.stem, last.stem, "Bo"]
    # Two people may have begun with the same answers.
    assert read_decisions([adopted, loaded]).agreement["pairs"].tolist() == [2]


def test_what_version_2_keeps_in_the_browser(show, review):
    kept = json.loads((FIXTURES / "review-storage-v2.json").read_text("utf-8"))
    clerk = show(review)
    clerk.page.evaluate("kept => Object.assign(localStorage, kept)", kept)
    clerk.page.reload()
    assert clerk.save().read_bytes() == (FIXTURES / "review-page-v2.csv").read_bytes()


def test_text_that_would_end_the_script(show, job):
    scores, *tables = job
    clerk = show(ReviewSet(scores, *tables, columns=["name"], pairs={"<i>": scores[-1:]}))
    expect(clerk[".value"].first).to_have_text("</script><i>")
    expect(clerk["#about"]).to_contain_text("Chosen for: <i>")


def test_nothing_to_review(show, review):
    clerk = show(review[:0])
    clerk.press("m", "z", "ArrowRight", "c", "l")
    expect(clerk["#done"]).to_have_text("There are no pairs to review.")

"""Finding pairs, and reading them on any screen."""

import numpy as np
import pandas as pd
import pytest

from linkagekit.review import ClusterSet, ReviewSet, read_decisions

expect = pytest.importorskip("playwright.sync_api").expect
NARROW = 400, 700
ADDRESS = "1499 Northumberland Avenue, Llanfairfechan, Massachusetts 02146"


def test_filter_list_and_jump(show, numbered):
    clerk = show(numbered(120))
    clerk.press("m", "u", "g", "9", "1", "Enter", "u", "m")
    clerk["#filter"].select_option(label="Unsure (2)")
    assert clerk.text("#position") == "Pair no. 2"
    clerk.press("n")
    assert clerk.text("#position") == "Pair no. 91"
    clerk.press("n")
    clerk.page.get_by_role("button", name="Show all").click()

    clerk.press("l")
    assert clerk.text("#listed") == "51–100 of 120 pairs"
    clerk["#later"].click()
    clerk["#rows button"].last.dblclick()  # the second click lands on the buttons below
    assert (clerk.text("#position"), clerk.text("#count")) == ("Pair no. 120", "4 of 120 answered")
    clerk.press("l")
    clerk.type("anne LÉE77")
    clerk.press("Enter")
    assert (clerk.text("#position"), clerk.text("#count")) == ("Pair no. 77", "4 of 120 answered")
    clerk.press("g", "0", "Enter")
    assert "no pair no. 0" in clerk.text("#message")


@pytest.mark.parametrize("size", [(1000, 700), NARROW], ids=["wide", "narrow"])
def test_buttons_stay_put_and_each_pair_starts_at_the_top(show, numbered, size):
    columns = {f"field {k}": ["a", ADDRESS * 2, ADDRESS] for k in range(8)}
    clerk = show(numbered(3, **columns), size=size)
    boxes = (
        "[...document.querySelectorAll('nav button')].map(b => b.getBoundingClientRect().toJSON())"
    )
    first = clerk.page.evaluate(boxes)
    for _ in range(2):
        clerk.press("m")
        assert clerk.page.evaluate(boxes) == first
        assert clerk.page.evaluate("$('scroller').scrollTop") == 0
        expect(clerk["#more"]).to_be_visible()
        clerk.page.evaluate("$('scroller').scrollTop = 1e6")
        expect(clerk["#more"]).to_be_hidden()
        last = clerk[".value"].last.bounding_box()
        assert 0 < last["y"] + last["height"] <= clerk["#bar"].bounding_box()["y"]


def test_no_word_is_broken_or_cut_off_at_400_pixels(show):
    table = pd.DataFrame({"address": [ADDRESS.replace("1499", str(n)) for n in range(3)]})
    table["date_of_registration"] = "1980-01-31"
    scores = pd.Series({(0, 1): 0.5, (0, 2): 0.6})
    for review in (
        ReviewSet(scores, table, columns=table.columns, pairs={"band": scores}),
        ClusterSet(pd.Series(0, table.index), table, columns=table.columns),
    ):
        page = show(review, size=NARROW).page
        words = page.evaluate(
            """() => {
            const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
            const found = [];
            while (texts.nextNode())
                for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
                    if (!texts.currentNode.parentNode.checkVisibility()) break;
                    const range = new Range();
                    range.setStart(texts.currentNode, word.index);
                    range.setEnd(texts.currentNode, word.index + word[0].length);
                    const boxes = range.getClientRects();
                    found.push([word[0], boxes.length > 1 || boxes[0]?.right > innerWidth]);
                }
            return found;
        }"""
        )
        assert words.count(["Massachusetts", False]) == 3
        assert not [word for word, broken in words if broken]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_key_hints_have_the_contrast_of_wcag_aa(show, review, scheme):
    page = show(review).page
    page.emulate_media(color_scheme=scheme)
    page.keyboard.press("m")
    page.keyboard.press("ArrowLeft")
    hints = page.evaluate(
        """() => [...document.querySelectorAll("button kbd")].map((key) => {
        const paint = new OffscreenCanvas(1, 1).getContext("2d"), own = getComputedStyle(key);
        return [getComputedStyle(key.parentNode).backgroundColor, own.color].map((colour, k) => {
            Object.assign(paint, {fillStyle: colour, globalAlpha: k ? own.opacity : 1});
            paint.fillRect(0, 0, 1, 1);
            return [...paint.getImageData(0, 0, 1, 1).data].slice(0, 3);
        });
    })"""
    )
    page.emulate_media(color_scheme="light")
    rgb = np.array(hints) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    luminance = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    assert len(hints) == 7
    assert (luminance.max(axis=1) / luminance.min(axis=1)).min() >= 4.5


def test_score_reason_and_aligned_columns_in_plain_words(show):
    left = pd.DataFrame({"Patient": ["LEE, ANN"], "middle": [None]})
    right = pd.DataFrame({"first": ["Ann"], "middle": [None], "last": ["Lee"]})
    columns = [("Patient", ["first", "middle", "last"]), "middle"]
    for score, reason, scale, why in [
        (0.62, "band", "from 0 (different) to 1", "could not decide"),
        (7.5, "alike but apart", "higher is more alike", "in different entities"),
    ]:
        scores = pd.Series({(0, 0): score})
        clerk = show(ReviewSet(scores, left, right, columns=columns, pairs={reason: scores}))
        assert why in clerk.text("#about")
        assert scale in clerk.text("#about")
    expect(clerk["#fields td"]).to_have_text(["LEE, ANN", "Ann Lee", "other order"])
    assert clerk.text("#fields small") == "first + middle + last"
    assert clerk.text("#empty") == "Empty in both: middle."


def test_a_record_with_its_candidates(show):
    table = pd.DataFrame({"address": [f"{ADDRESS} {ADDRESS} flat {n}" for n in range(6)]})
    scores = pd.Series({(0, 1): 0.5, (2, 0): 0.6, (3, 0): 0.7, (4, 5): 0.9})
    review = ReviewSet(scores, table, columns=["address"], pairs={"sample": scores})
    clerk = show(review, show_scores=False)
    assert clerk.text("#rival-list h2") == "Left record 0 is also paired with"
    expect(clerk["#rival-list mark"]).to_have_text(["2", "3"])
    row, mark = (clerk[f"#rival-list {part}"].last.bounding_box() for part in (".row", "mark"))
    assert mark["x"] + mark["width"] < row["x"] + row["width"]
    clerk.press("m")
    assert clerk.text("#left") == "Left record 0"
    assert clerk.text("#run") == "Candidate 2 of 3 for the left record"
    clerk[".rest"].click()
    assert clerk.text("#position") == "Pair no. 4"
    assert read_decisions(clerk.save()).labels.tolist() == ["match", "non-match", "non-match"]
    clerk.press("z")
    assert clerk.text("#count") == "1 of 4 answered"


def test_an_answer_among_100_000_pairs_costs_no_more_than_among_few(show, numbered):
    """Counts work in place of time: what is stored for one answer, and what is drawn."""
    clerk = show(numbered(100_000))
    clerk.page.evaluate(
        "recordAnswer([...Array(99_990).keys()], 'match'); store.state.history = []; go(0)"
    )
    clerk.page.reload()
    assert clerk.text("#count") == "99,990 of 100,000 answered"
    clerk.page.evaluate(
        """() => {
        const setItem = Storage.prototype.setItem;
        window.stored = 0;
        Storage.prototype.setItem = function (key, text) {
            stored += text.length;
            setItem.call(this, key, text);
        };
    }"""
    )
    clerk.press("u")
    assert clerk.text("#position") == "Pair no. 99991"
    assert 0 < clerk.page.evaluate("stored") < 20_000
    expect(clerk["#no-storage"]).to_be_hidden()
    clerk.press("l")
    assert clerk["*"].count() < 1000
    clerk["#search"].fill("lee54321")
    clerk.press("Enter")
    assert clerk.text("#position") == "Pair no. 54321"

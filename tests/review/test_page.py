"""The review page, in real Chromium."""

import os
import shutil

import pytest

from linkagekit.review import Band, ReviewSet, read_decisions

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        path = shutil.which("chromium")
        if path is None and not os.path.exists(driver.chromium.executable_path):
            pytest.skip("there is no Chromium; run: playwright install chromium")
        browser = driver.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Open a review set's page, which must raise no error and ask for nothing but itself."""
    context, faults = browser.new_context(offline=True), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda r: r.url.startswith(("file:", "blob:")) or faults.append(r.url))

    def show(review, name="review.html", script="", **options):
        review.write(tmp_path / name, **options)
        page = context.new_page()
        page.add_init_script(script)
        page.goto((tmp_path / name).as_uri())
        return page

    yield show
    context.close()
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def save(page, folder):
    with page.expect_download() as download:
        press(page, "s")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_from_first_key_to_merged_links(show, review, job, tmp_path):
    page = show(review)
    expect(page.locator(".value")).to_have_text(
        ["<b>x</b>", "<b>y</b>", "1980-01-31", "1980-01-13"]
    )
    expect(page.locator("mark")).to_have_text(["x", "y", "31", "13"])
    expect(page.locator("#rival-list .values")).to_have_text(["#N/A · 02134"])
    expect(page.locator("main b")).to_have_count(0)

    press(page, "m", "m", "z", "n")
    expect(page.locator(".value").first).to_have_text("=1+1")
    press(page, "c")
    page.keyboard.type('=2+2, "must" run')  # holds letters that would otherwise be answers
    press(page, "Enter", "M")

    page.reload()
    expect(page.locator("#count")).to_have_text("3 of 5 answered")
    expect(page.locator("#position")).to_have_text("Pair no. 4")
    press(page, "z")
    expect(page.locator("#count")).to_have_text("2 of 5 answered")
    press(page, "m", "u")
    page.get_by_label("Reviewer").fill("=Zoë <b>")
    press(page, "Escape")
    partial = read_decisions(save(page, tmp_path))
    assert partial.pending.tolist() == [("3-4", 4)]

    page.get_by_role("button", name="Non-match").click()
    expect(page.locator("#done")).to_be_visible()
    path = save(page, tmp_path)
    assert '"=' not in path.read_text("utf-8")
    decisions = read_decisions(path, review=review)
    assert decisions.labels.tolist() == ["match", "non-match", "match", "unsure", "non-match"]
    assert set(decisions.answers["reviewer"]) == {"=Zoë <b>"}
    assert decisions.answers["note"].tolist() == ["", "", '=2+2, "must" run', "", ""]
    links = decisions.links(job[0], band=Band(0.1, 0.9))
    assert links.to_dict() == {("007", 7): 1, ("1e5", 100000): 1}


def test_undo_restores_an_earlier_answer_and_a_held_key_answers_once(show, review):
    page = show(review)
    for _ in range(3):
        page.keyboard.down("m")
    page.keyboard.up("m")
    press(page, "Control+m", "ArrowLeft", "n", "Control+z")
    expect(page.locator("#count")).to_have_text("1 of 5 answered")
    expect(page.locator("#answer")).to_have_text("match")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Start again").click()
    expect(page.locator("#count")).to_have_text("0 of 5 answered")


def test_tabs_share_answers_but_other_pages_do_not(show, review):
    first, second = show(review), show(review)
    press(first, "m")
    expect(second.locator("#count")).to_have_text("1 of 5 answered")
    other = show(review, "other.html", reviewer="other", show_scores=False)
    expect(other.locator("#count")).to_have_text("0 of 5 answered")
    expect(other.locator("#about")).to_be_empty()


def test_a_browser_that_stores_nothing_says_so_and_still_saves(show, review, tmp_path):
    page = show(review, script="Storage.prototype.setItem = () => { throw new Error('full'); }")
    press(page, "n")
    expect(page.locator("#no-storage")).to_be_visible()
    assert read_decisions(save(page, tmp_path)).labels.to_dict() == {("007", 7): "non-match"}


def test_text_that_would_end_the_script(show, job):
    scores, *tables = job
    page = show(ReviewSet(scores, *tables, columns=["name"], pairs={"<i>": scores[-1:]}))
    expect(page.locator(".value").first).to_have_text("</script><i>")
    expect(page.locator("#about")).to_contain_text("reason: <i>")


def test_nothing_to_review(show, review):
    page = show(review[:0])
    press(page, "m", "z", "ArrowRight")
    expect(page.locator("#done")).to_have_text("There are no pairs to review.")

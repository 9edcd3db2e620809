"""The review page, in real Chromium."""

import itertools
import os
import shutil

import pandas as pd
import pytest

from linkagekit.review import ReviewSet

WIDE = 1000, 700


# Not for the session, as Playwright's running event loop would get in the way of other tests.
@pytest.fixture(scope="package")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        path = shutil.which("chromium")
        if path is None and not os.path.exists(driver.chromium.executable_path):
            pytest.skip("there is no Chromium; run: playwright install chromium")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = driver.chromium.launch(executable_path=path, args=[*quiet, "--disable-gpu"])
        yield browser
        browser.close()


class Clerk:
    """Somebody at an open page."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def text(self, selector):
        return self[selector].text_content()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def choose(self, *choices):
        for choice in choices:
            self.page.get_by_role("button", name=choice).press("Enter")

    def sign(self, name, *choices):
        self["#reviewer"].fill(name)
        self.press("Enter")
        self.choose(*choices)

    def start_again(self):
        """Stand in for another browser, which takes longer to open."""
        self.page.evaluate("eraseWork(); go(0)")

    def save(self):
        with self.page.expect_download() as download:
            self.press("s")
        path = self._folder() / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def load(self, path, *choices):
        """Load a file, and return what the page says of it."""
        self.page.evaluate("$('message').textContent = ''")
        self["#file"].set_input_files(path)
        self.choose(*choices)
        self["#message:has-text('oaded')"].wait_for()
        return self.text("#message")


@pytest.fixture(scope="package")
def contexts(browser):
    """Keeps each browser profile and its first tab, as opening them takes longer than a test."""
    return {}


@pytest.fixture
def show(browser, contexts, tmp_path):
    """Open a set's page, which must raise no error and ask for nothing but itself."""
    faults, used, saves = [], {}, itertools.count()

    def folder():
        made = tmp_path / f"downloads{next(saves)}"
        made.mkdir()
        return made

    def show(review, name="review.html", *, computer=0, script="", size=WIDE, **options):
        if isinstance(review, bytes):
            (tmp_path / name).write_bytes(review)
        else:
            review.write(tmp_path / name, **options)
        if computer not in contexts:
            contexts[computer] = browser.new_context(
                offline=True, reduced_motion="reduce", accept_downloads=computer != "locked"
            )
            contexts[computer].new_page()
        page = (
            contexts[computer].new_page()
            if computer in used or script
            else contexts[computer].pages[0]
        )
        used.setdefault(computer, []).append(page)
        page.on("pageerror", failed)
        page.on("request", asked)
        if script:
            page.add_init_script(script)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto((tmp_path / name).as_uri())
        return Clerk(page, folder)

    def failed(error):
        faults.append(error)

    def asked(request):
        if not request.url.startswith(("file:", "blob:")):
            faults.append(request.url)

    yield show
    for computer, pages in used.items():
        for page in reversed(pages):
            page.remove_listener("pageerror", failed)
            page.remove_listener("request", asked)
            if page is pages[0]:
                page.evaluate("localStorage.clear()")
            if page is not contexts[computer].pages[0]:
                page.close()
    assert not faults


@pytest.fixture
def numbered():
    """Make a set whose pair no. n is (n, n), with a few columns unless others are given."""

    def numbered(size, **columns):
        ids = pd.RangeIndex(1, size + 1)
        left = pd.DataFrame(columns or {"name": [f"Ann Lee{n}" for n in ids]}, ids)
        right = left if columns else left.assign(name=[f"Lee{n}, Anne" for n in ids])
        scores = pd.Series(0.5, pd.MultiIndex.from_arrays([ids, ids]))
        return ReviewSet(scores, left, right, columns=left.columns, pairs={"band": scores})

    return numbered

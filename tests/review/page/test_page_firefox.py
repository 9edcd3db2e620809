"""Firefox keeps a store for each local file, where Chromium has one for all."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from linkagekit.review import read_decisions

marionette_driver = pytest.importorskip("marionette_driver")
FIXTURES = Path(__file__).parents[2] / "fixtures"
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(FIREFOX is None, reason="there is no Firefox")


def wait_for(folder, pattern):
    [found] = marionette_driver.Wait(None, timeout=60).until(
        lambda _: [file for file in folder.glob(pattern) if file.stat().st_size]
    )
    return found


@contextmanager
def firefox(folder):
    settings = {
        "marionette.port": 0,  # any free one, which Firefox then names in a file
        "network.dns.disabled": "true",
        "network.captive-portal-service.enabled": "false",
        "network.connectivity-service.enabled": "false",
        "browser.download.folderList": 2,
        "browser.download.dir": f'"{folder.as_posix()}"',
    }
    (profile := folder / "profile").mkdir(exist_ok=True)
    lines = (f'user_pref("{name}", {value});\n' for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = int(wait_for(profile, "MarionetteActivePort").read_text())
            driver = marionette_driver.marionette.Marionette("127.0.0.1", port=port)
            driver.start_session()
            yield driver
            driver._request_in_app_shutdown()  # quit() is only for a Firefox that it started
            driver.delete_session(send_request=False)
            process.wait(60)
        finally:
            process.kill()


def press(driver, keys):
    sequence = driver.actions.sequence("key", "keyboard")
    sequence.send_keys(keys).perform()


def test_answers_outlast_a_new_page_and_a_restart(review, tmp_path):
    path = Path(shutil.copy(FIXTURES / "review-page-v1.html", tmp_path))
    with firefox(tmp_path) as driver:
        driver.navigate(path.as_uri())
        press(driver, "m")
        review.write(path)
        driver.refresh()
        assert driver.find_element("id", "open-list")
        press(driver, "nu")
    with firefox(tmp_path) as driver:
        driver.navigate(path.as_uri())
        assert driver.find_element("id", "count").text == "3 of 5 answered"
        assert not driver.find_element("id", "no-storage").is_displayed()
        press(driver, "zms")
        saved = wait_for(tmp_path, "decisions*.csv")
    assert read_decisions(saved).labels.tolist() == ["match", "non-match", "match"]

import os

import pytest

from tests.support import package, program

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    package("playwright")
    from playwright.sync_api import sync_playwright

    chromium = program("chromium", "chromium-browser", "google-chrome")
    is_root = os.name == "posix" and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS + ["--no-sandbox"] * is_root)
        yield browser
        browser.close()


@pytest.fixture
def look_at(browser):
    """Opens a report, offline. A dialog, an error, a blocked script or any other request fails the test."""
    context = browser.new_context(offline=True)
    trouble = []

    def open_report(file):
        tab = context.new_page()
        tab.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("console", lambda message: trouble.append(message.text))
        tab.on("request", lambda request: request.url.startswith(file.as_uri()) or trouble.append(request.url))
        tab.goto(file.as_uri())
        tab.wait_for_selector("#row-count:not(:empty)", state="attached")
        return tab

    yield open_report
    context.close()
    assert trouble == []

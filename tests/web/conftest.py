"""One Chromium and one window for all the desk's tests, since either costs more than most tests."""

import os
import shutil
from contextlib import contextmanager
from functools import partial

import argon2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.desks import CHROMIUM_OPTIONS

expect.set_options(timeout=30_000)

# Playwright can click sooner than a person, before the page's scripts are listening.
NO_CLICKS_UNTIL_LOADED = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { pointer-events: none !important }");
    document.adoptedStyleSheets = [sheet];
    addEventListener("DOMContentLoaded", () => (document.adoptedStyleSheets = []));
}"""


# Playwright keeps an event loop running in this thread, which must not outlast these tests.
@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        reason = "needs `chromium` on the PATH"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)


def _window(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    page, faults = browser.new_page(reduced_motion="reduce", permissions=permissions), []
    page.add_init_script(NO_CLICKS_UNTIL_LOADED)
    page.on("pageerror", faults.append)
    page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    page.on("dialog", lambda dialog: dialog.accept())
    return page, faults


@pytest.fixture(scope="package")
def first_window(browser):
    return _window(browser)


@pytest.fixture(scope="package")
def second_window(browser):
    return _window(browser)


@contextmanager
def _used(page, faults):
    faults.clear()
    page.set_viewport_size({"width": 1000, "height": 640})
    yield page
    page.unroute_all(behavior="ignoreErrors")
    page.context.clear_cookies()
    assert faults == []


@pytest.fixture
def page(first_window):
    """A page that must raise no error and ask nothing of any other machine."""
    with _used(*first_window) as page:
        yield page


@pytest.fixture
def other_page(second_window):
    """The same in a colleague's browser, which has its own cookies."""
    with _used(*second_window) as page:
        yield page


@pytest.fixture
def quick_hashes(monkeypatch):
    cheap = partial(argon2.PasswordHasher, time_cost=1, memory_cost=64, parallelism=1)
    monkeypatch.setattr(argon2, "PasswordHasher", cheap)

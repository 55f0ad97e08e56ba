"""Pages as headless Chromium shows them, for tests marked `browser`."""

import atexit
import os
import shutil
from contextlib import contextmanager
from functools import cache

import pytest

WIDE, NARROW = 1280, 390

# Whatever can be seen and reaches past the right edge of the screen.
_CUT_OFF = """() => [...document.querySelectorAll("main *")]
    .filter((part) => part.checkVisibility() && part.getBoundingClientRect().right > innerWidth + 1)
    .map((part) => part.outerHTML.slice(0, 80))"""


@cache
def _browser():
    """One for all the tests, since starting it takes longer than most of them."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "Chromium is not on PATH; install it or set CHROMIUM"
    driver = playwright.sync_playwright().start()
    atexit.register(driver.stop)
    return driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@contextmanager
def opened(path, *, width=WIDE, dark=False, place=""):
    """A Playwright page on a local file. Script errors and requests for anything else fail the test."""
    trouble = []
    with _browser().new_page(
        viewport={"width": width, "height": 900}, color_scheme="dark" if dark else "light"
    ) as page:
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto(path.as_uri() + place)
        yield page
    assert trouble == []


def follow(page, link):
    """Click a link, and wait until the page has acted on its new address."""
    (page.locator(link).first if isinstance(link, str) else link).click()
    settle(page)


def settle(page):
    page.wait_for_load_state()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")


def cut_off_when_all_is_open(page):
    page.evaluate("document.querySelectorAll('details').forEach((row) => row.open = true)")
    return page.evaluate(_CUT_OFF)


def is_on_screen(locator):
    return locator.is_visible() and locator.evaluate(
        "(part) => (({top}) => top >= 0 && top < innerHeight)(part.getBoundingClientRect())"
    )


def focused(page):
    """The id of the element with the keyboard's focus, or of the nearest one around it that has an id."""
    return page.evaluate("document.activeElement.closest('[id]')?.id")


def column_name(cell):
    """What a table's cell shows before its content."""
    return cell.evaluate("(cell) => getComputedStyle(cell, '::before').content").strip('"')

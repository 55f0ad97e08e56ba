"""Pages as headless Chromium shows them, for tests marked `browser`."""

import os
import shutil
from contextlib import contextmanager

import pytest

WIDE, NARROW = 1280, 390

# Whatever can be seen and reaches past the right edge of the screen.
_CUT_OFF = """() => [...document.querySelectorAll("main *")]
    .filter((part) => part.checkVisibility() && part.getBoundingClientRect().right > innerWidth + 1)
    .map((part) => part.outerHTML.slice(0, 80))"""


@contextmanager
def opened(path, *, width=WIDE, dark=False, place=""):
    """A Playwright page on a local file. Script errors and requests for anything else fail the test."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "Chromium is not on PATH; install it or set CHROMIUM"
    trouble = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme="dark" if dark else "light")
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto(path.as_uri() + place)
        yield page
        browser.close()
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


def column_name(cell):
    """What a table's cell shows before its content."""
    return cell.evaluate("(cell) => getComputedStyle(cell, '::before').content").strip('"')

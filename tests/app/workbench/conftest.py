import secrets
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.waiting import PATIENCE_SECONDS

PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="package")
def browser():
    """Not for the session: Playwright's event loop would stand in the way of tests that start their own."""
    if shutil.which("chromium") is None:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as made:
        yield made


@pytest.fixture
def page(browser):
    """A phone's window. A script's error, a breach of the content policy or a call to another host fails the test."""
    faults = []
    with browser.new_context(viewport=PHONE) as context:
        context.set_default_timeout(1000 * PATIENCE_SECONDS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def name():
    """A name that no other test on the shared service has."""
    return f"test {secrets.token_hex(4)}"

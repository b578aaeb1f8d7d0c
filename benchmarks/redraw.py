"""From a keystroke in the workbench's scenario editor to the redrawn page, in Chromium, on each example."""

import shutil
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.measuring import Figures, duration
from benchmarks.service import new_backend, post, run_job
from examples import EXAMPLES
from tests.support.browsing import field, press

EDITS = 12
_EDIT = """(input, value) => new Promise((done) => {
    const started = performance.now();
    const drawn = () => requestAnimationFrame(() => setTimeout(() => done((performance.now() - started) / 1000)));
    new MutationObserver(drawn).observe(document.querySelector(".headline").parentNode, { childList: true });
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
})"""


def time_edits(page: Page) -> list[float]:
    """With two scenarios, of which one is edited. The first edit also adds the second, so it is left out."""
    page.locator(".headline").wait_for()
    press(page, "Add a scenario")
    growth = field(page, "% a year").last
    return [growth.evaluate(_EDIT, str(1 + number / 10)) for number in range(EDITS + 1)][1:]


def time_redraws() -> Figures:
    figures = {}
    with new_backend() as backend, sync_playwright() as playwright:
        service = backend.serve(workers=1)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, example in EXAMPLES.items():
            post(service, f"/examples/{name}")
            model = run_job(service, {"dataset_id": name, "seed": 1, **example.spec})["model_id"]
            with browser.new_page() as page:
                page.goto(f"{service.url}/#/models/{model}/scenarios")
                seconds = time_edits(page)
            figures[name] = {"median": duration(median(seconds)), "slowest": duration(max(seconds))}
    return figures

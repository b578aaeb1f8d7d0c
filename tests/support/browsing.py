"""Driving the workbench as a user does, by what is written on it."""

from pathlib import Path

_SMALLEST_LABEL = """Math.min(...[...document.querySelectorAll(".plot text")]
    .map((text) => text.getBoundingClientRect())
    .filter((box) => box.width > 0)
    .map((box) => box.height))"""
_LABELS_COLLIDE = """[...document.querySelectorAll(".plot")].some((plot) => {
    const boxes = [...plot.querySelectorAll("text")].map((text) => text.getBoundingClientRect()).filter((b) => b.width);
    return boxes.some((a) => boxes.some((b) => a.left < b.left && b.left < a.right && Math.abs(a.top - b.top) < 1));
})"""


def press(scope, label):
    scope.get_by_role("button", name=label, exact=True).click()


def follow(scope, label):
    scope.get_by_role("link", name=label, exact=True).click()


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def error_beside(scope, label):
    """The message under a field, or under the row that holds it."""
    return field(scope, label).locator(
        "xpath=(ancestor::*[p[@role='alert']])[last()][not(self::form)]/p[@role='alert']"
    )


def saved(page, label):
    """The name and the bytes of what a button downloads."""
    with page.expect_download() as download:
        press(page, label)
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def assert_fits(page):
    """Nothing spills over the window's side, and the charts' labels can be read."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(_SMALLEST_LABEL) >= 12
    assert not page.evaluate(_LABELS_COLLIDE)


def train(service, dataset, **spec):
    job = service.http.post("/jobs", json={"dataset_id": dataset, "seed": 1} | spec, headers={"Prefer": "wait=60"})
    assert job.json()["status"] == "succeeded", job.text
    return job.json()["model_id"]

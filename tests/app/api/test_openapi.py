"""The OpenAPI document is true: its examples run, and generated requests get no reply outside it."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from playwright.sync_api import expect, sync_playwright


def in_page_order(document):
    for section in document["tags"]:
        for path, operations in document["paths"].items():
            yield from ((path, method, op) for method, op in operations.items() if op["tags"] == [section["name"]])


def run_examples(http, *, until=None):
    document = http.get("/openapi.json").json()
    schema = schemathesis.openapi.from_dict(document)
    ran = []
    for path, method, operation in in_page_order(document):
        if operation["tags"] == [until]:
            break
        given = {"path": {}, "query": {}, "header": {}}
        for parameter in operation.get("parameters", []):
            if "example" in parameter:
                given[parameter["in"]][parameter["name"]] = parameter["example"]
        content = operation.get("requestBody", {}).get("content")
        for example in content["application/json"]["examples"].values() if content else [{"value": None}]:
            url = path.format(**given["path"])
            reply = http.request(method, url, params=given["query"], headers=given["header"], json=example["value"])
            assert reply.is_success, (method, url, reply.text)
            assert str(reply.status_code) in operation["responses"]
            schema[path][method].validate_response(reply)
            if operation["operationId"] == "submit_job":
                assert reply.json()["status"] == "succeeded", reply.text
        ran.append(operation["operationId"])
    return ran, document


def aimed_at_the_examples(document):
    """Generated references would all be 404s, and leave the code behind them untried."""
    known = {
        "model": "docs-example",
        "target": "cars",
        "dataset_id": "china-cars",
        "left": "china-cars",
        "right": "china-cars",
    }
    for name in ("JobRequest", "JoinRequest", "PredictRequest", "ForecastRequest", "FareRequest"):
        fields = document["components"]["schemas"][name]["properties"]
        fields |= {field: {"const": known[field]} for field in fields.keys() & known.keys()}
    for path, _, operation in in_page_order(document):
        for parameter in operation.get("parameters", []):
            if parameter["in"] == "path" and operation["tags"] != ["Tidy up"] and not path.endswith("/report"):
                parameter["schema"] = {"const": parameter["example"]}
    return document


def test_the_examples_run_in_the_pages_order_and_touch_only_what_they_made(embedded, line_export):
    http = embedded.serve().http
    own = http.post("/models/import", params={"name": "cars"}, json=line_export).json()
    run_examples(http, until="Tidy up")
    assert not any(model["pinned"] for model in http.get("/models").json()["items"])
    ran, document = run_examples(http)
    assert len(ran) == sum(map(len, document["paths"].values()))
    assert [model["id"] for model in http.get("/models").json()["items"]] == [own["id"]]
    assert http.get("/models/cars").json() == own


def test_each_call_lists_errors_that_exist_and_the_upload_offers_a_file_first(http):
    paths = http.get("/openapi.json").json()["paths"]
    assert "`dataset_in_use`" in paths["/datasets/{dataset}"]["delete"]["responses"]["409"]["description"]
    assert "409" not in paths["/datasets/{dataset}"]["get"]["responses"]
    assert next(iter(paths["/datasets"]["post"]["requestBody"]["content"])) == "multipart/form-data"
    replies = [reply for calls in paths.values() for call in calls.values() for reply in call["responses"].values()]
    listed = set(re.findall(r"`(\w+_\w+)`", " ".join(reply["description"] for reply in replies)))
    files = [file for folder in ("app", "models") for file in (Path(__file__).parents[3] / folder).rglob("*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files if file.name != "refusals.py")
    raised = {*re.findall(r'"(\w+)"', source), "dataset_not_found", "job_not_found", "model_not_found"}
    assert listed - raised == set()


def test_generated_requests_find_no_failure_and_no_reply_outside_the_schema(backend):
    service = backend.serve(workers=0)
    worker = backend.work()
    _, document = run_examples(service.http, until="Tidy up")
    worker.kill()  # generated jobs are checked, but not run
    (backend.folder / "openapi.json").write_text(json.dumps(aimed_at_the_examples(document)))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = (
        f"--url {service.url} --checks {checks} --phases fuzzing --max-examples 5 --seed 1 --no-shrink "
        "--header Prefer:wait=0 --suppress-health-check all --generation-database none --request-timeout 90"
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", *options.split()]
    run = subprocess.run(command, cwd=backend.folder, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr[-2000:]


@pytest.mark.skipif(shutil.which("chromium") is None, reason="Chromium is not installed")
def test_the_docs_page_works_offline_and_authorises(embedded):
    service = embedded.serve(workers=0, api_keys="secret")
    outside = []
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(90_000)
        page.route(lambda url: not url.startswith(service.url), lambda route: (outside.append(route), route.abort()))
        page.goto(service.url)
        page.get_by_role("link", name="API docs").click()
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".modal-ux input").fill("secret")
        page.locator(".modal-ux button.authorize").click()
        page.locator(".modal-ux .btn-done").click()
        page.locator("#operations-Examples-load_example .opblock-summary-control").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"n_rows": 17', timeout=90_000)
    assert outside == []

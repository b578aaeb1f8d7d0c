import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.problems import refusal

JSON = {"Content-Type": "application/json"}
JSON_CALLS = ["/datasets", "/datasets/join", "/jobs", "/models/import", "/predict", "/forecast", "/fare-adjustments"]


@pytest.mark.parametrize("path", JSON_CALLS)
def test_what_is_not_json_is_named_as_such(http, path):
    for body in (b'{"a": NaN}', b'{"a": 1e999}', b'{"a": "\\ud800"}', b'{"a": "\xff"}', b'{"a": 1,}'):
        assert refusal(http.post(path, content=body, headers=JSON)) == (422, "invalid_json")


@pytest.mark.parametrize("path", JSON_CALLS)
@pytest.mark.parametrize("depth", [40, 1000, 100_000])
def test_deep_json_is_refused(http, line, path, depth):
    body = f'{{"model": "{line}", "rows": [{{"wage": 1, "cpi": {"[" * depth}{"]" * depth}}}]}}'
    assert refusal(http.post(path, content=body, headers=JSON)) == (422, "json_too_deep")


def test_millions_of_empty_lists_are_refused_unparsed(http):
    body = b'{"rows": [' + b"[]," * 2_100_000 + b"[]]}"
    assert refusal(http.post("/datasets", content=body, headers=JSON)) == (422, "json_too_large")


def test_json_with_a_byte_order_mark_is_read(http):
    body = b'\xef\xbb\xbf{"rule": {"weights": {}}, "fare": 2, "changes_pct": {}}'
    assert http.post("/fare-adjustments", content=body, headers=JSON).json()["new_fare"] == 2


@pytest.mark.parametrize(
    ("path", "body"), [("/jobs", {"dataset_id": "a", "target": "b"}), ("/predict", {"model": "a", "rows": [{}]})]
)
def test_a_reply_stays_small_however_many_faults(http, path, body):
    reply = http.post(path, json=body | {f"field {n}": 1 for n in range(20_000)})
    assert (refusal(reply), len(reply.json()["errors"])) == ((422, "invalid_request"), 20)
    assert reply.json()["errors"][0] == {"field": "field 0", "message": "unknown field"}


def test_a_query_that_would_be_ignored_is_refused(http):
    assert http.post("/examples/nyc-fares?dry_run=true").json()["detail"] == "query.dry_run: unknown field"


def test_a_body_that_would_be_ignored_is_refused(http, name, line_export):
    for _ in range(3):
        http.post("/models/import", params={"name": name}, json=line_export)
    assert http.post(f"/models/{name}/rollback", json={"version": 1}).json()["detail"] == "version: unknown field"
    assert http.post(f"/models/{name}/rollback", json={}).json()["version"] == 2


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "application/x-www-form-urlencoded"}])
def test_json_is_read_as_curl_and_urllib_label_it_and_with_a_slash_after_the_path(http, line, headers):
    def post(path, **body):
        return http.post(path, content=json.dumps(body, indent=1), headers=headers).json()

    assert post("/datasets/", rows=[{"a": 1}, {"a": 2}])["n_rows"] == 2
    assert post("/predict/", model=line, rows=[{"cpi": 1, "wage": 2}])["predictions"][0]["value"] == pytest.approx(9)
    assert post("/fare-adjustments/", rule={"weights": {"a": 1}}, fare=2, changes_pct={"a": 50})["new_fare"] == 3


@pytest.mark.parametrize(
    ("plan", "detail"),
    [
        (3, "scenarios.a.cpi: Input should be an object"),
        ({"growth_pct": "3"}, "scenarios.a.cpi.growth_pct: Input should be a valid number or an object"),
        ({"growth_pct": -200}, "scenarios.a.cpi.growth_pct: Input should be greater than -100"),
        (
            {"growth_pct": {"2030": "high"}},
            "scenarios.a.cpi.growth_pct.2030: Input should be a valid number or an object",
        ),
    ],
)
def test_a_fault_is_told_once_and_in_terms_of_json(http, plan, detail):
    reply = http.post("/forecast", json={"model": "a", "until": 2030, "scenarios": {"a": {"cpi": plan}}})
    assert reply.json()["detail"] == detail


@pytest.mark.parametrize("path", ["/datasets", "/predict?model=a"])
def test_a_broken_form_is_the_callers_fault(http, path):
    reply = http.post(
        path, content=b"--x\r\nTrue--x--\r\n", headers={"Content-Type": "multipart/form-data; boundary=x"}
    )
    assert refusal(reply) == (400, "bad_request")


def test_unknown_paths_methods_and_media_types_are_problems(http):
    assert refusal(http.get("/nothing")) == refusal(http.get("/docs/assets/nothing")) == (404, "not_found")
    assert refusal(http.get("/predict")) == (405, "method_not_allowed")
    assert http.put("/jobs").headers["allow"] == "GET, POST"
    assert refusal(http.post("/jobs", content=b"{}", headers={"Content-Type": "text/plain"}))[0] == 415
    assert refusal(http.post("/jobs", headers=JSON)) == (422, "invalid_request")
    assert refusal(http.post("/jobs", json={"target": "a" * 2**20})) == (413, "body_too_large")


def test_a_client_that_sends_all_before_it_reads_still_sees_its_refusal(service):
    with closing(HTTPConnection(service.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/datasets", b"1" * 2**23, {"Connection": "close", "Origin": "null"})
        assert connection.getresponse().status == 403


def test_limits_and_odd_text_on_each_database(backend):
    http = backend.serve(workers=0, max_body_bytes=5000).http
    large = b"a,b\n" + b"1,2\n" * 2000
    for path in ("/datasets", "/predict?model=cars"):
        for options in ({"content": large}, {"content": iter([large])}, {"files": {"file": large}}):
            reply = http.post(path, **options)
            assert refusal(reply) == (413, "body_too_large")
            assert "5,000" in reply.json()["detail"]

    for odd in ("a%00b", "%ED%A0%80", "%FF", "a%2Fpin", "a@99999999999999999999", "x" * 3000):
        for resource in ("datasets", "jobs", "models"):
            assert refusal(http.get(f"/{resource}/{odd}"))[0] == refusal(http.delete(f"/{resource}/{odd}"))[0] == 404
    for query in ("name=a%00b", "cursor=%00", "limit=nan", f"limit={10**30}"):
        assert refusal(http.get(f"/models?{query}")) == (422, "invalid_request")

    assert refusal(http.post("/datasets", json={"name": "a\0", "rows": [{"a": 1}]})) == (422, "invalid_request")
    assert refusal(http.post("/predict", json={"model": "a\0", "rows": [{}]})) == (404, "model_not_found")
    job = {"dataset_id": "a\0", "target": "a"}
    assert refusal(http.post("/jobs", json=job)) == (404, "dataset_not_found")
    assert refusal(http.post("/jobs", json=job, headers={"Idempotency-Key": b"\xff"})) == (422, "invalid_request")
    huge = http.post("/datasets", content=b"a,b\n1,99999999999999999999999\n2,3\n").json()
    assert (
        http.get(f"/datasets/{huge['id']}/rows").json()["items"][0]["b"] == "9" * 23
    )  # an id, which a float would round

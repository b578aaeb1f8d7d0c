import asyncio

import httpx
import pytest

from app.api.main import create_app
from tests.support.backends import Backend
from tests.support.problems import refusal
from tests.support.waiting import wait_until

FULL, PREDICT_ONLY = "full-4f1c9a", "predict-77b2e0"
ROUND = {"rule": {"weights": {}}, "fare": 1, "changes_pct": {}}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with Backend(tmp_path_factory.mktemp("locked")) as backend:
        keys = f"{FULL},{PREDICT_ONLY}:predict"
        yield backend.serve(workers=0, api_keys=keys, root_path="/transport", log_level="debug")


def call(service, method, path, key=None, **options):
    request = service.http.build_request(method, path, **options)
    del request.headers["Authorization"]
    if key:
        request.headers["Authorization"] = f"bearer {key}"
    return service.http.send(request)


def test_every_call_but_the_probes_needs_a_key(locked):
    for path, operations in call(locked, "GET", "/openapi.json").json()["paths"].items():
        for method in operations:
            anonymous, wrong, limited = (call(locked, method, path, key) for key in (None, FULL[:-1], PREDICT_ONLY))
            if path.startswith("/health/"):
                assert anonymous.status_code == 200
                continue
            assert (refusal(anonymous), anonymous.headers["www-authenticate"]) == ((401, "key_missing"), "Bearer")
            assert refusal(wrong) == (401, "key_invalid")
            assert (limited.status_code == 403) == (path not in ("/predict", "/forecast", "/fare-adjustments"))
    assert call(locked, "POST", "/fare-adjustments", PREDICT_ONLY, json=ROUND).status_code == 200
    assert call(locked, "GET", "/models", FULL, headers={"Host": "forecasts.example"}).status_code == 200
    assert FULL[:-1] not in locked.log
    assert PREDICT_ONLY not in locked.log


@pytest.mark.parametrize("prefix", ["", "/transport"], ids=["proxy strips the prefix", "proxy keeps it"])
def test_links_carry_the_proxys_prefix(locked, prefix):
    assert "/transport/assets/main.js" in call(locked, "GET", f"{prefix}/").text
    assert call(locked, "GET", f"{prefix}/assets/main.js").status_code == 200
    assert "/transport/docs/assets/swagger-ui.css" in call(locked, "GET", f"{prefix}/docs").text
    assert call(locked, "GET", f"{prefix}/docs/assets/swagger-ui.css").status_code == 200
    assert call(locked, "GET", f"{prefix}/openapi.json").json()["servers"] == [{"url": "/transport"}]
    assert locked.http.post(f"{prefix}/examples/nyc-fares").headers["location"].startswith("/transport/datasets/")
    assert refusal(call(locked, "GET", f"{prefix}/models")) == (401, "key_missing")
    body = {"model": "none", "rows": [{}]}
    assert refusal(call(locked, "POST", f"{prefix}/predict", PREDICT_ONLY, json=body)) == (404, "model_not_found")


def test_a_request_id_ties_a_reply_to_its_log_line(locked):
    given = locked.http.get("/jobs/none", headers={"X-Request-ID": "nightly-7"})
    assert given.json()["request_id"] == "nightly-7"
    (line,) = wait_until(lambda: [e for e in locked.events("request") if e["request_id"] == "nightly-7"], "the line")
    assert (line["path"], line["status"]) == ("/jobs/none", 404)
    assert "<" not in locked.http.get("/jobs", headers={"X-Request-ID": "<b>"}).headers["x-request-id"]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"])
def test_without_keys_a_local_page_of_the_service_may_call(http, host):
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert http.post("/fare-adjustments", json=ROUND, headers=headers).status_code == 200


@pytest.mark.parametrize("path", ["/examples/nyc-fares", "/predict"])
def test_without_keys_other_sites_may_not(http, path):
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example"):
        assert refusal(http.post(path, headers={"Host": host})) == (403, "host_not_allowed")
    for origin in ("https://site.example", "null", "http://localhost:1"):
        assert refusal(http.post(path, headers={"Origin": origin})) == (403, "origin_not_allowed")


def test_allowed_hosts_open_a_name_but_not_an_outside_address(embedded):
    app = create_app(embedded.settings(allowed_hosts="forecasts.example"))

    async def get(url):
        # In process: the address only fills in the ASGI scope, and nothing is connected to.
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as http:
            return await http.get(url, headers={"Host": "forecasts.example", "Origin": "https://forecasts.example"})

    assert asyncio.run(get("http://127.0.0.1/health/live")).status_code == 200
    assert refusal(asyncio.run(get("http://192.0.2.1/health/live"))) == (403, "key_not_configured")


@pytest.mark.parametrize("root", ["/forecast", "/models", "/health"])
def test_a_prefix_may_be_spelt_like_a_call(embedded, root):
    app = create_app(embedded.settings(root_path=root))

    async def ask(method, path, **options):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as http:
            return await http.request(method, path, **options)

    for kept in ("", root):
        forecast = asyncio.run(ask("POST", f"{kept}/forecast", json={"model": "none", "rounds": 1}))
        assert refusal(forecast) == refusal(asyncio.run(ask("GET", f"{kept}/models/none"))) == (404, "model_not_found")
        assert asyncio.run(ask("GET", f"{kept}/models")).json()["items"] == []
        assert asyncio.run(ask("GET", f"{kept}/health/live")).json() == {"alive": True}
        assert f"{root}/assets/" in asyncio.run(ask("GET", f"{kept}/")).text
    app._backend.store.database.close()

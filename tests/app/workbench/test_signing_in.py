"""A service with keys, behind a proxy's prefix. It has no worker until a test starts one."""

import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from app.api.sessions import COOKIE, LIFETIME_SECONDS, issue_session
from tests.support.backends import Backend
from tests.support.browsing import assert_fits, error_beside, field, follow, press, saved
from tests.support.problems import refusal
from tests.support.waiting import wait_until

FULL, PREDICT_ONLY = "full-4f1c9a", "predict-77b2e0"


@pytest.fixture(scope="module")
def storage(tmp_path_factory):
    with Backend(tmp_path_factory.mktemp("keys")) as backend:
        yield backend


@pytest.fixture(scope="module")
def locked(storage):
    service = storage.serve(
        workers=0, api_keys=f"{FULL},{PREDICT_ONLY}:predict", root_path="/transport", log_level="debug"
    )
    service.home = f"{service.url.removesuffix('/transport')}/transport"
    return service


@pytest.fixture
def other_site(tmp_path):
    """Another port of the same host, to which a browser does send a `SameSite` cookie."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def sign_in(page, key=FULL):
    field(page, "Key").fill(key)
    press(page, "Sign in")


def test_the_key_is_asked_for_once_and_a_job_is_followed_from_waiting_to_its_report(page, locked, storage):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(locked.home)
    for wrong, answer in ((FULL[:-1], "does not know"), (PREDICT_ONLY, "/predict"), ("钥匙", "does not know")):
        sign_in(page, wrong)
        expect(error_beside(page, "Key")).to_contain_text(answer)
    assert_fits(page)
    sign_in(page)
    page.get_by_role("button", name="New York").click()
    press(page, "Make the forecast")
    expect(page.get_by_role("status")).to_contain_text("No worker is running")
    press(page, "Cancel the job")
    follow(page, "Change the choices and try again")
    field(page, "Method").select_option("drift")
    press(page, "Make the forecast")
    page.get_by_role("progressbar").wait_for()

    report = f"{locked.home}/jobs/{page.url.rpartition('/')[2]}/report"
    assert page.goto(report).status == 409
    expect(page.get_by_role("alert")).to_contain_text("its status is queued")
    follow(page, "Follow the job")
    storage.work()
    assert saved(page, "Download the report")[1] == locked.http.get(report).content
    follow(page, "Jobs")
    expect(page.locator("tbody tr")).to_contain_text(["succeeded", "cancelled"])
    assert page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]

    press(page, "Sign out")
    field(page, "Key").wait_for()
    assert page.goto(report).status == 401
    sign_in(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Model report")
    assert page.url == report
    assert FULL[:-1] not in str([addresses, page.context.cookies(), locked.log])


def test_another_sites_page_can_link_to_us_but_not_use_the_sign_in(page, locked, other_site, tmp_path):
    load, jobs = f"{locked.home}/examples/china-cars", f"{locked.home}/jobs"
    (tmp_path / "index.html").write_text(f"""
        <script src="{jobs}"></script>
        <button onclick="fetch('{load}', {{method: 'POST', credentials: 'include'}}).catch(Object)">Call</button>
        <form method="post" action="{load}" target="_blank"><button>Post</button></form>
        <a href="{jobs}">Link</a>""")
    page.goto(locked.home)
    sign_in(page)
    page.get_by_text("Drop a file here").wait_for()

    def statuses():
        lines = locked.events("request")[before:]
        return [line["status"] for line in lines if line["path"] in ("/jobs", "/examples/china-cars")]

    before = len(locked.events("request"))
    page.goto(other_site)
    press(page, "Call")
    press(page, "Post")
    wait_until(lambda: len(statuses()) == 3, "three answers")
    follow(page, "Link")
    expect(page.locator("body")).to_contain_text('"items"')
    assert statuses()[:3] == [403, 403, 403]
    assert locked.http.get("/datasets/china-cars").status_code == 404


def test_a_session_must_be_genuine_current_and_of_a_full_key(locked):
    def call(session, method="GET", path="/models", **headers):
        cookie = {"Cookie": f"{COOKIE}={session}"}
        return httpx.request(method, locked.home + path, headers=cookie | headers, trust_env=False)

    now = time.time()
    good = issue_session(FULL.encode(), now)
    assert call(good).status_code == 200
    expired = issue_session(FULL.encode(), now - LIFETIME_SECONDS - 1)
    others = (issue_session(key.encode(), now) for key in (PREDICT_ONLY, "withdrawn"))
    for bad in (expired, f"9{good}", "", "x.y", *others):
        assert refusal(call(bad)) == (401, "key_missing")
    assert refusal(call(good, Authorization="Bearer wrong")) == (401, "key_invalid")

    # Over plain HTTP, a browser does not say which site a request comes from.
    script = {"X-Requested-With": "workbench"}
    assert refusal(call(good, "POST", "/examples/nyc-fares")) == (403, "origin_not_allowed")
    assert call(good, "POST", "/examples/nyc-fares", **script).is_success
    assert refusal(call(good, "POST", "/session", **script)) == (401, "key_missing")  # it cannot renew itself
    assert (
        "Secure" in locked.http.post("/session", headers={"Origin": "https://forecasts.example"}).headers["set-cookie"]
    )

import select
import socket
import time
from urllib.parse import urlsplit

import pytest

from tests.support.backends import Backend
from tests.support.jobs import QUICK, submit, upload
from tests.support.waiting import PATIENCE_SECONDS, wait_until

HEAD = b"POST /datasets HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\nContent-Length: 100000\r\n\r\n"
WHOLE = b"GET /health/live HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    with Backend(tmp_path_factory.mktemp("impatient")) as backend:
        yield backend.serve(workers=0, request_timeout_seconds=1.5)


@pytest.fixture
def connection(impatient):
    with socket.create_connection(("127.0.0.1", urlsplit(impatient.url).port), timeout=PATIENCE_SECONDS) as made:
        yield made


@pytest.mark.parametrize(
    ("sent", "status"),
    [(b"", b""), (HEAD[:30], b""), (HEAD + b"year,cars\n", b"408"), (WHOLE + HEAD + b"year", b"200")],
    ids=["nothing", "half a head", "half a body", "after a whole request"],
)
def test_a_request_that_stalls_is_closed(impatient, connection, sent, status):
    connection.sendall(sent)
    with connection.makefile("rb") as replies:
        assert replies.read()[9:12] == status
    assert "Traceback" not in impatient.log


def test_a_request_that_trickles_is_closed(connection):
    connection.sendall(HEAD)
    wait_until(lambda: select.select([connection], [], [], 0.2)[0] or not connection.send(b"1"), "an answer")
    assert connection.recv(12) == b"HTTP/1.1 408"


def test_a_slow_upload_and_a_long_wait_are_left_alone(impatient):
    def slowly():
        yield b"cars\n"
        for _ in range(15):
            time.sleep(0.2)
            yield b"1234\n" * 200

    assert impatient.http.post("/datasets", content=slowly()).json()["n_rows"] == 3000
    upload(impatient)
    job = submit(impatient, QUICK)
    assert impatient.http.get(f"/jobs/{job}", headers={"Prefer": "wait=3.5"}).json()["status"] == "queued"

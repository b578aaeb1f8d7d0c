import os

import pytest

from swarmcast import Client, SwarmcastError, UnreachableError
from tests.swarmcast.relay import relaying

REMOTE = "http://forecasts.invalid"  # only ever named to the proxy, or not called at all
UNUSABLE = ["socks://me:hunter2@127.0.0.1:1", "http://me:hunter2@127.0.0.1:port"]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_the_proxy_for_the_scheme_is_used_whatever_the_other_variables_hold(monkeypatch):
    with relaying(None) as proxy:
        proxy.faults = [403]
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removeprefix("http://"))
        monkeypatch.setenv("ALL_PROXY", UNUSABLE[0])
        monkeypatch.setenv("NO_PROXY", "[::1],fd00::/8,*.local")
        monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
        with Client(REMOTE) as client, pytest.raises(UnreachableError, match="403"):
            client.health()
    assert proxy.seen == [f"GET {REMOTE}/health/ready"]


@pytest.mark.parametrize("proxy", UNUSABLE)
def test_an_unusable_proxy_is_named_without_its_password_and_can_be_bypassed(monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy)
    with pytest.raises(SwarmcastError, match="ALL_PROXY") as caught:
        Client(REMOTE)
    assert (caught.value.code, "hunter2" in str(caught.value)) == ("bad_proxy", False)
    monkeypatch.setenv("NO_PROXY", "forecasts.invalid")
    Client(REMOTE).close()


def test_missing_certificates_are_named(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with pytest.raises(SwarmcastError, match="SSL_CERT_FILE"):
        Client(REMOTE.replace("http", "https"))

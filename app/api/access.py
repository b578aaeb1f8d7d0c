"""Who may call what.

With keys, a request needs one, or a sign-in made with one. Without, it must come over loopback
and not from a web page of another site.
"""

import hmac
from collections.abc import Mapping
from functools import lru_cache
from ipaddress import ip_address

from app.api.problems import HttpError
from app.api.sessions import is_signed_in, may_use_session
from app.settings import Settings

PREDICTION_PATHS = frozenset({"/predict", "/forecast", "/fare-adjustments"})
PUBLIC_PATHS = frozenset({"/", "/docs", "/openapi.json", "/health/live", "/health/ready"})
DOCS_ASSETS, WORKBENCH_ASSETS = "/docs/assets", "/assets"
_PUBLIC_FOLDERS = (f"{DOCS_ASSETS}/", f"{WORKBENCH_ASSETS}/")


def bearer_key(headers: Mapping[bytes, bytes]) -> bytes:
    scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() != b"bearer":
        raise HttpError(401, "key_missing", "Send a key in the header `Authorization: Bearer KEY`.")
    return key.strip()


class Access:
    def __init__(self, settings: Settings) -> None:
        self._keys = [(key.secret.encode(), key.predict_only) for key in settings.api_keys]
        self._allowed_hosts = frozenset(map(_host_name, settings.allowed_hosts))

    def check(self, method: str, path: str, headers: Mapping[bytes, bytes], local_address: str) -> bool:
        """Refuses, or says whether the caller's key is for predictions only."""
        if not self._keys:
            self._check_is_local(headers, local_address)
        elif path not in PUBLIC_PATHS and not path.startswith(_PUBLIC_FOLDERS):
            if not self._has_session(headers):
                return self._check_key(path, bearer_key(headers))
            if not may_use_session(method, headers):
                raise HttpError(403, "origin_not_allowed", "Pages of other sites cannot use your sign-in.")
        return False

    def _has_session(self, headers: Mapping[bytes, bytes]) -> bool:
        """A bearer key, where one is sent, is judged alone."""
        if b"cookie" not in headers or headers.get(b"authorization", b"").lower().startswith(b"bearer"):
            return False
        return is_signed_in(headers, (secret for secret, predict_only in self._keys if not predict_only))

    def _check_key(self, path: str, key: bytes) -> bool:
        scopes = [predict_only for secret, predict_only in self._keys if hmac.compare_digest(key, secret)]
        if not scopes:
            raise HttpError(401, "key_invalid", "The service does not know this key.")
        if all(scopes) and path not in PREDICTION_PATHS:
            raise HttpError(403, "key_predict_only", "This key is for /predict, /forecast and /fare-adjustments only.")
        return all(scopes)

    def _check_is_local(self, headers: Mapping[bytes, bytes], local_address: str) -> None:
        if _is_outside(local_address):  # started under another server, which did not check its address as ours does
            raise HttpError(403, "key_not_configured", "Set SWARMCAST_API_KEYS to serve on this address.")
        # A page that points its own domain at 127.0.0.1 still sends that domain as the host.
        host = headers.get(b"host", b"").decode("latin-1")
        if not _is_loopback(host) and _host_name(host) not in self._allowed_hosts:
            raise HttpError(
                403, "host_not_allowed", "Without keys, the Host must be localhost or in SWARMCAST_ALLOWED_HOSTS."
            )
        if b"origin" in headers:
            origin = headers[b"origin"].decode("latin-1").partition("://")[2]
            # A proxy may rewrite the host, but another port of this machine is another site.
            if origin != host and (_is_loopback(origin) or _host_name(origin) not in self._allowed_hosts):
                raise HttpError(403, "origin_not_allowed", "Without keys, pages of other sites cannot call this.")


def _host_name(host: str) -> str:
    return (host[1:].partition("]") if host.startswith("[") else host.partition(":"))[0].lower()


@lru_cache(maxsize=64)
def _is_loopback(host: str) -> bool:
    name = _host_name(host)
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


@lru_cache(maxsize=64)
def _is_outside(local_address: str) -> bool:
    try:
        return not ip_address(local_address.removeprefix("::ffff:")).is_loopback
    except ValueError:  # a Unix socket
        return False

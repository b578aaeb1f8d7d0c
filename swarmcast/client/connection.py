"""One request to the service: its address and key, its retries, and its errors."""

import os
import random
import re
import time
from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import Any
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import httpx
import orjson

from swarmcast.client.encoding import dump, given
from swarmcast.client.errors import NotFoundError, ServiceError, SwarmcastError, UnreachableError

DEFAULT_URL = "http://127.0.0.1:8000"
FIRST_CONTACT_SECONDS = 1.0
"""How long to retry a service that has never answered: most likely it is not running, and someone is waiting."""

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_PASSING_STATUSES = (502, 503, 504)
_DETAILS = ("rows", "columns", "request_id")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class Connection:
    def __init__(self, url: str | None, api_key: str | None, timeout: float, retry_seconds: float) -> None:
        address = _parse_url(url or os.environ.get("SWARMCAST_URL") or DEFAULT_URL)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._retry_seconds = retry_seconds
        self._has_answered = False
        self._http = httpx.Client(
            base_url=address,
            headers=_authorization(os.environ.get("SWARMCAST_API_KEY", "") if api_key is None else api_key),
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            transport=_transport(address),
        )

    def close(self) -> None:
        self._http.close()

    def send(
        self,
        method: str,
        path: str,
        *,
        repeatable: bool,
        body: Mapping[str, Any] | bytes | None = None,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """A request that is not `repeatable` is sent again only when it certainly had no effect."""
        headers = dict(headers or {})
        if body is not None:
            headers.setdefault("Content-Type", f"application/{'octet-stream' if isinstance(body, bytes) else 'json'}")
        content = dump(body) if isinstance(body, Mapping) else body
        try:
            params = given(**query or {})
            request = self._http.build_request(method, path, content=content, params=params, headers=headers)
        except (httpx.InvalidURL, UnicodeError):
            raise SwarmcastError("bad_name", "A name or option is too long for a URL, or is not valid text.") from None
        return self._exchange(request, repeatable)

    def get(self, path: str, **query: Any) -> Any:
        return orjson.loads(self.send("GET", path, repeatable=True, query=query))

    def pages(self, path: str, *, page_size: int, limit: int | None = None, **query: Any) -> Iterator[Any]:
        """A list's items. A page is fetched when its first item is needed."""

        def items() -> Iterator[Any]:
            cursor = None
            while True:
                page = self.get(path, limit=min(page_size, limit or page_size), cursor=cursor, **query)
                yield from page["items"]
                if (cursor := page["next"]) is None:
                    return

        return islice(items(), limit)

    def _exchange(self, request: httpx.Request, repeatable: bool) -> bytes:
        first_failure, attempts = None, count()
        while True:
            pause = min(5, 0.1 * 2 ** min(next(attempts), 6)) * random.uniform(0.5, 1)
            error: SwarmcastError
            try:
                response = self._http.send(request)
            except httpx.RequestError as cause:
                may_retry = repeatable or isinstance(cause, _NEVER_SENT)
                error = self._unreachable(cause, may_retry)
            else:
                self._has_answered = True
                if response.is_success and "x-request-id" in response.headers:
                    return response.content
                error = self._refusal(response)
                may_retry = response.status_code == 429 or (repeatable and response.status_code in _PASSING_STATUSES)
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    pause += int(asked)
            first_failure = first_failure or time.monotonic()
            patience = self._retry_seconds if self._has_answered else min(self._retry_seconds, FIRST_CONTACT_SECONDS)
            if not may_retry or time.monotonic() + pause > first_failure + patience:
                raise error
            time.sleep(pause)

    def _unreachable(self, cause: httpx.RequestError, harmless: bool) -> UnreachableError:
        reason = str(cause).rstrip(".") or type(cause).__name__
        if not harmless:
            message = f"{self.url} gave no reply ({reason}). The request may have taken effect: check before repeating."
            return UnreachableError("outcome_unknown", message)
        advice = "" if self._has_answered else " Start one with `swarmcast serve`, or set SWARMCAST_URL."
        return UnreachableError("unreachable", f"No service answers at {self.url} ({reason}).{advice}")

    def _refusal(self, response: httpx.Response) -> SwarmcastError:
        status = response.status_code
        try:
            problem = orjson.loads(response.content)
            code, message, details = problem["code"], problem["detail"], {name: problem[name] for name in _DETAILS}
        except (ValueError, LookupError, TypeError):
            moved = f", pointing to {response.headers['location']}" if response.has_redirect_location else ""
            message = f"{self.url} answered {status} {response.reason_phrase}{moved}, but not as swarmcast does."
            return UnreachableError("not_swarmcast", message)
        if code == "not_found":  # no such route, which must not pass for a missing model
            return UnreachableError("not_swarmcast", f"{self.url} does not have swarmcast's calls. Check its path.")
        if code == "key_missing":
            message = "The service needs a key. Set SWARMCAST_API_KEY."
        return (NotFoundError if status == 404 else ServiceError)(code, message, status=status, **details)


def path_of(noun: str, reference: str) -> str:
    """Where a thing lives. Servers undo the escaping of slashes and dots, so such text would reach another route."""
    if not reference or "/" in reference or "\\" in reference or reference.startswith("."):
        raise NotFoundError(f"{noun}_not_found", f"There is no {noun} {reference!r}.", status=404)
    return f"/{noun}s/{quote(reference, safe='', errors='surrogatepass')}"


def _parse_url(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip() if "://" in url else f"http://{url.strip()}")
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16 and not address.query:
            return address
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise SwarmcastError("bad_url", f"The service's URL must look like {DEFAULT_URL}.")


def _transport(address: httpx.URL) -> httpx.HTTPTransport:
    """httpx would set up every proxy that the environment names, and fail on one that this address never uses."""
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    # An office proxy cannot reach this machine.
    if proxy and (_LOOPBACK.fullmatch(address.host) or proxy_bypass(address.netloc.decode())):
        proxy = None
    try:
        return httpx.HTTPTransport(
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
            # The service drops a connection that has idled for 5 s; one that is reused just then would fail.
            limits=httpx.Limits(keepalive_expiry=2),
            trust_env=address.scheme == "https",  # for SSL_CERT_FILE and SSL_CERT_DIR
        )
    except (ValueError, ImportError, httpx.InvalidURL):  # their messages may quote the proxy's password
        raise SwarmcastError(
            "bad_proxy",
            f"{address.scheme.upper()}_PROXY or ALL_PROXY must look like http://host:port, or socks5://host:port with "
            f"httpx[socks] installed. To do without the proxy, add {address.host} to NO_PROXY.",
        ) from None
    except OSError as error:
        raise SwarmcastError("bad_certificates", f"SSL_CERT_FILE cannot be read: {error}.") from None


def _authorization(key: str) -> dict[str, str]:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):  # httpx's own complaint would quote the key
        raise SwarmcastError("bad_key", "The API key holds a character that no key has.")
    return {"Authorization": f"Bearer {key}"} if key else {}

"""A browser's sign-in: a cookie that stands for a key without holding it.

It is an expiry time signed with the key, so every API process can check it with no shared state, and withdrawing a key
ends its sign-ins.
"""

import hmac
import time
from collections.abc import Iterable, Mapping

from starlette.requests import cookie_parser

COOKIE = "swarmcast_session"
LIFETIME_SECONDS = 14 * 24 * 3600
SCRIPT_HEADER = b"x-requested-with"


def issue_session(key: bytes, now: float) -> str:
    return _signed(key, str(int(now) + LIFETIME_SECONDS))


def is_signed_in(headers: Mapping[bytes, bytes], keys: Iterable[bytes]) -> bool:
    session = cookie_parser(headers.get(b"cookie", b"").decode("latin-1")).get(COOKIE, "")
    expiry = session.partition(".")[0]
    is_genuine = any(hmac.compare_digest(session.encode(), _signed(key, expiry).encode()) for key in keys)
    return is_genuine and int(expiry) > time.time()


def may_use_session(method: str, headers: Mapping[bytes, bytes]) -> bool:
    """Our own pages may do anything. Any other may only lead to a page, as a link in a message does.

    `SameSite` alone would let in another port or a sister domain. Browsers say where a request comes from only over
    HTTPS and loopback; elsewhere a header of our own shows it, since another site's script cannot set one.
    """
    site = headers.get(b"sec-fetch-site")
    if site == b"same-origin" or (site is None and SCRIPT_HEADER in headers):
        return True
    return method == "GET" and b"origin" not in headers and headers.get(b"sec-fetch-dest", b"document") == b"document"


def _signed(key: bytes, expiry: str) -> str:
    return f"{expiry}.{hmac.new(key, f'{COOKIE} {expiry}'.encode(), 'sha256').hexdigest()}"

"""The addresses of PostgreSQL and Redis, as their own clients spell them.

A fault raises ValueError without quoting the URL: the faulty part is usually a piece of the password.
"""

import re
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, Field, FilePath, PositiveInt, ValidationError

_ESCAPING = "in a password, write / ? # and @ as %2F %3F %23 and %40"


def postgres_parameters(url: str) -> dict[str, Any]:
    """libpq reads the URL, so every form that psql takes works: several hosts, a socket's folder, any option."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        parameters = conninfo_to_dict(re.sub(r"^postgresql\+psycopg:", "postgresql:", url))
    except ProgrammingError:
        raise ValueError(f"is not a PostgreSQL URL, or has an unknown option; {_ESCAPING}") from None
    if "@" in str(parameters.get("host"))[1:] or not re.fullmatch(r"[0-9,]*", str(parameters.get("port", ""))):
        raise ValueError(f"has no valid host and port; {_ESCAPING}")
    return parameters


class RedisOptions(BaseModel, extra="forbid", allow_inf_nan=False):
    """What may follow the `?`, under redis-py's names. Celery takes these in two other places, and not in the URL."""

    socket_timeout: float = Field(2, gt=0)
    socket_connect_timeout: float = Field(1, gt=0)
    socket_keepalive: bool = True
    retry_on_timeout: bool | None = None
    health_check_interval: int | None = Field(None, ge=0)
    max_connections: PositiveInt | None = None
    client_name: str | None = None
    db: int | None = Field(None, ge=0)

    ssl_cert_reqs: Literal["required", "optional", "none"] = "required"
    ssl_check_hostname: bool = True
    ssl_ca_certs: FilePath | None = None
    ssl_ca_path: str | None = None
    ssl_certfile: FilePath | None = None
    ssl_keyfile: FilePath | None = None
    ssl_password: str | None = None


def celery_redis_settings(url: str) -> dict[str, Any]:
    """Left to itself, Celery accepts any certificate, and passes the URL's options on as text."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise ValueError(f"has no valid port; {_ESCAPING}") from None
    given = dict(parse_qsl(parts.query))
    if parts.scheme == "redis" and any(name.startswith("ssl_") for name in given):
        raise ValueError("has ssl_ options, which need rediss://")
    options = _redis_options(given)
    tls = {name: options.pop(name) for name in list(options) if name.startswith("ssl_")}
    path = f"/{options.pop('db')}" if "db" in options else parts.path
    return {
        "broker_url": f"redis://{parts.netloc}{path}",
        "broker_use_ssl": parts.scheme == "rediss" and tls,
        "broker_transport_options": options | {"max_retries": 0},
    }


def _redis_options(given: dict[str, str]) -> dict[str, Any]:
    if "ssl_cert_reqs" in given:  # Celery's own documentation spells it CERT_REQUIRED
        given["ssl_cert_reqs"] = given["ssl_cert_reqs"].lower().removeprefix("cert_")
    try:
        return RedisOptions.model_validate(given).model_dump(mode="json", exclude_none=True)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "extra_forbidden":
            raise ValueError(f"has an unknown option; it takes {', '.join(RedisOptions.model_fields)}") from None
        raise ValueError(f"has a wrong {fault['loc'][0]}: {fault['msg']}") from None
